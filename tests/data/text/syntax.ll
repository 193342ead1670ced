; RUN: this line, and every other byte that is not edited, must survive
/* a block comment with } and " in it */
%pair = type { i32, ptr }
%0 = type <{ i8, i64 }>
%word = type i32

@table = internal constant [2 x ptr] [ptr blockaddress(@jump, %3), ptr blockaddress(@jump, %"two words")]
@text = private constant [6 x i8] c"a;}\22\\\00", section ".text.\22"
@floats = global { half, bfloat, float, float, double, fp128 } { half 1.5, bfloat 0xR3FC0, float 0x7FF4000000000000,
    float 0x36A0000000000000, double -1.25e+20, fp128 0xL00000000000000003FFF000000000000 }
@wide = global { i128, i256, i7 } { i128 -170141183460469231731687303715884105728, i256 -2, i7 u0x7F }, align 32
@field = global ptr getelementptr inbounds (%pair, ptr @pairs, i64 1, i32 1)
@pairs = thread_local global [2 x %pair] zeroinitializer
@other = alias i8, ptr @text

define i32 @jump(i32, ptr) {
  indirectbr ptr %1, [label %3, label %"two words", label %3]
  add i32 %0,1 ret i32 %4   ; two instructions on a line, and a block with no label
"two\20words": %"5" = phi %word [%0,%2]
  ret i32 %"5"
}

define { i32, i1 } @everything(ptr noundef %p, <4 x float> %v, i1 %c, ...) #0 personality ptr @personality !note !0 {
-1:
  %slot = alloca %0, i32 2, align 8
  %old = atomicrmw volatile add ptr %p, i32 1 syncscope("agent") seq_cst, align 4
  %swap = cmpxchg weak ptr %p, i32 %old, i32-1 acq_rel monotonic
  fence acquire
  %seen = load atomic i32, ptr %p unordered, align 4, !note !0
  %lanes = shufflevector <4 x float> %v, <4 x float> splat (float 2.0), <2 x i32> <i32 0, i32 poison>
  %less = fcmp nnan olt <2 x float> %lanes, zeroinitializer
  %each = getelementptr i32, ptr %p, <2 x i64> <i64 0, i64 1>
  %next = va_arg ptr %p, double
  %made = tail call fastcc noundef i32 @callee(i32 signext %seen) nounwind [ "deopt"(i32 %old, ptr %slot) ]
  %got = invoke i32 (ptr, ...) @variadic(ptr null, double %next) to label %unwind unwind label %pad
unwind:
  callbr void asm sideeffect "", "r,!i"(i32 %got) to label %join [label %join]
join:
  %both = phi i32 [ %got, %unwind ], ; a comment between entries
                  [ %got, %unwind ], [ %made, %dead ], !note !{}
  %result = insertvalue { i32, i1 } %swap, i32 %both, 0
  ret { i32, i1 } %result
pad:
  %caught = landingpad { ptr, i32 } catch ptr @text filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
dead:
  %none = phi [2 x i32]
  %self = add i32 %self, %later
  %later = mul i32 %self, 2
  br label %join
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  invoke void @funclets() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
}

declare fastcc i32 @callee(i32)
declare i32 @variadic(ptr, ...)
declare i32 @personality(...)
declare i32 @__CxxFrameHandler3(...)

attributes #0 = { noinline "key"="value" }
!0 = !{!"}"}

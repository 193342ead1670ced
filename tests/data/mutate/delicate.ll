; RUN: opt -passes=verify -disable-output %s
; Functions in which some change that is harmless elsewhere is invalid.

declare void @work(i32)
declare i32 @gives(i32)
declare void @takes_error(ptr swifterror)
declare void @takes_frame(ptr inalloca(<{ i32 }>))
declare void @barrier() convergent
declare i32 @__CxxFrameHandler3(...)
declare i32 @__gxx_personality_v0(...)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.localescape(...)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.experimental.deoptimize.i32(...)
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)

define void @bare(i32 %unused) naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

define void @swift(ptr swifterror %error, ptr %other, i1 %c) {
entry:
  %own = alloca swifterror ptr
  br i1 %c, label %set, label %done
set:
  store ptr %other, ptr %error
  call void @takes_error(ptr swifterror %own)
  br label %done
done:
  %p = phi ptr [ %other, %set ], [ null, %entry ]
  %seen = load ptr, ptr %error
  store ptr %p, ptr %own
  call void @takes_error(ptr swifterror %error)
  ret void
}

define i32 @tails(i32 %x) {
entry:
  %slot = alloca i32
  call void (...) @llvm.localescape(ptr %slot)
  call void @llvm.lifetime.start.p0(ptr %slot)
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  switch i32 %zeros, label %again [ i32 1, label %out
                                    i32 2, label %out ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
again:
  %r = musttail call i32 @tails(i32 %zeros)
  ret i32 %r
out:
  %d = call i32 (...) @llvm.experimental.deoptimize.i32(i32 %x) [ "deopt"(i32 %zeros) ]
  ret i32 %d
}

define void @late_slots(i1 %c, i32 %n) {
entry:
  br i1 %c, label %make, label %done
make:
  %slot = alloca i32, i32 %n
  %frame = alloca inalloca <{ i32 }>
  br label %use
use:
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @takes_frame(ptr inalloca(<{ i32 }>) %frame)
  br label %done
done:
  ret void
}

define void @threads(i32 %n) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %inner = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @barrier() [ "convergencectrl"(token %inner) ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define ptr addrspace(1) @collected(ptr addrspace(1) %object) gc "statepoint-example" {
entry:
  %point = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0,
      ptr elementtype(void ()) @barrier, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 0)
  ret ptr addrspace(1) %moved
}

define i32 @funclets(i32 %x) personality ptr @__CxxFrameHandler3 {
entry:
  %a = invoke i32 @gives(i32 %x) to label %second unwind label %dispatch
second:
  %b = invoke i32 @gives(i32 %a) to label %done unwind label %dispatch
dispatch:
  %last = phi i32 [ %x, %entry ], [ %a, %second ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  call void @work(i32 %last) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  %r = phi i32 [ %b, %second ], [ %last, %handler ]
  ret i32 %r
}

define i32 @unwinds(i32 %0) personality ptr @__gxx_personality_v0 {
  br label %2
2:
  %3 = phi i32 [ %0, %1 ], [ %4, %5 ], [ 0, %7 ]
  %4 = invoke i32 @gives(i32 %3) to label %5 unwind label %7
5:
  %6 = select i1 true, ptr blockaddress(@unwinds, %2), ptr blockaddress(@unwinds, %9)
  indirectbr ptr %6, [label %2, label %9, label %9]
7:
  %8 = landingpad { ptr, i32 } cleanup
  br label %2
9:
  ret i32 %4
}

define void @tiles(i1 %c, <256 x i32> %a, <256 x i32> %b, ptr %out) {
entry:
  %first = bitcast <256 x i32> %a to x86_amx
  br i1 %c, label %other, label %done
other:
  %second = bitcast <256 x i32> %b to x86_amx
  br label %done
done:
  %tile = phi x86_amx [ %first, %entry ], [ %second, %other ]
  %lanes = bitcast x86_amx %tile to <256 x i32>
  store <256 x i32> %lanes, ptr %out
  ret void
}

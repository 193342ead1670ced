; Memory, pointers, aggregates, calls and every kind of control flow. tests/programs.py adds @mix and @main.
%record = type { i8, ptr, i64, [2 x i24], <{ i8, i32 }> }

@zero = global i32 0, align 4
@text = constant [6 x i8] c"phi\00\FF!"
@words = global [8 x i32] [i32 1, i32 -2, i32 3, i32 0, i32 5, i32 6, i32 7, i32 8], align 4
@floats = constant [3 x double] [double 1.5, double -0.0, double 0x7FF0000000000000]
@record = global %record { i8 7, ptr getelementptr inbounds ([8 x i32], ptr @words, i32 0, i32 2), i64 -9,
                           [2 x i24] [i24 -3, i24 70000], <{ i8, i32 }> <{ i8 1, i32 99 }> }
@functions = constant [2 x ptr] [ptr @double, ptr @triangle]
@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %left), ptr blockaddress(@jumps, %right)]
@"odd name" = global bfloat 0xR3FC0
@blank = global [4 x i17] zeroinitializer

define internal void @mix32(i32 %x) {
  %wide = zext i32 %x to i64
  call void @mix(i64 %wide)
  ret void
}

define internal void @mix1(i1 %x) {
  %wide = zext i1 %x to i32
  call void @mix32(i32 %wide)
  ret void
}

define internal i32 @double(i32 %x) {
  %y = shl nsw i32 %x, 1
  ret i32 %y
}

define internal i32 @triangle(i32 %n) {
entry:
  %slot = alloca i32
  store i32 %n, ptr %slot
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %base, label %deeper
base:
  ret i32 0
deeper:
  %less = sub i32 %n, 1
  %rest = call i32 @triangle(i32 %less)
  %kept = load i32, ptr %slot
  %sum = add i32 %rest, %kept
  ret i32 %sum
}

define internal fastcc { i1, [2 x float], ptr } @bundle(<2 x float> %lanes, { ptr, i1 } %rest) noinline {
  %p = extractvalue { ptr, i1 } %rest, 0
  %flag = extractvalue { ptr, i1 } %rest, 1
  %lane = extractelement <2 x float> %lanes, i1 %flag
  %first = insertvalue { i1, [2 x float], ptr } undef, i1 %flag, 0
  %second = insertvalue { i1, [2 x float], ptr } %first, float %lane, 1, 1
  %all = insertvalue { i1, [2 x float], ptr } %second, ptr %p, 2
  ret { i1, [2 x float], ptr } %all
}

define internal void @records(i32 %zero) {
  %copy = alloca %record
  %whole = load %record, ptr @record
  store %record %whole, ptr %copy
  %pointer.at = getelementptr inbounds %record, ptr %copy, i32 0, i32 1
  %pointer = load volatile ptr, ptr %pointer.at
  %before = getelementptr i32, ptr %pointer, i8 -1
  %word = load i32, ptr %before, align 4
  call void @mix32(i32 %word)
  %odd.at = getelementptr %record, ptr %copy, i32 %zero, i32 3, i32 %zero
  %odd = load i24, ptr %odd.at
  %odd.wide = sext i24 %odd to i32
  call void @mix32(i32 %odd.wide)
  %packed.at = getelementptr %record, ptr %copy, i32 0, i32 4, i32 1
  %packed = load i32, ptr %packed.at, align 1
  call void @mix32(i32 %packed)
  %made = call fastcc { i1, [2 x float], ptr } @bundle(<2 x float> <float 1.0, float 2.5>, { ptr, i1 } { ptr @text, i1 true })
  %float = extractvalue { i1, [2 x float], ptr } %made, 1, 1
  %float.bits = bitcast float %float to i32
  call void @mix32(i32 %float.bits)
  %text = extractvalue { i1, [2 x float], ptr } %made, 2
  %byte.at = getelementptr i8, ptr %text, i64 4
  %byte = load i8, ptr %byte.at
  %byte.wide = sext i8 %byte to i32
  call void @mix32(i32 %byte.wide)
  %minus.zero = load i64, ptr getelementptr (double, ptr @floats, i32 1), align 4
  call void @mix(i64 %minus.zero)
  %short = load i16, ptr @"odd name"
  %short.wide = zext i16 %short to i32
  call void @mix32(i32 %short.wide)
  store i17 -5, ptr getelementptr (i17, ptr @blank, i32 1)
  %blanks = load [4 x i17], ptr @blank
  %blank0 = extractvalue [4 x i17] %blanks, 0
  %blank1 = extractvalue [4 x i17] %blanks, 1
  %blank = xor i17 %blank0, %blank1
  %blank.wide = zext i17 %blank to i32
  call void @mix32(i32 %blank.wide)
  ret void
}

define internal void @ranges(i32 %zero) {
entry:
  %buffer = alloca [8 x i32], align 4
  %end = getelementptr inbounds [8 x i32], ptr %buffer, i32 1
  %second = getelementptr inbounds i32, ptr %buffer, i32 1
  call void @llvm.lifetime.start.p0(i64 32, ptr %buffer)
  call void @llvm.memset.p0.i32(ptr %buffer, i8 -86, i32 32, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr @words, i64 20, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %buffer, i64 12, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %buffer, ptr %second, i64 24, i1 false)
  %lanes = load <3 x i32>, ptr %second, align 4
  %doubled = add <3 x i32> %lanes, %lanes
  store <3 x i32> %doubled, ptr %second, align 4
  %far = getelementptr i32, ptr %buffer, i32 1000
  %near = getelementptr i32, ptr %far, i32 -1000
  %both = getelementptr i32, ptr %near, <2 x i32> <i32 7, i32 0>
  %first = extractelement <2 x ptr> %both, i32 1
  br label %walk
walk:
  %p = phi ptr [ %first, %entry ], [ %next, %walk ]
  %last = phi ptr [ null, %entry ], [ %p, %walk ]
  %older = phi ptr [ @zero, %entry ], [ %fresh, %walk ]
  %word = load i32, ptr %p, align 4
  %count = add i32 %zero, 2
  %fresh = alloca i32, i32 %count
  store i32 %word, ptr %fresh
  %old = load i32, ptr %older
  call void @mix32(i32 %old)
  %none = icmp eq ptr %last, null
  call void @mix1(i1 %none)
  %other = icmp ne ptr %p, @words
  call void @llvm.assume(i1 %other)
  %address = ptrtoint ptr %p to i64
  %limit = ptrtoint ptr %end to i64
  %left = sub i64 %limit, %address
  call void @mix(i64 %left)
  %again = inttoptr i64 %address to ptr
  %next = getelementptr inbounds i32, ptr %again, i32 1
  %more = icmp ult ptr %next, %end
  br i1 %more, label %walk, label %done
done:
  call void @llvm.lifetime.end.p0(i64 32, ptr %buffer)
  call void @mix(i64 sub (i64 ptrtoint (ptr getelementptr (i32, ptr @words, i32 3) to i64), i64 ptrtoint (ptr @words to i64)))
  ret void
}

define internal i32 @personality(i32 %x) {
  ret i32 0
}

define internal i32 @jumps(i32 %n) personality ptr @personality {
entry:
  %bit = and i32 %n, 1
  %label.at = getelementptr ptr, ptr @labels, i32 %bit
  %label = load ptr, ptr %label.at
  indirectbr ptr %label, [label %left, label %right, label %left]
left:
  %function.at = getelementptr ptr, ptr @functions, i32 1
  %function = load volatile ptr, ptr %function.at
  %called = invoke i32 %function(i32 %n) to label %join unwind label %pad
right:
  %same = callbr i32 asm "", "=r,0,!i"(i32 %n) to label %join [label %jumped]
jumped:
  br label %join
pad:
  %caught = landingpad { ptr, i32 } cleanup
  %selector = extractvalue { ptr, i32 } %caught, 1
  br label %join
dead:
  %self = add i32 %self, 1
  br i1 poison, label %dead, label %join
join:
  %result = phi i32 [ %called, %left ], [ %same, %right ], [ 5, %jumped ], [ %selector, %pad ], [ %self, %dead ]
  ret i32 %result
}

; A swap, a lost copy and a shift, in a loop with two entries and duplicate edges.
define internal i32 @phis(i32 %n) noinline {
entry:
  %odd = trunc i32 %n to i1
  switch i1 %odd, label %head [ i1 true, label %tail ]
head:
  %a = phi i32 [ 1, %entry ], [ %d, %tail ], [ %b, %head ], [ %b, %head ]
  %b = phi i32 [ 2, %entry ], [ %c, %tail ], [ %a, %head ], [ %a, %head ]
  %lanes = phi <2 x i9> [ <i9 1, i9 -2>, %entry ], [ zeroinitializer, %tail ], [ %swapped, %head ], [ %swapped, %head ]
  %unused = phi double [ undef, %entry ], [ poison, %tail ], [ %unused, %head ], [ %unused, %head ]
  %i = phi i32 [ %n, %entry ], [ %j, %tail ], [ %next, %head ], [ %next, %head ]
  %swapped = shufflevector <2 x i9> %lanes, <2 x i9> poison, <2 x i32> <i32 1, i32 0>
  %overflowed = shl nuw i32 -1, %i
  %big = add i32 %i, 100
  %beyond = lshr i32 1, %big
  %no.integer = fptosi double %unused to i32
  %next = add i32 %i, 1
  %key = urem i32 %next, 4
  switch i32 %key, label %side [ i32 2, label %head
                                 i32 1, label %head
                                 i32 -1, label %never
                                 i32 0, label %side ]
never:
  %trap = udiv i32 %i, 0
  unreachable
side:
  %lane = extractelement <2 x i9> %lanes, i32 0
  %lane.wide = sext i9 %lane to i32
  %mixed = mul i32 %b, %lane.wide
  %again = icmp ult i32 %next, 20
  br i1 %again, label %twice, label %exit
twice:
  br i1 %odd, label %tail, label %tail
tail:
  %c = phi i32 [ 3, %entry ], [ %a, %twice ], [ %a, %twice ]
  %d = phi i32 [ 4, %entry ], [ %mixed, %twice ], [ %mixed, %twice ]
  %j = phi i32 [ %n, %entry ], [ %next, %twice ], [ %next, %twice ]
  call void @mix32(i32 %d)
  br label %head
exit:
  %amount = select i1 true, i32 16, i32 %b
  %high = shl i32 %a, %amount
  %result = or i32 %high, %i
  ret i32 %result
}

define internal void @test() {
entry:
  %zero = load volatile i32, ptr @zero
  call void @records(i32 %zero)
  call void @ranges(i32 %zero)
  br label %loop
loop:
  %n = phi i32 [ %zero, %entry ], [ %next, %loop ]
  %jumped = call i32 @jumps(i32 %n)
  call void @mix32(i32 %jumped)
  %merged = call i32 @phis(i32 %n)
  call void @mix32(i32 %merged)
  %next = add i32 %n, 1
  %more = icmp slt i32 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.assume(i1)

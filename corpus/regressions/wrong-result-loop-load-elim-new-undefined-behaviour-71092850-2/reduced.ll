declare void @unknown.stall.i64(i64) #0

define void @f(ptr %arg, i64 %arg1) {
entry:
  br label %bb

bb:
  %phi = phi i64 [ 0, %entry ], [ %add, %bb ]
  call void @unknown.stall.i64(i64 0)
  %gep = getelementptr i64, ptr %arg, i64 %phi
  %gep1 = getelementptr i8, ptr %gep, i64 8
  store i64 0, ptr %gep1, align 8
  %load = load i64, ptr %gep, align 8
  %add = add i64 %phi, 1
  %cmp = icmp eq i64 %add, %arg1
  br i1 %cmp, label %bb1, label %bb

bb1:
  ret void
}

attributes #0 = { memory(none) }

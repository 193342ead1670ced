define i8 @f(i8 %arg, i8 %arg1) {
entry:
  br label %bb

bb:
  %phi = phi i8 [ %arg1, %entry ], [ %add1, %bb ]
  %phi1 = phi i8 [ 0, %entry ], [ %add, %bb ]
  %add = add i8 %phi1, %arg
  %add1 = add i8 %phi, -1
  %cmp = icmp sgt i8 %add1, 4
  br i1 %cmp, label %bb, label %bb1

bb1:
  ret i8 %phi1
}

define i8 @f(i8 %arg, i1 %arg1, i1 %arg2) {
entry:
  br i1 %arg1, label %bb1, label %bb

bb:
  %select = select i1 %arg2, i8 0, i8 %arg
  br label %bb1

bb1:
  %phi = phi i8 [ 0, %entry ], [ %select, %bb ]
  %cmp = icmp ugt i8 %phi, 0
  %select1 = select i1 %cmp, i8 0, i8 -1
  ret i8 %select1
}

declare i8 @llvm.smax.i8(i8, i8)

define void @f(i8 %arg) {
entry:
  %call = call i8 @llvm.smax.i8(i8 %arg, i8 0)
  br label %bb

bb:
  %phi = phi i8 [ 0, %entry ], [ %add, %bb2 ]
  br i1 true, label %bb3, label %bb1

bb1:
  %cmp = icmp ule i8 %phi, %call
  br i1 %cmp, label %bb2, label %bb2

bb2:
  %add = add i8 %phi, 1
  %cmp1 = icmp ult i8 %add, 3
  br i1 %cmp1, label %bb, label %bb3

bb3:
  ret void
}

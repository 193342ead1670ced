define void @f(ptr %arg, i1 %arg1) {
entry:
  br label %bb

bb:
  %phi = phi i8 [ 0, %entry ], [ %load, %bb4 ]
  br i1 true, label %bb1, label %bb2

bb1:
  ret void

bb2:
  br i1 %arg1, label %bb4, label %bb3

bb3:
  br label %bb4

bb4:
  %phi1 = phi ptr [ %arg, %bb3 ], [ %arg, %bb2 ]
  %load = load i8, ptr %phi1, align 1
  br label %bb
}

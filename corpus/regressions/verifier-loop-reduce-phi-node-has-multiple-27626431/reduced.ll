define void @count(ptr %arg, ptr %arg1, i1 %arg2) {
entry:
  br label %bb

bb:
  %phi = phi i32 [ 0, %entry ], [ %add2, %bb2 ], [ %add2, %bb2 ]
  br label %bb1

bb1:
  %phi1 = phi i32 [ 0, %bb ], [ %add1, %bb1 ]
  %add = add i32 %phi, %phi1
  %gep = getelementptr i8, ptr %arg, i32 %add
  %add1 = add i32 %phi1, 1
  br i1 %arg2, label %bb1, label %bb2

bb2:
  %add2 = add i32 %phi, 1
  indirectbr ptr %arg1, [label %bb, label %bb]
}

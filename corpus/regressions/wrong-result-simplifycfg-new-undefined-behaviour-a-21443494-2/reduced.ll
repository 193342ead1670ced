define i8 @f(i1 %arg, i8 %arg1) {
entry:
  br i1 %arg, label %bb, label %bb1

bb:
  ret i8 0

bb1:
  %srem = srem i1 %arg, false
  br i1 %srem, label %bb, label %bb2

bb2:
  ret i8 %arg1
}

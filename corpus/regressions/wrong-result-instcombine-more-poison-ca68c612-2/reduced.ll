define void @f(i1 %arg, ptr align 8 %arg1, <2 x i16> %arg2) {
entry:
  br i1 %arg, label %bb, label %bb1

bb:
  store <2 x i16> %arg2, ptr %arg1, align 2
  br label %bb2

bb1:
  store float 0.000000e+00, ptr %arg1, align 2
  br label %bb2

bb2:
  ret void
}

define i8 @f(ptr %arg, <4 x i8> %arg1) {
entry:
  store <4 x i8> %arg1, ptr %arg, align 1
  %load = load i8, ptr %arg, align 1
  ret i8 %load
}

define <2 x i8> @f(<2 x i8> %arg) {
entry:
  %shuffle = shufflevector <2 x i8> %arg, <2 x i8> zeroinitializer, <2 x i32> zeroinitializer
  %shuffle1 = shufflevector <2 x i8> %arg, <2 x i8> zeroinitializer, <2 x i32> zeroinitializer
  %add = add <2 x i8> %shuffle, %shuffle1
  %udiv = udiv <2 x i8> %shuffle, %shuffle1
  %shuffle2 = shufflevector <2 x i8> %add, <2 x i8> %udiv, <2 x i32> <i32 1, i32 2>
  ret <2 x i8> %shuffle2
}

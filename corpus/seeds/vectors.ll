; Operations on fixed and scalable vectors, and on aggregates.
define { i8, [2 x float] } @vectors(<4 x i32> %v, <vscale x 2 x i64> %s, <4 x i1> %mask, i8 %i) {
  %lane = extractelement <4 x i32> %v, i8 %i
  %put = insertelement <4 x i32> poison, i32 %lane, i64 3
  %mix = shufflevector <4 x i32> %v, <4 x i32> %put, <3 x i32> <i32 7, i32 undef, i32 0>
  %all = shufflevector <vscale x 2 x i64> %s, <vscale x 2 x i64> undef, <vscale x 4 x i32> zeroinitializer
  %pick = select <4 x i1> %mask, <4 x i32> %v, <4 x i32> %put
  %first = insertvalue { i8, [2 x float] } { i8 1, [2 x float] [float 0.5, float undef] }, float 2.0, 1, 0
  %packed = extractvalue <{ i1, { i9 } }> <{ i1 true, { i9 } zeroinitializer }>, 1, 0
  ret { i8, [2 x float] } %first
}

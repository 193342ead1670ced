declare <2 x i32> @llvm.smin.v2i32(<2 x i32>, <2 x i32>)

define <2 x i32> @f(<2 x i32> %arg) {
entry:
  %call = call <2 x i32> @llvm.smin.v2i32(<2 x i32> noundef zeroinitializer, <2 x i32> %arg)
  ret <2 x i32> %call
}

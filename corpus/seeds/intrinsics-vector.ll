; Intrinsics on vectors and matrices.
define void @vectors(<4 x i32> %v, <vscale x 4 x i32> %s, <4 x i1> %m, <4 x float> %f, ptr %p) vscale_range(1, 4) {
  %sum = call float @llvm.vector.reduce.fadd.v4f32(float 0.0, <4 x float> %f)
  %in = call <vscale x 4 x i32> @llvm.vector.insert.nxv4i32.v4i32(<vscale x 4 x i32> %s, <4 x i32> %v, i64 0)
  %out = call <2 x i32> @llvm.vector.extract.v2i32.v4i32(<4 x i32> %v, i64 2)
  %two = call { <2 x i32>, <2 x i32> } @llvm.vector.deinterleave2.v4i32(<4 x i32> %v)
  %step = call <4 x i8> @llvm.stepvector.v4i8()
  %live = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 0, i32 3)
  %less = call <4 x i1> @llvm.vp.icmp.v4i32(<4 x i32> %v, <4 x i32> %v, metadata !"slt", <4 x i1> %m, i32 4)
  %wide = call <4 x i64> @llvm.vp.sext.v4i64.v4i32(<4 x i32> %v, <4 x i1> %m, i32 2)
  %order = call <4 x i8> @llvm.scmp.v4i8.v4i32(<4 x i32> %v, <4 x i32> %v)
  %product = call <4 x float> @llvm.matrix.multiply.v4f32.v4f32.v4f32(<4 x float> %f, <4 x float> %f, i32 2, i32 2, i32 2)
  call void @llvm.matrix.column.major.store.v4f32.i64(<4 x float> %product, ptr %p, i64 2, i1 false, i32 2, i32 2)
  ret void
}

; Floating point with explicit rounding and exceptions.
define i1 @strict(double %d, <2 x i32> %v) strictfp {
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %d, double 1.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %cut = call float @llvm.experimental.constrained.fptrunc.f32.f64(double %sum, metadata !"round.upward", metadata !"fpexcept.maytrap") strictfp
  %lanes = call <2 x float> @llvm.experimental.constrained.sitofp.v2f32.v2i32(<2 x i32> %v, metadata !"round.tonearest", metadata !"fpexcept.ignore") strictfp
  %less = call i1 @llvm.experimental.constrained.fcmps.f32(float %cut, float 0.0, metadata !"olt", metadata !"fpexcept.strict") strictfp
  %half = call half @llvm.fptrunc.round.f16.f32(float %cut, metadata !"round.downward") strictfp
  %class = call i1 @llvm.is.fpclass.f16(half %half, i32 519) strictfp
  ret i1 %less
}

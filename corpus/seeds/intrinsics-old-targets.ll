; Retired intrinsics and annotations of other targets.
declare <4 x i32> @llvm.arm.neon.vqadds.v4i32(<4 x i32>, <4 x i32>)
declare <2 x float> @llvm.aarch64.neon.frintn.v2f32(<2 x float>)
declare i32 @llvm.nvvm.max.i(i32, i32)
declare i32 @llvm.nvvm.rotate.b32(i32, i32)
declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
declare i32 @llvm.riscv.sm4ks.i32(i32, i32, i8)
define void @old(<4 x i32> %v, <2 x float> %f, ptr addrspace(1) %p) {
  %a = call <4 x i32> @llvm.arm.neon.vqadds.v4i32(<4 x i32> %v, <4 x i32> %v)
  %b = call <2 x float> @llvm.aarch64.neon.frintn.v2f32(<2 x float> %f)
  %c = call i32 @llvm.nvvm.max.i(i32 1, i32 2)
  %d = call i32 @llvm.nvvm.rotate.b32(i32 %c, i32 3)
  %e = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %p, i32 %d, i32 2, i32 0, i1 false)
  %g = call i32 @llvm.riscv.sm4ks.i32(i32 %e, i32 1, i8 2)
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{ptr @old, !"kernel", i32 1, !"maxntidx", i32 32}

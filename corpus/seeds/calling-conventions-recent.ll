; Calling conventions of GPUs and of recent releases.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @a(ptr addrspace(4) byref(i32) %p) "amdgpu-flat-work-group-size"="1,64" {
  %slot = alloca i32, addrspace(5)
  ret void
}
declare amdgpu_vs float @b(i32 inreg)
declare amdgpu_ps void @c()
declare amdgpu_cs void @d()
declare amdgpu_gfx void @e()
declare amdgpu_cs_chain void @f()
declare amdgpu_cs_chain_preserve void @g()
declare amdgpu_gfx_whole_wave i32 @h(i1, i32)
declare ptx_kernel void @i()
declare ptx_device void @j()
declare spir_kernel void @k()
declare spir_func void @l()
declare preserve_nonecc void @m()
declare graalcc void @n()
declare m68k_rtdcc void @o()
declare riscv_vector_cc void @p()
declare riscv_vls_cc(128) void @q()
declare aarch64_sme_preservemost_from_x0 void @r()

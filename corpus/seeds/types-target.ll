; Target extension types, and structures of scalable vectors.
%tuple = type { <vscale x 1 x i32>, <vscale x 1 x i32> }
@image = global target("spirv.DeviceEvent") zeroinitializer
declare target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) @image.of(target("buffer", <4 x float>, 1))
define target("aarch64.svcount") @count(ptr %p, target("riscv.vector.tuple", <vscale x 8 x i8>, 2) %t, %tuple %u) {
  %slot = alloca target("aarch64.svcount")
  %tuple = alloca %tuple
  store %tuple %u, ptr %tuple
  %value = load target("aarch64.svcount"), ptr %slot
  ret target("aarch64.svcount") %value
}
declare target("amdgcn.named.barrier", 0) @barrier(target("spirv.Padding", 4))
declare x86_amx @llvm.x86.tilezero.internal(i16, i16)

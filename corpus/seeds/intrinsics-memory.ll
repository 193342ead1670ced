; Intrinsics on memory.
define void @memory(ptr %p, ptr %q, <4 x ptr> %lanes, <4 x i1> %mask) {
  %slot = alloca [8 x i8]
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 8 %q, i64 16, i1 false)
  call void @llvm.memset.inline.p0.i32(ptr %p, i8 0, i32 4, i1 true)
  call void @llvm.memmove.element.unordered.atomic.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 8, i32 4)
  call void @llvm.experimental.memset.pattern(ptr %p, i128 1, i64 2, i1 false)
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  %frozen = call ptr @llvm.invariant.start.p0(i64 8, ptr %p)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %masked = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -16)
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> poison)
  call void @llvm.masked.scatter.v4i32.v4p0(<4 x i32> %v, <4 x ptr> align 4 %lanes, <4 x i1> %mask)
  %field = call ptr @llvm.preserve.struct.access.index.p0.p0(ptr elementtype({ i32 }) %p, i32 0, i32 0)
  ret void
}

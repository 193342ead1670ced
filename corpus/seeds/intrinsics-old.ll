; Old forms of generic intrinsics, which the parser upgrades.
declare void @llvm.memcpy.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)
declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i32, i1)
declare i32 @llvm.cttz.i32(i32)
declare i64 @llvm.objectsize.i64.p0i8(i8*, i1)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare i32 @llvm.flt.rounds()
declare i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32>)
declare <2 x i64> @llvm.masked.load.v2i64.p0v2i64(<2 x i64>*, i32, <2 x i1>, <2 x i64>)
declare void @llvm.var.annotation(i8*, i8*, i8*, i32)
define void @old(i8* %p, <2 x i64>* %q, <4 x i32> %v) {
  %slot = alloca i8
  call void @llvm.memcpy.p0i8.p0i8.i32(i8* %p, i8* %slot, i32 1, i32 1, i1 false)
  call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 8, i32 4, i1 false)
  %a = call i32 @llvm.cttz.i32(i32 8)
  %b = call i64 @llvm.objectsize.i64.p0i8(i8* %p, i1 true)
  %c = call i32 @llvm.flt.rounds()
  %d = call i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32> %v)
  %e = call <2 x i64> @llvm.masked.load.v2i64.p0v2i64(<2 x i64>* %q, i32 8, <2 x i1> <i1 true, i1 false>, <2 x i64> undef)
  call void @llvm.var.annotation(i8* %p, i8* null, i8* null, i32 1)
  call void @llvm.lifetime.end.p0i8(i64 1, i8* %slot)
  ret void
}

; Retired x86 intrinsics, which the parser rewrites as plain code.
declare <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32>, <4 x i32>)
declare <4 x i32> @llvm.x86.sse2.pshuf.d(<4 x i32>, i8)
declare <2 x i64> @llvm.x86.sse2.psll.dq(<2 x i64>, i32)
declare <4 x i32> @llvm.x86.avx512.mask.padd.d.128(<4 x i32>, <4 x i32>, <4 x i32>, i8)
declare i8 @llvm.x86.avx512.mask.cmp.d.128(<4 x i32>, <4 x i32>, i32, i8)
declare void @llvm.x86.sse2.storeu.dq(i8*, <16 x i8>)
declare <4 x float> @llvm.x86.fma.vfmadd.ps(<4 x float>, <4 x float>, <4 x float>)
define void @old(<4 x i32> %v, <2 x i64> %w, <4 x float> %f, i8 %mask, i8* %p) {
  %a = call <4 x i32> @llvm.x86.sse41.pmaxsd(<4 x i32> %v, <4 x i32> %v)
  %b = call <4 x i32> @llvm.x86.sse2.pshuf.d(<4 x i32> %a, i8 27)
  %c = call <2 x i64> @llvm.x86.sse2.psll.dq(<2 x i64> %w, i32 8)
  %d = call <4 x i32> @llvm.x86.avx512.mask.padd.d.128(<4 x i32> %a, <4 x i32> %b, <4 x i32> %v, i8 %mask)
  %e = call i8 @llvm.x86.avx512.mask.cmp.d.128(<4 x i32> %d, <4 x i32> %v, i32 1, i8 -1)
  call void @llvm.x86.sse2.storeu.dq(i8* %p, <16 x i8> zeroinitializer)
  %g = call <4 x float> @llvm.x86.fma.vfmadd.ps(<4 x float> %f, <4 x float> %f, <4 x float> %f)
  ret void
}

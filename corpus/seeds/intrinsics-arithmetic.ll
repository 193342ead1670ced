; Intrinsics on numbers.
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
declare i32 @llvm.ctlz.i32(i32, i1 immarg)
declare i32 @llvm.smul.fix.sat.i32(i32, i32, i32)
declare i32 @llvm.bswap.i32(i32)
declare i64 @llvm.lround.i64.f64(double)
declare double @llvm.powi.f64.i32(double, i32)
declare i8 @llvm.fptosi.sat.i8.f64(double)
define void @numbers(i32 %x, double %d) {
  %sum = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %x, i32 1)
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  %fixed = call i32 @llvm.smul.fix.sat.i32(i32 %x, i32 %zeros, i32 16)
  %swapped = call i32 @llvm.bswap.i32(i32 %fixed)
  %power = call fast double @llvm.powi.f64.i32(double %d, i32 %swapped)
  %round = call i64 @llvm.lround.i64.f64(double %power)
  %clamp = call i8 @llvm.fptosi.sat.i8.f64(double %d)
  ret void
}

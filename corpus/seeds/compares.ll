; Every predicate.
define void @compares(i8 %a, float %f, <2 x i8*> %p) {
  %1 = icmp eq i8 %a, 0
  %2 = icmp ne <2 x i8*> %p, zeroinitializer
  %3 = icmp ugt i8 %a, 1
  %4 = icmp uge i8 %a, 2
  %5 = icmp ult i8 %a, 3
  %6 = icmp ule i8 %a, 4
  %7 = icmp sgt i8 %a, 5
  %8 = icmp sge i1 %1, true
  %9 = icmp slt i1 %3, false
  %10 = icmp sle i8 %a, -1
  %11 = fcmp false float %f, 0.0
  %12 = fcmp oeq float %f, %f
  %13 = fcmp ogt float %f, %f
  %14 = fcmp oge float %f, %f
  %15 = fcmp olt float %f, %f
  %16 = fcmp ole float %f, %f
  %17 = fcmp one float %f, %f
  %18 = fcmp ord float %f, %f
  %19 = fcmp ueq float %f, %f
  %20 = fcmp ugt float %f, %f
  %21 = fcmp une float %f, %f
  %22 = fcmp true float %f, %f
  ret void
}

; Flags and casts of recent releases.
define ptr @flags(i64 %a, ptr %p, double %d) {
  %t = trunc nuw nsw i64 %a to i32
  %z = zext nneg i32 %t to i64
  %f = uitofp nneg i32 %t to float
  %o = or disjoint i64 %z, 1
  %c = icmp samesign ult i64 %o, 9
  %n = fptrunc nnan double %d to float
  %w = fpext contract float %n to double
  %address = ptrtoaddr ptr %p to i64
  %v = add <4 x i32> splat (i32 7), splat (i32 -1)
  %s = fadd <vscale x 2 x double> splat (double 1.0), zeroinitializer
  %g = getelementptr nusw nuw i8, ptr %p, i64 %address
  ret ptr %g
}

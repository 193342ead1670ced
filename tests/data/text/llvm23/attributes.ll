; What LLVM 23 added beside floats, and the places where a float's type is not next to it.
%real = type float

define float @f(ptr dead_on_return(4) %p, i32 %n, %real %x) #0 prefalign(16) {
entry:
  %a = uitofp nnan nsz nneg i32 %n to float
  %b = sitofp fast i32 %n to half
  %wide = fadd double 1.000000e-01, +inf
  %c = fadd %real 1.000000e-01, %x, !fpmath !0
  %d = call float @g(double 3.000000e-01, float noundef nofpclass(nan inf) 3.000000e-01)
  %e = atomicrmw volatile elementwise fadd ptr %p, <2 x float> <float 7.000000e-01, float+inf> syncscope("one") acquire, align 8
  %less = fcmp olt half %b, 1.000000e-01
  br i1 %less, label %other, label %join

other:
  br label %join

join:
  %r = phi float [ bitcast (i32 trunc (i64 bitcast (double 1.000000e-01 to i64) to i32) to float), %entry ], [ 1.000000e-01, %other ]
  ret float %r
}

declare float @g(double, float) #1

attributes #0 = { denormal_fpenv(preservesign|ieee, float: dynamic) memory(readwrite, target_mem: none) }
attributes #1 = { flatten noipa nooutline }

!0 = !{float 2.600000e+00}

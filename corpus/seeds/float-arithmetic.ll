; Floating-point operations, fast-math flags and each form of literal.
define double @floats(float %a, double %b, half %h, bfloat %g, fp128 %q, x86_fp80 %x, ppc_fp128 %p) {
  %neg = fneg nnan float %a
  %add = fadd ninf nsz float %neg, 1.5, !fpmath !0
  %sub = fsub arcp contract double %b, -2.0e+10
  %mul = fmul afn reassoc half %h, 0xH3C00
  %div = fdiv fast bfloat %g, 0xR3F80
  %rem = frem fp128 %q, 0xL00000000000000003FFF000000000000
  %long = fadd x86_fp80 %x, 0xK3FFF8000000000000000
  %pair = fmul ppc_fp128 %p, 0xM3FF00000000000000000000000000000
  %nan = fcmp nnan uno double %sub, 0x7FF8000000000000
  %pick = select fast i1 %nan, double %b, double %sub
  ret double %pick
}
!0 = !{float 2.5}

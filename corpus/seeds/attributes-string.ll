; String attributes that the verifier reads.
declare void @a() "frame-pointer"="non-leaf" "no-jump-tables"="true" "less-precise-fpmad"="false" "warn-stack-size"="80"
declare void @b() "patchable-function-entry"="2" "patchable-function-prefix"="1" "patchable-function-entry-section"="s"
declare void @c() "sign-return-address"="all" "sign-return-address-key"="a_key" "branch-target-enforcement"
declare void @d() "denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="dynamic" "target-cpu"="x86-64" "target-features"="+sse2,-avx"
declare void @e() "aarch64_pstate_sm_enabled" "aarch64_inout_za" "aarch64_new_zt0" "no-frame-pointer-elim"="true"
declare ptr @f(i64) allockind("alloc,uninitialized") "alloc-family"="m" "alloc-variant-zeroed"="g"
declare ptr @g(i64) allockind("alloc,zeroed") "alloc-family"="m"
declare i32 @print(ptr, ...) "modular-format"="printf,1,2,simple,print,float"
declare double @sin(double)
declare <2 x double> @vsin(<2 x double>)
define double @caller(double %x) {
  %r = call double @sin(double %x) "vector-function-abi-variant"="_ZGV_LLVM_N2v_sin(vsin)"
  ret double %r
}

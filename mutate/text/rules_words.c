/* The grammar's keywords, attributes, numbers and strings. */
#include "mutate/text/grammar.h"

/* clang-format off */
const Rule rules_of_words[] = {
    /* Instructions */
    CLASS(int_binary, "add|sub|mul|udiv|sdiv|urem|srem|shl|lshr|ashr|and|or|xor"),
    CLASS(float_binary, "fadd|fsub|fmul|fdiv|frem"),
    CLASS(cast,
        "bitcast|trunc|zext|sext|fptrunc|fpext|fptoui|fptosi|uitofp|sitofp|ptrtoint|ptrtoaddr|inttoptr|addrspacecast"),
    CLASS(int_predicate, "eq|ne|ugt|uge|ult|ule|sgt|sge|slt|sle"),
    CLASS(float_predicate, "oeq|ogt|oge|olt|ole|one|ord|uno|ueq|ugt|uge|ult|ule|une|true|false"),
    CLASS(flag, "nsw|nuw|exact|disjoint|nneg|samesign|inbounds|nusw|volatile|atomic|weak|inalloca|swifterror"),
    CLASS(fast_math, "fast|nnan|ninf|nsz|arcp|contract|reassoc|afn"),
    CLASS(ordering, "monotonic|unordered|acquire|release|acq_rel|seq_cst"),
    CLASS(atomic_operation,
        "xchg|add|sub|and|nand|or|xor|max|min|umax|umin|fadd|fsub|fmax|fmin|fmaximum|fminimum|uinc_wrap|udec_wrap|"
        "usub_cond|usub_sat"),
    CLASS(tail, "tail|musttail|notail"),
    CLASS(pad, "cleanuppad|catchpad"),
    CLASS(clause, "catch|filter"),
    CLASS(debug_record, "#dbg_value|#dbg_declare|#dbg_declare_value|#dbg_assign|#dbg_label"),
    CLASS(asm_flag, "sideeffect|alignstack|inteldialect|unwind"),
    CLASS(placeholder, "poison|undef|zeroinitializer|null|none"),
    CLASS(truth, "true|false"),

    /* Globals and functions */
    CLASS(linkage,
        "internal|private|external|weak|weak_odr|linkonce|linkonce_odr|common|appending|extern_weak|"
        "available_externally"),
    CLASS(visibility, "hidden|protected|default|dllimport|dllexport|dso_local|dso_preemptable"),
    CLASS(address_use,
        "unnamed_addr|local_unnamed_addr|externally_initialized|thread_local|thread_local($tls_model)|"
        "addrspace($address_space)"),
    CLASS(tls_model, "localdynamic|initialexec|localexec"),
    CLASS(storage, "global|constant"),
    CLASS(indirection, "alias|ifunc"),
    CLASS(function_data, "prefix|prologue|personality"),
    CLASS(selection, "any|exactmatch|largest|nodeduplicate|samesize"),
    CLASS(convention,
        "ccc|fastcc|coldcc|tailcc|swiftcc|swifttailcc|ghccc|anyregcc|preserve_mostcc|preserve_allcc|preserve_nonecc|"
        "cxx_fast_tlscc|cfguard_checkcc|graalcc|hhvmcc|hhvm_ccc|intel_ocl_bicc|x86_stdcallcc|x86_fastcallcc|"
        "x86_thiscallcc|x86_vectorcallcc|x86_regcallcc|x86_intrcc|x86_64_sysvcc|win64cc|arm_apcscc|arm_aapcscc|"
        "arm_aapcs_vfpcc|aarch64_vector_pcs|aarch64_sve_vector_pcs|aarch64_sme_preservemost_from_x0|"
        "aarch64_sme_preservemost_from_x1|aarch64_sme_preservemost_from_x2|msp430_intrcc|avr_intrcc|avr_signalcc|"
        "m68k_rtdcc|ptx_kernel|ptx_device|spir_kernel|spir_func|amdgpu_vs|amdgpu_ls|amdgpu_hs|amdgpu_es|amdgpu_gs|"
        "amdgpu_ps|amdgpu_cs|amdgpu_cs_chain|amdgpu_cs_chain_preserve|amdgpu_kernel|amdgpu_gfx|"
        "amdgpu_gfx_whole_wave|riscv_vector_cc|riscv_vls_cc($power)|cheriot_compartmentcallcc|"
        "cheriot_compartmentcalleecc|cheriot_librarycallcc|cc $number"),

    /* Attributes */
    CLASS(parameter_attribute,
        "noundef|allocalign|allocptr|dead_on_return|dead_on_unwind|immarg|inreg|nest|noalias|nocapture|noext|nofree|"
        "nonnull|readnone|readonly|returned|signext|swiftasync|swifterror|swiftself|writable|writeonly|zeroext|"
        "byref($type)|byval($type)|elementtype($type)|inalloca($type)|preallocated($type)|sret($type)|"
        "alignstack($power)|dereferenceable($number)|dereferenceable_or_null($number)|align $power|"
        "captures($capture~, $capture~~, ret: $capture~)|nofpclass($float_class~ $float_class~)|"
        "range($int_type $small, $number)|initializes(($small, $number)~, ($number, $number)~)"),
    CLASS(function_attribute,
        "nounwind|alwaysinline|argmemonly|builtin|cold|convergent|coro_elide_safe|coro_only_destroy_when_complete|"
        "disable_sanitizer_instrumentation|fn_ret_thunk_extern|hot|hybrid_patchable|inaccessiblememonly|"
        "inaccessiblemem_or_argmemonly|inlinehint|jumptable|minsize|mustprogress|naked|nobuiltin|nocallback|"
        "nocf_check|nocreateundeforpoison|nodivergencesource|noduplicate|nofree|noimplicitfloat|noinline|nomerge|"
        "nonlazybind|noprofile|norecurse|noredzone|noreturn|nosanitize_bounds|nosanitize_coverage|nosync|"
        "null_pointer_is_valid|optdebug|optforfuzzing|optnone|optsize|presplitcoroutine|readnone|readonly|"
        "returns_twice|safestack|sanitize_address|sanitize_alloc_token|sanitize_hwaddress|sanitize_memory|"
        "sanitize_memtag|sanitize_numerical_stability|sanitize_realtime|sanitize_realtime_blocking|sanitize_thread|"
        "sanitize_type|shadowcallstack|skipprofile|speculatable|speculative_load_hardening|ssp|sspreq|sspstrong|"
        "strictfp|willreturn|writeonly|uwtable|uwtable(sync)|uwtable(async)|alignstack($power)|preallocated($type)|"
        "allocsize($small~, $small~)|vscale_range($power~, $number~)|"
        "allockind(\"$allocation~,$allocation~~,$allocation~\")|"
        "memory($access~, $memory: $access~~, $memory: $access~)"),
    RULE(any_function_attribute,
        "$function_attribute|$function_attribute|\"$attribute_key\"=\"$attribute_value\"|\"$attribute_key\""),
    CLASS(capture, "none|address|address_is_null|provenance|read_provenance"),
    CLASS(float_class, "nan|snan|qnan|inf|ninf|pinf|norm|nnorm|pnorm|sub|nsub|psub|zero|nzero|pzero|all"),
    CLASS(access, "none|read|write|readwrite"),
    RULE(memory, "argmem|inaccessiblemem|errnomem|target_mem0|target_mem1"),
    RULE(allocation, "alloc|realloc|free|uninitialized|zeroed|aligned"),
    RULE(attribute_key,
        "frame-pointer|alloc-family|alloc-variant-zeroed|aarch64_pstate_sm_enabled|aarch64_pstate_sm_compatible|"
        "aarch64_new_za|aarch64_in_za|aarch64_inout_zt0|aarch64_za_state_agnostic|branch-target-enforcement|"
        "branch-protection-pauth-lr|denormal-fp-math|denormal-fp-math-f32|guarded-control-stack|"
        "implicit-section-name|less-precise-fpmad|modular-format|no-frame-pointer-elim|"
        "no-frame-pointer-elim-non-leaf|no-jump-tables|null-pointer-is-valid|patchable-function-entry|"
        "patchable-function-entry-section|patchable-function-prefix|sign-return-address|sign-return-address-key|"
        "target-features|vector-function-abi-variant|warn-stack-size|amdgpu-unsafe-fp-atomics|statepoint-id|thunk"),
    RULE(attribute_value,
        "true|false|all|none|non-leaf|a_key|$number|ieee,preserve-sign|dynamic,|+sse2,-avx|,+,|_ZGV_LLVM_N2v_f(g)|"
        "_ZGVsMxv_f(g)|_ZGVnN2l2u_f|printf,$small,$small,f,g,float|~$text~"),

    /* Numbers and strings */
    RULE(small, "0|0|1|1|1|2|2|3|4|7|8|-1"),
    RULE(power, "1|2|4|8|16|32|64|128|4096|4294967296"),
    RULE(lanes, "2|1|2|4|4|8|8|16|32|64|65536"),
    RULE(count, "2|1|2|3|4|4|8|16|0"),
    RULE(address_space, "0|1|3|4|5|7|8|256|16777215"),
    RULE(number, "$small|$small|$power|$limit"),
    RULE(limit,
        "127|128|255|256|1023|1024|32767|65535|65536|8388607|8388608|16777216|2147483647|2147483648|-2147483648|"
        "4294967295|4294967296|9223372036854775807|9223372036854775808|-9223372036854775808|18446744073709551615|"
        "18446744073709551616|340282366920938463463374607431768211456|u0xFFFFFFFFFFFFFFFF|s0x80|-0"),
    RULE(real,
        "0.0|1.0|-0.0|1.5|1.0e308|1.0e-400|0x7FF8000000000000|0x7FF0000000000001|0xFFF0000000000000|0x1|0xH7C01|"
        "0xR7F81|0xK7FFF8000000000000000|0xL00000000000000007FFF000000000000|0xM7FF00000000000000000000000000001"),
    RULE(text,
        "a|\\00|\\FF\\01|\\\\|llvm.|0|-1|,|.|llvm.metadata|llvm.loop.unroll.count|llvm.vectorizer.width|"
        "round.dynamic|fpexcept.strict|oeq|$attribute_key|$$0|$limit"),
    RULE(string, "\"a\"|\"\"|\"$text\"|\"$text$text\""),
    RULE(layout, "e|E~-$layout~|$layout_part-$layout_part~-$layout~"),
    RULE(layout_part,
        "p:32:32|p$address_space:$bits:$bits~:$bits:$bits~|pu1:64:64|pe2:128:128:128:64|i$bits:$bits~:$bits~|"
        "v$bits:$bits|f$bits:$bits|a:$bits|n$bits:$bits|ni:$address_space|S$bits|P$address_space|A$address_space|"
        "G$address_space|Fi$bits|Fn$bits|m:e|m:w|m:o"),
    RULE(bits, "8|16|32|64|128|0|1|24|8388608"),
    RULE(triple,
        "x86_64-unknown-linux-gnu|x86_64-pc-windows-msvc|i686-pc-windows-gnu|arm64-apple-macosx|arm64e-apple-ios|"
        "arm64ec-pc-windows-msvc|thumbv8m.main-none-eabi|amdgcn-amd-amdhsa|r600--|nvptx64-nvidia-cuda|"
        "wasm32-unknown-wasi|riscv64|powerpc64-ibm-aix|s390x-ibm-zos|spirv64|dxil-pc-shadermodel6.3-library|bpf|avr|"
        "---"),
    RULE(constraint, "r|=r|=&r|=*m|*m|m|i|n|X|0|1|!i|!X|={ax}|{ax}|=r$|m|+r|%r|^Yz|@2ab|=@ccz|{}|=|$~{memory}"),
    RULE(collector, "statepoint-example|coreclr|shadow-stack|erlang|ocaml"),
    RULE(bundle_tag,
        "deopt|funclet|gc-transition|gc-live|cfguardtarget|preallocated|clang.arc.attachedcall|ptrauth|kcfi|"
        "convergencectrl|deactivation-symbol|align|nonnull|dereferenceable|separate_storage|ignore|cold|noundef"),
    RULE(, ""),
};
/* clang-format on */

#include "harness/catalog/back_ends.h"

#define NO(feature) FEATURE_BIT(FEATURE_##feature)
#define NO_ODD_JUMPS (NO(INVOKE) | NO(CALLBR) | NO(INDIRECTBR))
/* What the back ends for small or special processors were never meant for. */
#define NO_LUXURIES (NO_SMALL_FLOATS | NO_ODD_JUMPS | NO(WIDE_INTS) | NO(VECTORS) | NO(AGGREGATES))

/* The first row whose prefix fits wins, so longer prefixes come first. */
const BackEnd back_end_table[] = {
    {.name = "x86-64",
     .family = "x86",
     .prefixes = "x86_64 amd64",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_X87 | EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_RUNTIME_CONVENTIONS |
               EXTRA_RECIPROCALS | EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR | EXTRA_SAFE_STACK | EXTRA_STACK_PROBES |
               EXTRA_ZERO_REGISTERS | EXTRA_PATCHABLE_ENTRY | EXTRA_VECTOR_WIDTH,
     .weight = 20,
     .complete = true,
     .triples = "x86_64-unknown-linux-gnu|x86_64-unknown-linux-gnu|x86_64-apple-macosx|x86_64-"
                "unknown-linux-gnux32",
     .windows = "x86_64-pc-windows-msvc",
     .processors = "-mcpu=[x86-64-v2|x86-64-v3|x86-64-v4|atom|btver2|bdver2|znver3|skylake-avx512|sapphirerapids|"
                   "alderlake]|-mcpu=[penryn|sandybridge|haswell|slm|amdfam10|bdver1|knl|cannonlake|icelake-server]|"
                   "-mcpu=[znver4|graniterapids|sierraforest] @16|-mcpu=[diamondrapids|znver5|arrowlake-s] @20|"
                   "-mattr=+egpr,+ndd,+nf,+ccmp,+cf @19",
     .knobs = "-x86-early-ifcvt -x86-cmov-converter-force-all -x86-cmov-converter-threshold=0 "
              "-x86-br-merging-base-cost=[0|20]",
     .modes = "-code-model=[medium|large] -x86-speculative-load-hardening -mattr=+retpoline -mattr=+lvi-load-hardening "
              "-mattr=+prefer-[128|256]-bit -enable-machine-outliner -stackrealign"},
    {.name = "x86",
     .family = "x86",
     .prefixes = "i386 i486 i586 i686",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_X87 | EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_RECIPROCALS |
               EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR | EXTRA_SAFE_STACK | EXTRA_STACK_PROBES |
               EXTRA_ZERO_REGISTERS | EXTRA_PATCHABLE_ENTRY | EXTRA_VECTOR_WIDTH,
     .weight = 5,
     .complete = true,
     .triples = "i686-unknown-linux-gnu",
     .windows = "i686-pc-windows-msvc",
     .half_flags = "-mattr=+sse2",
     .processors = "-mcpu=[i486|pentium3|pentium4|atom|penryn|bdver2|haswell|knl|skylake-avx512|sapphirerapids]",
     .knobs = "-x86-cmov-converter-force-all"},
    {.name = "aarch64",
     .family = "aarch64",
     .prefixes = "aarch64 arm64",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_RUNTIME_CONVENTIONS | EXTRA_RECIPROCALS |
               EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR | EXTRA_SAFE_STACK | EXTRA_STACK_PROBES |
               EXTRA_ZERO_REGISTERS | EXTRA_PATCHABLE_ENTRY | EXTRA_LOAD_HARDENING | EXTRA_RETURN_SIGNING |
               EXTRA_VSCALE_RANGE,
     .weight = 20,
     .complete = true,
     .global_isel = true,
     .triples = "aarch64-unknown-linux-gnu|aarch64-unknown-linux-gnu|arm64-apple-macosx|aarch64_be-unknown-linux-gnu",
     .windows = "aarch64-pc-windows-msvc",
     .processors =
         "-mcpu=[cortex-a53|cortex-a57|cortex-a510|neoverse-n1|neoverse-v1|neoverse-n2|a64fx|apple-m1|falkor|exynos-m5]"
         "|-mcpu=neoverse-v2 @16|-mcpu=apple-m4 @19|-mattr=+sve2|-mattr=+cssc @16|-mattr=+cmpbr @21|"
         "-mattr=+fullfp16,+bf16,+dotprod,+i8mm|-mattr=+lse,+mops,+rcpc3,+lse128 @17|-mattr=+strict-align",
     .scalable = "-mattr=+sve|-mattr=+sve2|-mcpu=[a64fx|neoverse-v1|neoverse-n2]|-mattr=+sve2p1,+i8mm,+bf16 @19",
     .knobs = "-aarch64-stress-ccmp -aarch64-enable-gep-opt -aarch64-enable-pipeliner "
              "-aarch64-sve-vector-bits-min=[256|512] -aarch64-enable-simd-scalar -enable-machine-outliner",
     .modes =
         "-aarch64-sve-vector-bits-min=[256|512] -mattr=+outline-atomics -mattr=+reserve-x[9|18|20] -stackrealign"},
    {.name = "riscv64",
     .family = "riscv",
     .prefixes = "riscv64",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR |
               EXTRA_SHADOW_CALL_STACK | EXTRA_STACK_PROBES | EXTRA_PATCHABLE_ENTRY,
     .weight = 14,
     .complete = true,
     .global_isel = true,
     .triples = "riscv64-unknown-linux-gnu",
     .processors =
         "-mattr=+m,+a,+f,+d,+c[|,+v|,+v|,+zba,+zbb,+zbs|,+v,+zba,+zbb,+zbs,+zfh]|-mcpu=sifive-u74|-mcpu=[sifive-x280|"
         "sifive-p670|spacemit-x60|veyron-v1|xiangshan-nanhu] @19|-mattr=+m,+d,+zicond,+zfa,+zcb,+zbkb "
         "@19|-mattr=+m,+xtheadba,+xtheadbb,+xtheadcondmov,+xtheadmemidx,+xtheadmempair @17|"
         "-mattr=+m,+d,+v,+[zvl512b|zvfh|zvfhmin,+zvfbfmin,+zfbfmin|zvbb,+zvkb] @19|-mattr=+m,+[zve32f|zve64x|zve64d] "
         "@17|"
         "-mattr=+m,+a,+[zhinx,+zdinx|zacas,+zabha] @20|-mcpu=[tt-ascalon-d8|mips-p8700|andes-ax45mpv|sifive-p870] @21",
     .scalable = "-mattr=+m,+d,+v[||,+zvl256b|,+zvl512b,+zba,+zbb]|-mattr=+m,+d,+v,+zvbb,+zvfh @19|"
                 "-mcpu=[sifive-x280|sifive-p670|spacemit-x60] @19",
     .knobs = "-riscv-enable-pipeliner -enable-machine-outliner"},
    {.name = "riscv32",
     .family = "riscv",
     .prefixes = "riscv32",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR |
               EXTRA_SHADOW_CALL_STACK | EXTRA_STACK_PROBES | EXTRA_PATCHABLE_ENTRY,
     .weight = 7,
     .complete = true,
     .triples = "riscv32-unknown-linux-gnu",
     .processors = "-mattr=+m[|,+c|,+f,+d|,+f,+d,+v|,+zba,+zbb,+zbs|,+zve32x,+zvl128b]|-mcpu=sifive-e76|-mattr=+m,+"
                   "zdinx @17|-mattr=+m,+zcmp,+zicond @19|-mattr=+m,+zilsd @21|"
                   "-mattr=+m,+xcvalu,+xcvbitmanip,+xcvmac,+xcvmem,+xcvbi @19|-mcpu=[andes-a45|rp2350-hazard3] @21|"
                   "-mattr=+m,+zca,+xqci @22",
     .scalable = "-mattr=+m,+d,+v"},
    {.name = "arm",
     .family = "arm",
     .prefixes = "arm",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR,
     .weight = 4,
     .complete = true,
     .without = NO(BFLOAT),
     .triples = "armv7a-unknown-linux-gnueabihf|armv8a-unknown-linux-gnueabihf|armebv7a-unknown-linux-gnueabihf|"
                "armv5te-unknown-linux-gnueabi",
     .processors = "-mcpu=cortex-[a8|a9|a15|a55|a57|r5]"},
    {.name = "thumb",
     .family = "arm",
     .prefixes = "thumbv8.1m",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR,
     .weight = 3,
     .complete = true,
     .without = NO(BFLOAT),
     .triples = "thumbv8.1m.main-none-eabi",
     .processors = "-mcpu=cortex-m55|-mcpu=cortex-m85 @15|-mattr=+mve"},
    {.name = "thumb",
     .family = "arm",
     .prefixes = "thumb",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_STACK_REALIGN | EXTRA_STACK_PROTECTOR,
     .weight = 4,
     .complete = true,
     .without = NO(BFLOAT),
     .triples = "thumbv7a-unknown-linux-gnueabihf|thumb[v6m|v7em|v8m.base]-none-eabi"},
    {.name = "ppc64",
     .family = "powerpc",
     .prefixes = "powerpc64 ppc64",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_THREAD_LOCAL | EXTRA_BYVAL | EXTRA_RECIPROCALS | EXTRA_STACK_PROTECTOR |
               EXTRA_STACK_PROBES,
     .weight = 5,
     .complete = true,
     .without = NO_SMALL_FLOATS,
     .triples = "powerpc64le-unknown-linux-gnu|powerpc64-unknown-linux-gnu",
     .processors = "-mcpu=pwr[7|8|9|9|10|10]",
     .knobs = "-ppc-enable-pipeliner"},
    {.name = "ppc32",
     .family = "powerpc",
     .prefixes = "powerpc ppc",
     .extras = EXTRA_BYVAL,
     .weight = 2,
     .without = NO_SMALL_FLOATS,
     .triples = "powerpc-unknown-linux-gnu",
     .processors = "-mcpu=[g4|pwr7|440]"},
    {.name = "systemz",
     .family = "systemz",
     .prefixes = "s390x",
     .extras = EXTRA_STRICT_FLOATS | EXTRA_THREAD_LOCAL | EXTRA_STACK_PROTECTOR | EXTRA_STACK_PROBES | EXTRA_BACK_CHAIN,
     .weight = 4,
     .complete = true,
     .without = NO_SMALL_FLOATS,
     .triples = "s390x-unknown-linux-gnu",
     .processors = "-mcpu=[z196|z13|z14|z15]|-mcpu=z16 @15|-mcpu=z17 @21"},
    {.name = "mips64",
     .family = "mips",
     .prefixes = "mips64",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_BYVAL,
     .weight = 2,
     .without = NO_SMALL_FLOATS,
     .triples = "mips64[|el]-unknown-linux-gnuabi64",
     .processors = "-mcpu=[mips64r2|mips64r6|octeon]|-mattr=+mips64r5,+msa,+fp64"},
    {.name = "mips",
     .family = "mips",
     .prefixes = "mips",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_BYVAL,
     .weight = 2,
     .without = NO_SMALL_FLOATS,
     .triples = "mips[|el]-unknown-linux-gnu",
     .processors = "-mcpu=[mips2|mips32r2|mips32r6]|-mattr=+mips32r5,+msa,+fp64|-mattr=+mips32r2,+dspr2"},
    {.name = "loongarch64",
     .family = "loongarch",
     .prefixes = "loongarch64",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_STACK_PROTECTOR | EXTRA_PATCHABLE_ENTRY,
     .weight = 4,
     .complete = true,
     .without = NO_SMALL_FLOATS,
     .triples = "loongarch64-unknown-linux-gnu",
     .flags = "-mattr=+d",
     .processors = "-mcpu=la464|-mattr=+lasx @18|-mcpu=la664 @20"},
    {.name = "loongarch32",
     .family = "loongarch",
     .prefixes = "loongarch32",
     .weight = 1,
     .without = NO_SMALL_FLOATS,
     .triples = "loongarch32-unknown-linux-gnu",
     .processors = "-mattr=+d"},
    {.name = "wasm32",
     .family = "webassembly",
     .prefixes = "wasm",
     .extras = EXTRA_BYVAL,
     .weight = 5,
     .no_allocator = true,
     .without = NO(BFLOAT) | NO(INDIRECTBR) | NO(CALLBR),
     .triples = "wasm[32|32|64]-unknown-unknown",
     .processors = "-mattr=+simd128[||,+relaxed-simd|,+atomics,+bulk-memory]|-mcpu=[mvp|bleeding-edge]"},
    {.name = "amdgcn",
     .family = "amdgpu",
     .prefixes = "amdgcn",
     .weight = 5,
     .no_allocator = true,
     .no_stack_slots = true,
     .no_library = true,
     .global_isel = true,
     .without = NO_ODD_JUMPS | NO(BFLOAT) | NO(MEMORY) | NO(POINTERS) | NO(CONSTANT_EXPRESSIONS) | NO(WIDE_INTS),
     .triples = "amdgcn-amd-amdhsa",
     .flags = "-mcpu=gfx[803|900|90a|1030]|-mcpu=gfx[942|1100|1200] @19"},
    {.name = "nvptx64",
     .family = "nvptx",
     .prefixes = "nvptx",
     .weight = 2,
     .no_allocator = true,
     .no_library = true,
     .assembly_only = true,
     .without = NO_ODD_JUMPS | NO(BFLOAT) | NO(WIDE_INTS),
     .triples = "nvptx64-nvidia-cuda",
     .processors = "-mcpu=sm_[52|70|80]"},
    {.name = "hexagon",
     .family = "hexagon",
     .prefixes = "hexagon",
     .extras = EXTRA_BYVAL,
     .weight = 4,
     .without = NO_SMALL_FLOATS | NO(CALLBR),
     .triples = "hexagon-unknown-linux-musl",
     .processors = "-mcpu=hexagonv[60|66|68]|-mattr=+v68,+hvxv68,+hvx-length[64|128|128]b"},
    {.name = "sparcv9",
     .family = "sparc",
     .prefixes = "sparc",
     .extras = EXTRA_THREAD_LOCAL | EXTRA_BYVAL,
     .weight = 2,
     .without = NO_SMALL_FLOATS | NO(CALLBR) | NO(WIDE_INTS),
     .triples = "sparc[|v9]-unknown-linux-gnu",
     .processors = "-mcpu=[v9|niagara4]"},
    {.name = "bpf",
     .family = "bpf",
     .prefixes = "bpf",
     .weight = 1,
     .without = NO_LUXURIES | NO(FLOATS) | NO(DIVISION) | NO(INTRINSICS) | NO(CALLS),
     .triples = "bpfe[l|b]",
     .processors = "-mcpu=v[2|3]|-mcpu=v4 @18"},
    {.name = "avr",
     .family = "avr",
     .prefixes = "avr",
     .weight = 1,
     .without = NO_LUXURIES,
     .triples = "avr",
     .flags = "-mcpu=atmega[328p|2560]"},
    {.name = "msp430",
     .family = "msp430",
     .prefixes = "msp430",
     .weight = 1,
     .without = NO_LUXURIES,
     .triples = "msp430"},
    {.name = "lanai",
     .family = "lanai",
     .prefixes = "lanai",
     .weight = 1,
     .without = NO_LUXURIES,
     .unverified = true,
     .triples = "lanai"},
    {.name = "m68k",
     .family = "m68k",
     .prefixes = "m68k",
     .weight = 1,
     .without = NO_LUXURIES | NO(FLOATS),
     .triples = "m68k-unknown-linux-gnu",
     .processors = "-mcpu=M68020"},
    {.name = "ve",
     .family = "ve",
     .prefixes = "ve-",
     .weight = 1,
     .without = NO_LUXURIES,
     .unverified = true,
     .triples = "ve-unknown-linux-gnu"},
    {.name = "xcore",
     .family = "xcore",
     .prefixes = "xcore",
     .weight = 1,
     .assembly_only = true,
     .without = NO_LUXURIES,
     .triples = "xcore"},
    {.name = "xtensa",
     .family = "xtensa",
     .prefixes = "xtensa",
     .weight = 1,
     .without = NO_LUXURIES,
     .assembly_only = true,
     .triples = "xtensa @20"},
    {.name = "csky",
     .family = "csky",
     .prefixes = "csky",
     .weight = 1,
     .without = NO_LUXURIES,
     .triples = "csky-unknown-linux-gnu",
     .flags = "-mcpu=c860"},
    {.name = "arc",
     .family = "arc",
     .prefixes = "arc-",
     .weight = 1,
     .assembly_only = true,
     .without = NO_LUXURIES,
     .triples = "arc-unknown-unknown"},
    {.name = "r600",
     .family = "amdgpu",
     .prefixes = "r600",
     .weight = 0,
     .no_allocator = true,
     .no_stack_slots = true,
     .without = FEATURES_ALL,
     .triples = "r600"},
    {.name = "spirv64",
     .family = "spirv",
     .prefixes = "spirv",
     .weight = 1,
     .no_allocator = true,
     .without = NO_LUXURIES | NO(ODD_INTS) | NO(IRREDUCIBLE) | NO(POINTERS) | NO(CONSTANT_EXPRESSIONS) |
                NO(INTRINSICS) | NO(DEBUG_RECORDS),
     .triples = "spirv64-unknown-unknown @20"},
};
const size_t back_end_count = COUNT_OF(back_end_table);

const char code_generator_knobs[] =
    "-phi-elim-split-all-critical-edges -disable-phi-elim-edge-splitting -no-phi-elim-live-out-early-exit "
    "-early-live-intervals "
    "-join-liveintervals=0 -join-globalcopies=0 -join-splitedges -terminal-rule=0 -twoaddr-reschedule=0 "
    "-split-spill-mode=[default|size] "
    "-greedy-reverse-local-assignment -tail-dup-size=[6|20] "
    "-tail-dup-placement-threshold=[8|20] "
    "-tail-merge-size=1 -enable-tail-merge=0 -stress-early-ifcvt -disable-cgp -disable-lsr -disable-machine-cse "
    "-disable-machine-sink "
    "-disable-early-taildup -addr-sink-new-phis -sink-insts-to-avoid-spills -enable-misched=0 -misched=[ilpmax|ilpmin] "
    "-pre-RA-sched=[list-burr|list-hybrid|list-ilp] -min-jump-table-entries=[2|1000] -jump-table-density=0 "
    "-jump-is-expensive "
    "-enable-ext-tsp-block-placement -frame-pointer=all";

const char code_generator_modes[] = "-enable-ipra -trap-unreachable -function-sections -frame-pointer=all";

/* Options that llc accepts for any back end, and those that implement them. */
static const struct {
    const char *word, *back_ends;
} partial_options[] = {
    {"-enable-shrink-wrap", " x86-64 x86 aarch64 arm thumb ppc64 riscv64 riscv32 "},
    {"-enable-machine-outliner", " x86-64 x86 aarch64 arm thumb riscv64 riscv32 "},
    {"-fast-isel", " x86-64 x86 aarch64 arm thumb ppc64 mips wasm32 "},
};

bool back_end_lacks_option(const BackEnd *back_end, const char *word) {
    for (size_t index = 0; index < COUNT_OF(partial_options); index++)
        if (strcmp(word, partial_options[index].word) == 0)
            return !span_is_listed(span_of(back_end->name), partial_options[index].back_ends);
    return false;
}

bool back_end_takes(const BackEnd *back_end, const Requirements *requirements) {
    bool takes_rare = !back_end->no_library && !(back_end->without & NO(VECTORS));
    if (requirements->extras & ~back_end->extras && !requirements->names_processor)
        return false;
    return !(back_end->without & requirements->features) && (takes_rare || !requirements->rare) &&
           (back_end->scalable || !requirements->scalable);
}

const BackEnd *back_end_of_triple(const char *triple) {
    for (size_t index = 0; index < back_end_count; index++) {
        Span rest = span_of(back_end_table[index].prefixes);
        for (Span prefix; span_next_field(&rest, ' ', &prefix);)
            if (strncmp(triple, prefix.data, prefix.length) == 0)
                return &back_end_table[index];
    }
    return NULL;
}

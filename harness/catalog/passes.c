#include "harness/catalog/passes.h"

#define UNSTRUCTURED                                                                                                   \
    (FEATURE_BIT(FEATURE_INVOKE) | FEATURE_BIT(FEATURE_CALLBR) | FEATURE_BIT(FEATURE_INDIRECTBR) |                     \
     FEATURE_BIT(FEATURE_FUNCLETS))

/* Left out: printers, analyses, passes that lower a front end's own intrinsics, and those that need a profile. */
const Pass pass_table[] = {
    {.name = "instcombine", .weight = 8, .required_parameter = "no-verify-fixpoint"},
    {.name = "simplifycfg",
     .weight = 8,
     .parameters = "forward-switch-cond switch-to-lookup switch-range-to-icmp switch-to-arithmetic no-keep-loops "
                   "hoist-common-insts sink-common-insts hoist-loads-stores-with-cond-faulting "
                   "speculate-unpredictables bonus-inst-threshold=[0|4|20]",
     .knobs = "-phi-node-folding-threshold=[10|100] -two-entry-phi-node-folding-threshold=[20|200] "
              "-simplifycfg-max-small-block-size=100"},
    {.name = "jump-threading", .weight = 6, .knobs = "-jump-threading-threshold=[20|100]"},
    {.name = "dfa-jump-threading", .weight = 5, .knobs = "-dfa-cost-threshold=[500|5000]"},
    {.name = "gvn",
     .titles = "Global Value Numbering",
     .weight = 5,
     .parameters = "no-pre no-load-pre split-backedge-load-pre no-memdep"},
    {.name = "newgvn", .weight = 4, .knobs = "-enable-store-refinement"},
    {.name = "gvn-hoist", .weight = 3},
    {.name = "gvn-sink", .weight = 3},
    {.name = "early-cse", .weight = 2, .parameters = "memssa"},
    {.name = "sccp", .weight = 3},
    {.name = "correlated-propagation", .titles = "CorrelatedValuePropagationPass", .weight = 4},
    {.name = "constraint-elimination", .weight = 4},
    {.name = "sroa", .weight = 4, .parameters = "preserve-cfg"},
    {.name = "mem2reg", .titles = "PromotePass", .weight = 1},
    {.name = "reg2mem", .titles = "RegToMemPass", .weight = 2},
    {.name = "instsimplify", .weight = 2},
    {.name = "aggressive-instcombine", .weight = 2},
    {.name = "reassociate", .weight = 2},
    {.name = "nary-reassociate", .weight = 1},
    {.name = "slsr", .titles = "StraightLineStrengthReducePass|Straight line strength reduction", .weight = 1},
    {.name = "adce", .weight = 2, .knobs = "-adce-remove-loops"},
    {.name = "bdce", .weight = 2},
    {.name = "dce", .weight = 1},
    {.name = "dse", .weight = 2},
    {.name = "memcpyopt", .weight = 1},
    {.name = "mldst-motion", .titles = "MergedLoadStoreMotionPass", .weight = 1, .parameters = "split-footer-bb"},
    {.name = "mergeicmps", .weight = 1},
    {.name = "sink", .titles = "SinkingPass", .weight = 1},
    {.name = "speculative-execution",
     .weight = 1,
     .knobs = "-spec-exec-max-speculation-cost=100 -spec-exec-max-not-hoisted=100"},
    {.name = "tailcallelim", .weight = 2},
    {.name = "callsite-splitting", .weight = 2},
    {.name = "consthoist",
     .titles = "ConstantHoistingPass|Constant Hoisting",
     .weight = 2,
     .knobs = "-consthoist-gep -consthoist-with-block-frequency=0"},
    {.name = "div-rem-pairs", .weight = 1},
    {.name = "float2int", .weight = 1},
    {.name = "flatten-cfg", .older_name = "flattencfg", .weight = 2},
    {.name = "break-crit-edges", .titles = "BreakCriticalEdgesPass", .weight = 1},
    {.name = "lcssa", .weight = 1},
    {.name = "loop-simplify", .weight = 1},
    {.name = "lower-switch", .older_name = "lowerswitch", .weight = 2},
    {.name = "mergereturn", .weight = 1},
    {.name = "unreachableblockelim", .weight = 1},
    {.name = "infer-alignment", .weight = 1},
    {.name = "guard-widening", .weight = 1},
    {.name = "separate-const-offset-from-gep",
     .titles = "Split GEPs to a variadic base and a constant offset for better CSE",
     .weight = 1,
     .parameters = "lower-gep"},
    {.name = "normalize", .titles = "IRNormalizerPass", .weight = 1},
    {.name = "lower-invoke", .weight = 1},
    {.name = "expand-reductions", .titles = "Expand reduction intrinsics", .weight = 1},
    {.name = "scalarize-masked-mem-intrin", .titles = "Scalarize Masked Memory Intrinsics", .weight = 1},
    {.name = "loop-data-prefetch", .weight = 1},
    {.name = "scalarizer", .weight = 3, .parameters = "load-store min-bits=[16|32|64]"},
    {.name = "vector-combine", .weight = 3},
    {.name = "load-store-vectorizer", .weight = 1},
    {.name = "slp-vectorizer",
     .weight = 9,
     .knobs = "-slp-threshold=[-5|-20|-100|-99999] -slp-threshold=[-10|-1000] -slp-revec -slp-vectorize-non-power-of-2 "
              "-slp-min-reg-size=64 -slp-vectorize-hor-store"},
    {.name = "loop-vectorize",
     .weight = 9,
     .knobs = "-force-vector-width=[2|4|8] -force-vector-width=[1|4] -force-vector-interleave=[1|2|4] "
              "-vectorizer-min-trip-count=1 -prefer-inloop-reductions "
              "-prefer-predicate-over-epilogue=[predicate-else-scalar-epilogue|predicate-dont-vectorize] "
              "-epilogue-vectorization-force-VF=2 -enable-masked-interleaved-mem-accesses "
              "-vectorizer-maximize-bandwidth -force-ordered-reductions -force-target-instruction-cost=1"},
    {.name = "loop-unroll",
     .weight = 5,
     .parameters = "O[1|3] partial runtime upperbound no-peeling",
     .knobs =
         "-unroll-count=[2|3|4] -unroll-runtime-multi-exit -unroll-runtime-epilog=[0|1] -unroll-force-peel-count=[1|2] "
         "-unroll-remainder -unroll-add-parallel-reductions -enable-peeling-for-iv"},
    {.name = "loop-fusion", .titles = "LoopFusePass", .weight = 3, .knobs = "-loop-fusion-peel-max-count=3"},
    {.name = "loop-distribute", .weight = 2, .knobs = "-enable-loop-distribute"},
    {.name = "loop-load-elim", .titles = "LoopLoadEliminationPass", .weight = 1},
    {.name = "loop-versioning", .weight = 2},
    {.name = "loop-sink", .weight = 1},
    {.name = "irce", .weight = 2, .knobs = "-irce-skip-profitability-checks"},
    {.name = "fix-irreducible",
     .titles = "Convert irreducible control-flow into natural loops",
     .weight = 2,
     .after = "lower-switch",
     .without = UNSTRUCTURED},
    {.name = "unify-loop-exits",
     .titles = "Fixup each natural loop to have a single exit block",
     .weight = 2,
     .after = "lower-switch",
     .without = UNSTRUCTURED,
     .knobs = "-max-booleans-in-control-flow-hub=[0|2]"},
    {.name = "structurizecfg",
     .titles = "Structurize control flow",
     .weight = 2,
     .after = "unreachableblockelim,lower-switch,mergereturn,fix-irreducible,unify-loop-exits",
     .without = UNSTRUCTURED},

    {.name = "indvars",
     .titles = "IndVarSimplifyPass",
     .scope = PASS_LOOP,
     .weight = 7,
     .knobs = "-replexitval=[always|noharduse] -scev-cheap-expansion-budget=100 "
              "-scalar-evolution-use-expensive-range-sharpening"},
    {.name = "loop-reduce",
     .titles = "LoopStrengthReducePass|Loop Strength Reduction",
     .scope = PASS_LOOP,
     .weight = 5,
     .knobs = "-lsr-preferred-addressing-mode=[preindexed|postindexed] -lsr-exp-narrow -lsr-insns-cost=0"},
    {.name = "loop-term-fold", .scope = PASS_LOOP, .weight = 1},
    {.name = "loop-rotate", .scope = PASS_LOOP, .weight = 4, .knobs = "-rotation-max-header-size=200"},
    {.name = "loop-deletion", .scope = PASS_LOOP, .weight = 3},
    {.name = "loop-idiom", .titles = "LoopIdiomRecognizePass", .scope = PASS_LOOP, .weight = 2},
    {.name = "loop-idiom-vectorize", .scope = PASS_LOOP, .weight = 1},
    {.name = "loop-unroll-full",
     .titles = "LoopFullUnrollPass",
     .scope = PASS_LOOP,
     .weight = 2,
     .knobs = "-unroll-threshold=1000"},
    {.name = "loop-bound-split", .scope = PASS_LOOP, .weight = 2},
    {.name = "loop-flatten", .scope = PASS_LOOP, .weight = 2},
    {.name = "loop-interchange", .scope = PASS_LOOP, .weight = 3, .knobs = "-loop-interchange-profitabilities=ignore"},
    {.name = "loop-unroll-and-jam", .scope = PASS_LOOP, .weight = 3, .knobs = "-unroll-and-jam-count=[2|4]"},
    {.name = "loop-predication", .scope = PASS_LOOP, .weight = 1},
    {.name = "loop-versioning-licm",
     .scope = PASS_LOOP,
     .weight = 1,
     .knobs = "-licm-versioning-invariant-threshold=0"},
    {.name = "canon-freeze",
     .titles = "CanonicalizeFreezeInLoopsPass|Canonicalize Freeze Instructions in Loops",
     .scope = PASS_LOOP,
     .weight = 1},
    {.name = "licm",
     .scope = PASS_LOOP_MEMORY_SSA,
     .weight = 5,
     .parameters = "no-allowspeculation",
     .knobs = "-licm-control-flow-hoisting"},
    {.name = "lnicm", .scope = PASS_LOOP_MEMORY_SSA, .weight = 1},
    {.name = "simple-loop-unswitch",
     .scope = PASS_LOOP_MEMORY_SSA,
     .weight = 5,
     .parameters = "nontrivial nontrivial",
     .knobs = "-unswitch-threshold=[200|500] -enable-nontrivial-unswitch"},
    {.name = "loop-simplifycfg", .scope = PASS_LOOP_MEMORY_SSA, .weight = 3},
    {.name = "loop-instsimplify", .scope = PASS_LOOP_MEMORY_SSA, .weight = 1},

    {.name = "ipsccp",
     .scope = PASS_MODULE,
     .weight = 3,
     .knobs = "-force-specialization -funcspec-min-function-size=1 -funcspec-on-address"},
    {.name = "inline", .titles = "InlinerPass", .scope = PASS_MODULE, .weight = 2, .knobs = "-inline-threshold=2000"},
    {.name = "partial-inliner", .scope = PASS_MODULE, .weight = 1, .knobs = "-skip-partial-inlining-cost-analysis"},
    {.name = "attributor", .scope = PASS_MODULE, .weight = 2},
    {.name = "module-inline", .titles = "ModuleInlinerPass", .scope = PASS_MODULE, .weight = 1},
    {.name = "attributor-light", .scope = PASS_MODULE, .weight = 1},
    {.name = "function-attrs", .titles = "PostOrderFunctionAttrsPass", .scope = PASS_MODULE, .weight = 1},
    {.name = "argpromotion", .titles = "ArgumentPromotionPass", .scope = PASS_MODULE, .weight = 1},
    {.name = "deadargelim", .titles = "DeadArgumentEliminationPass", .scope = PASS_MODULE, .weight = 1},
    {.name = "globalopt", .scope = PASS_MODULE, .weight = 1},
    {.name = "mergefunc", .titles = "MergeFunctionsPass", .scope = PASS_MODULE, .weight = 1},
    {.name = "hotcoldsplit",
     .titles = "HotColdSplittingPass",
     .scope = PASS_MODULE,
     .weight = 2,
     .knobs = "-hotcoldsplit-threshold=[-100|0] -hotcoldsplit-threshold=-1"},
    {.name = "iroutliner", .scope = PASS_MODULE, .weight = 2, .knobs = "-ir-outlining-no-cost"},
    {.name = "loop-extract", .titles = "LoopExtractorPass", .scope = PASS_MODULE, .weight = 1, .parameters = "single"},
    {.name = "asan",
     .titles = "AddressSanitizerPass",
     .scope = PASS_INSTRUMENTS,
     .weight = 2,
     .attribute = "sanitize_address"},
    {.name = "msan",
     .titles = "MemorySanitizerPass",
     .scope = PASS_INSTRUMENTS,
     .weight = 3,
     .parameters = "track-origins=[1|2] eager-checks recover",
     .attribute = "sanitize_memory"},
    {.name = "hwasan",
     .titles = "HWAddressSanitizerPass",
     .scope = PASS_INSTRUMENTS,
     .weight = 2,
     .attribute = "sanitize_hwaddress"},
    {.name = "tsan", .scope = PASS_INSTRUMENTS, .weight = 2, .attribute = "sanitize_thread"},
    {.name = "tysan", .scope = PASS_INSTRUMENTS, .weight = 1, .attribute = "sanitize_type"},
    {.name = "memprof", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "bounds-checking", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "nsan",
     .titles = "NumericalStabilitySanitizerPass",
     .scope = PASS_INSTRUMENTS,
     .weight = 1,
     .attribute = "sanitize_numerical_stability"},
    {.name = "pseudo-probe", .titles = "SampleProfileProbePass", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "dfsan", .titles = "DataFlowSanitizerPass", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "pgo-instr-gen", .titles = "PGOInstrumentationGen", .scope = PASS_INSTRUMENTS, .weight = 1},

    /* llc runs these on IR, and opt can too. */
    {.name = "codegenprepare",
     .scope = PASS_CODE_GENERATOR,
     .titles = "CodeGen Prepare",
     .weight = 3,
     .needs_triple = true,
     .needs_summary = true},
    {.name = "typepromotion", .weight = 1, .needs_triple = true},

    /* These need something that our own cases lack, so they run only where a test's RUN line names them. */
    {.name = "alignment-from-assumptions"},
    {.name = "assume-simplify"},
    {.name = "atomic-expand"},
    {.name = "chr"},
    {.name = "expand-memcmp"},
    {.name = "indirectbr-expand"},
    {.name = "infer-address-spaces"},
    {.name = "inject-tli-mappings"},
    {.name = "jump-table-to-switch"},
    {.name = "libcalls-shrinkwrap"},
    {.name = "lower-expect"},
    {.name = "move-auto-init"},
    {.name = "partially-inline-libcalls"},
    {.name = "select-optimize", .needs_triple = true, .needs_summary = true},
    {.name = "always-inline", .scope = PASS_MODULE},
    {.name = "attributor-cgscc", .scope = PASS_MODULE},
    {.name = "called-value-propagation", .scope = PASS_MODULE},
    {.name = "constmerge", .scope = PASS_MODULE},
    {.name = "globaldce", .scope = PASS_MODULE},
    {.name = "inferattrs", .scope = PASS_MODULE},
    {.name = "rpo-function-attrs", .scope = PASS_MODULE},

    /* Those of llc, which are here for their names. "code generation" stands for all that even -O0 runs. */
    {.name = "machine-cse", .scope = PASS_CODE_GENERATOR, .titles = "Machine Common Subexpression Elimination"},
    {.name = "phi-node-elimination",
     .scope = PASS_CODE_GENERATOR,
     .titles = "Eliminate PHI nodes for register allocation"},
    {.name = "register-coalescer",
     .scope = PASS_CODE_GENERATOR,
     .titles = "Simple Register Coalescing|Register Coalescer|register coalescing"},
    {.name = "greedy",
     .scope = PASS_CODE_GENERATOR,
     .titles = "Greedy Register Allocator|greedy register allocator|splitting live range around region|splitting live "
               "range around basic blocks|spilling"},
    {.name = "early-tailduplication", .scope = PASS_CODE_GENERATOR, .titles = "Early Tail Duplication"},
    {.name = "tailduplication", .scope = PASS_CODE_GENERATOR, .titles = "Tail Duplication"},
    {.name = "early-ifcvt", .scope = PASS_CODE_GENERATOR, .titles = "Early If-Conversion"},
    {.name = "peephole-opt", .scope = PASS_CODE_GENERATOR, .titles = "Peephole Optimizations"},
    {.name = "machine-sink", .scope = PASS_CODE_GENERATOR, .titles = "Machine code sinking"},
    {.name = "two-address-instruction",
     .scope = PASS_CODE_GENERATOR,
     .titles = "twoaddressinstruction|Two-Address instruction pass"},
    {.name = "branch-folder", .scope = PASS_CODE_GENERATOR, .titles = "Control Flow Optimizer"},
    {.name = "finalize-isel",
     .scope = PASS_CODE_GENERATOR,
     .titles = "Finalize ISel and expand pseudo-instructions",
     .differs_by_back_end = true},
    {.name = "prolog-epilog",
     .scope = PASS_CODE_GENERATOR,
     .titles = "Prologue/Epilogue Insertion & Frame Finalization",
     .differs_by_back_end = true},
    {.name = "post-ra-pseudos",
     .scope = PASS_CODE_GENERATOR,
     .titles = "Post-RA pseudo instruction expansion pass",
     .differs_by_back_end = true},
    {.name = "instruction-select",
     .scope = PASS_CODE_GENERATOR,
     .titles = "InstructionSelect",
     .differs_by_back_end = true},
    {.name = "legalizer", .scope = PASS_CODE_GENERATOR, .titles = "Legalizer", .differs_by_back_end = true},
    {.name = "regbankselect", .scope = PASS_CODE_GENERATOR, .titles = "RegBankSelect", .differs_by_back_end = true},
    {.name = "irtranslator", .scope = PASS_CODE_GENERATOR, .titles = "IRTranslator"},
    {.name = "isel",
     .scope = PASS_CODE_GENERATOR,
     .titles = "*Instruction Selection*|*-isel",
     .differs_by_back_end = true},
    {.name = "asm-printer", .scope = PASS_CODE_GENERATOR, .titles = "* Assembly Printer"},
    {.name = "global-isel", .scope = PASS_CODE_GENERATOR, .differs_by_back_end = true},
    {.name = "code generation", .scope = PASS_CODE_GENERATOR, .differs_by_back_end = true},
};

const size_t pass_count = COUNT_OF(pass_table);

const char default_pipelines[] = "default<O2>|default<O3>|default<O[1|2|3|s|z]>|[default|default|lto|thinlto]<O[2|3]>";

const char pipeline_knobs[] =
    "-enable-dfa-jump-thread -enable-gvn-hoist -enable-gvn-sink -enable-newgvn -enable-loopinterchange "
    "-enable-loop-flatten "
    "-enable-loop-distribute -enable-unroll-and-jam -enable-loop-versioning-licm -enable-partial-inlining "
    "-hot-cold-split "
    "-extra-vectorizer-passes -enable-nontrivial-unswitch -slp-threshold=[-5|-20|-100] -slp-threshold=-1000 "
    "-force-vector-width=[2|4|8] "
    "-force-vector-interleave=[1|2|4] -vectorizer-min-trip-count=1 -unroll-runtime -unroll-threshold=0 "
    "-inline-threshold=[0|1000] "
    "-jump-threading-threshold=50 -phi-node-folding-threshold=20 -replexitval=always -prefer-inloop-reductions "
    "-prefer-predicate-over-epilogue=predicate-else-scalar-epilogue";

const char default_passes[] =
    " adce aggressive-instcombine alignment-from-assumptions always-inline argpromotion bdce called-value-propagation "
    "callsite-splitting chr constmerge constraint-elimination correlated-propagation deadargelim div-rem-pairs dse "
    "early-cse float2int function-attrs globaldce globalopt gvn indvars infer-alignment inferattrs inline instcombine "
    "instsimplify ipsccp jump-threading libcalls-shrinkwrap licm loop-deletion loop-distribute loop-idiom "
    "loop-instsimplify loop-load-elim loop-rotate loop-simplifycfg loop-sink loop-unroll loop-unroll-full "
    "loop-vectorize lower-expect mem2reg memcpyopt mldst-motion move-auto-init reassociate rpo-function-attrs sccp "
    "simple-loop-unswitch simplifycfg slp-vectorizer speculative-execution sroa tailcallelim vector-combine "
    "loop-simplify lcssa loop-reduce codegenprepare typepromotion ";

const char behaviour_changers[] = " lower-invoke -adce-remove-loops ";

const char permissive_options[] =
    "unsafe fp-math fp-contract allow-contract denormal allow-reordering assume-no assume-default remove-loops "
    "delinearization-checks thread-model at-point-semantics nonnull-arg-prop vector-library force-target-supports "
    "vplan-native stress pgo-kind instrument force-attribute bisect opaque-pointers polly float-shrink closed-world "
    "whole-program";

bool pass_keeps_behaviour(const Pass *pass) {
    return pass->scope != PASS_INSTRUMENTS && !span_is_listed(span_of(pass->name), behaviour_changers);
}

const KnobCompanion knob_companions[] = {
    {"-enable-loopinterchange", "-loop-interchange-profitabilities=ignore"},
    {"-enable-partial-inlining", "-skip-partial-inlining-cost-analysis"},
    {"-unroll-and-jam-count", "-allow-unroll-and-jam"},
    {"-unswitch-threshold", "-enable-nontrivial-unswitch"},
    {"-funcspec-on-address", "-force-specialization"},
    {0},
};

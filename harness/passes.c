#include "harness/passes.h"

#define UNSTRUCTURED                                                                                                   \
    (FEATURE_BIT(FEATURE_INVOKE) | FEATURE_BIT(FEATURE_CALLBR) | FEATURE_BIT(FEATURE_INDIRECTBR) |                     \
     FEATURE_BIT(FEATURE_FUNCLETS))

/* Left out: printers, analyses, passes that lower a front end's own intrinsics, and those that need a profile or a code
 * generator's state. llc runs the last kind. */
const Pass pass_table[] = {
    {.name = "instcombine", .weight = 8, .knobs = "-instcombine-max-num-phis=[2|4096] -instcombine-code-sinking=0"},
    {.name = "simplifycfg",
     .weight = 8,
     .parameters = "forward-switch-cond switch-to-lookup switch-range-to-icmp switch-to-arithmetic no-keep-loops "
                   "hoist-common-insts sink-common-insts hoist-loads-stores-with-cond-faulting "
                   "speculate-unpredictables bonus-inst-threshold=[0|4|20]",
     .knobs = "-phi-node-folding-threshold=[0|10|100] -two-entry-phi-node-folding-threshold=[20|200] "
              "-simplifycfg-max-small-block-size=100 -simplifycfg-merge-cond-stores-aggressively "
              "-simplifycfg-branch-fold-threshold=50"},
    {.name = "jump-threading",
     .weight = 6,
     .knobs = "-jump-threading-threshold=[20|100] -jump-threading-implication-search-threshold=20"},
    {.name = "dfa-jump-threading", .weight = 5, .knobs = "-dfa-cost-threshold=[500|5000] -dfa-early-exit-heuristic=0"},
    {.name = "gvn",
     .weight = 5,
     .parameters = "no-pre no-load-pre split-backedge-load-pre no-memdep",
     .knobs = "-gvn-add-phi-translation"},
    {.name = "newgvn", .weight = 4, .knobs = "-enable-store-refinement -enable-phi-of-ops=0"},
    {.name = "gvn-hoist", .weight = 3},
    {.name = "gvn-sink", .weight = 3},
    {.name = "early-cse", .weight = 2, .parameters = "memssa"},
    {.name = "sccp", .weight = 3},
    {.name = "correlated-propagation", .weight = 4, .knobs = "-lvi-per-pred-ranges"},
    {.name = "constraint-elimination", .weight = 4},
    {.name = "sroa", .weight = 4, .parameters = "preserve-cfg"},
    {.name = "mem2reg", .weight = 1},
    {.name = "reg2mem", .weight = 2},
    {.name = "instsimplify", .weight = 2},
    {.name = "aggressive-instcombine", .weight = 2},
    {.name = "reassociate", .weight = 2},
    {.name = "nary-reassociate", .weight = 1},
    {.name = "slsr", .weight = 1},
    {.name = "adce", .weight = 2, .knobs = "-adce-remove-loops"},
    {.name = "bdce", .weight = 2},
    {.name = "dce", .weight = 1},
    {.name = "dse", .weight = 2},
    {.name = "memcpyopt", .weight = 1},
    {.name = "mldst-motion", .weight = 1, .parameters = "split-footer-bb"},
    {.name = "mergeicmps", .weight = 1},
    {.name = "sink", .weight = 1},
    {.name = "speculative-execution",
     .weight = 1,
     .knobs = "-spec-exec-max-speculation-cost=100 -spec-exec-max-not-hoisted=100"},
    {.name = "tailcallelim", .weight = 2},
    {.name = "callsite-splitting", .weight = 2, .knobs = "-callsite-splitting-duplication-threshold=100"},
    {.name = "consthoist", .weight = 2, .knobs = "-consthoist-gep -consthoist-with-block-frequency=0"},
    {.name = "div-rem-pairs", .weight = 1},
    {.name = "float2int", .weight = 1},
    {.name = "flatten-cfg", .weight = 2},
    {.name = "flattencfg", .weight = 2},
    {.name = "break-crit-edges", .weight = 1},
    {.name = "lcssa", .weight = 1},
    {.name = "loop-simplify", .weight = 1},
    {.name = "lower-switch", .weight = 2},
    {.name = "lowerswitch", .weight = 2},
    {.name = "mergereturn", .weight = 1},
    {.name = "unreachableblockelim", .weight = 1},
    {.name = "infer-alignment", .weight = 1},
    {.name = "guard-widening", .weight = 1},
    {.name = "separate-const-offset-from-gep", .weight = 1, .parameters = "lower-gep"},
    {.name = "normalize", .weight = 1},
    {.name = "lower-invoke", .weight = 1},
    {.name = "expand-reductions", .weight = 1},
    {.name = "scalarize-masked-mem-intrin", .weight = 1},
    {.name = "loop-data-prefetch", .weight = 1},
    {.name = "scalarizer", .weight = 3, .parameters = "load-store min-bits=[16|32|64]"},
    {.name = "vector-combine", .weight = 3},
    {.name = "load-store-vectorizer", .weight = 1},
    {.name = "slp-vectorizer",
     .weight = 9,
     .knobs = "-slp-threshold=[-5|-20|-100|-99999] -slp-threshold=[-10|-1000] -slp-revec -slp-vectorize-non-power-of-2 "
              "-slp-min-tree-size=1 -slp-min-reg-size=[32|64] -slp-vectorize-hor-store"},
    {.name = "loop-vectorize",
     .weight = 9,
     .knobs =
         "-force-vector-width=[2|4|8] -force-vector-width=[1|4] -force-vector-interleave=[1|2|4] "
         "-vectorizer-min-trip-count=1 -prefer-inloop-reductions "
         "-prefer-predicate-over-epilogue=[predicate-else-scalar-epilogue|predicate-dont-vectorize] "
         "-epilogue-vectorization-force-VF=2 -enable-interleaved-mem-accesses -enable-masked-interleaved-mem-accesses "
         "-vectorizer-maximize-bandwidth -force-ordered-reductions -force-target-instruction-cost=1"},
    {.name = "loop-unroll",
     .weight = 5,
     .parameters = "O[1|3] partial runtime upperbound no-peeling",
     .knobs =
         "-unroll-count=[2|3|4] -unroll-runtime-multi-exit -unroll-runtime-epilog=[0|1] -unroll-force-peel-count=[1|2] "
         "-unroll-remainder -unroll-add-parallel-reductions -enable-peeling-for-iv"},
    {.name = "loop-fusion", .weight = 3, .knobs = "-loop-fusion-peel-max-count=3"},
    {.name = "loop-distribute",
     .weight = 2,
     .knobs = "-enable-loop-distribute -enable-loop-distribute -loop-distribute-non-if-convertible"},
    {.name = "loop-load-elim", .weight = 1},
    {.name = "loop-versioning", .weight = 2},
    {.name = "loop-sink", .weight = 1},
    {.name = "irce", .weight = 2, .knobs = "-irce-skip-profitability-checks"},
    {.name = "fix-irreducible", .weight = 2, .after = "lower-switch", .without = UNSTRUCTURED},
    {.name = "unify-loop-exits",
     .weight = 2,
     .after = "lower-switch",
     .without = UNSTRUCTURED,
     .knobs = "-max-booleans-in-control-flow-hub=[0|2]"},
    {.name = "structurizecfg",
     .weight = 2,
     .after = "unreachableblockelim,lower-switch,mergereturn,fix-irreducible,unify-loop-exits",
     .without = UNSTRUCTURED},

    {.name = "indvars",
     .scope = PASS_LOOP,
     .weight = 7,
     .knobs = "-replexitval=[always|noharduse] -scev-cheap-expansion-budget=100 "
              "-scalar-evolution-use-expensive-range-sharpening"},
    {.name = "loop-reduce",
     .scope = PASS_LOOP,
     .weight = 5,
     .knobs = "-lsr-preferred-addressing-mode=[preindexed|postindexed] -lsr-exp-narrow -lsr-insns-cost=0 "
              "-lsr-drop-solution"},
    {.name = "loop-term-fold", .scope = PASS_LOOP, .weight = 1},
    {.name = "loop-rotate", .scope = PASS_LOOP, .weight = 4, .knobs = "-rotation-max-header-size=200"},
    {.name = "loop-deletion", .scope = PASS_LOOP, .weight = 3},
    {.name = "loop-idiom", .scope = PASS_LOOP, .weight = 2},
    {.name = "loop-idiom-vectorize", .scope = PASS_LOOP, .weight = 1},
    {.name = "loop-unroll-full", .scope = PASS_LOOP, .weight = 2, .knobs = "-unroll-threshold=1000"},
    {.name = "loop-bound-split", .scope = PASS_LOOP, .weight = 2},
    {.name = "loop-flatten", .scope = PASS_LOOP, .weight = 2, .knobs = "-loop-flatten-cost-threshold=100"},
    {.name = "loop-interchange", .scope = PASS_LOOP, .weight = 3, .knobs = "-loop-interchange-threshold=-1000"},
    {.name = "loop-unroll-and-jam",
     .scope = PASS_LOOP,
     .weight = 3,
     .knobs = "-allow-unroll-and-jam -allow-unroll-and-jam -unroll-and-jam-count=[2|4]"},
    {.name = "loop-predication", .scope = PASS_LOOP, .weight = 1},
    {.name = "loop-versioning-licm",
     .scope = PASS_LOOP,
     .weight = 1,
     .knobs = "-licm-versioning-invariant-threshold=0"},
    {.name = "canon-freeze", .scope = PASS_LOOP, .weight = 1},
    {.name = "licm",
     .scope = PASS_LOOP_MEMORY_SSA,
     .weight = 5,
     .parameters = "no-allowspeculation",
     .knobs = "-licm-control-flow-hoisting -licm-force-thread-model-single"},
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
    {.name = "inline", .scope = PASS_MODULE, .weight = 2, .knobs = "-inline-threshold=2000"},
    {.name = "partial-inliner", .scope = PASS_MODULE, .weight = 1, .knobs = "-skip-partial-inlining-cost-analysis"},
    {.name = "attributor", .scope = PASS_MODULE, .weight = 2},
    {.name = "module-inline", .scope = PASS_MODULE, .weight = 1},
    {.name = "attributor-light", .scope = PASS_MODULE, .weight = 1},
    {.name = "function-attrs", .scope = PASS_MODULE, .weight = 1},
    {.name = "argpromotion", .scope = PASS_MODULE, .weight = 1},
    {.name = "deadargelim", .scope = PASS_MODULE, .weight = 1},
    {.name = "globalopt", .scope = PASS_MODULE, .weight = 1},
    {.name = "mergefunc", .scope = PASS_MODULE, .weight = 1},
    {.name = "hotcoldsplit",
     .scope = PASS_MODULE,
     .weight = 2,
     .knobs = "-hotcoldsplit-threshold=[-100|0] -hotcoldsplit-threshold=-1"},
    {.name = "iroutliner", .scope = PASS_MODULE, .weight = 2, .knobs = "-ir-outlining-no-cost"},
    {.name = "loop-extract", .scope = PASS_MODULE, .weight = 1, .parameters = "single"},
    {.name = "asan", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "msan", .scope = PASS_INSTRUMENTS, .weight = 1, .parameters = "track-origins=[1|2] eager-checks recover"},
    {.name = "hwasan", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "nsan", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "pseudo-probe", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "dfsan", .scope = PASS_INSTRUMENTS, .weight = 1},
    {.name = "pgo-instr-gen", .scope = PASS_INSTRUMENTS, .weight = 1},
};
const size_t pass_count = COUNT_OF(pass_table);
_Static_assert(COUNT_OF(pass_table) <= MOST_ROWS, "a draw has a weight for each row");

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

/* The targets that read another language than LLVM's. */
#include "harness/targets/recipe_builder.h"

static const char gcc_flags[] = "-funroll-loops -fpeel-loops -funswitch-loops -fsplit-loops -fsplit-paths -ftracer "
                                "-ftree-vectorize -fvect-cost-model=unlimited "
                                "-floop-interchange -floop-unroll-and-jam -ftree-loop-distribution "
                                "-fpredictive-commoning -ftree-partial-pre -fipa-pta -fipa-cp-clone "
                                "-fweb -frename-registers -fgcse-sm -fgcse-las -fgcse-after-reload "
                                "-flive-range-shrinkage -fira-region=[one|all] -fnon-call-exceptions "
                                "-fno-tree-[dce|ccp|fre|pre|vrp|forwprop|copy-prop|dominator-opts|ch|ter|coalesce-vars|"
                                "sra|loop-im|scev-cprop] -fno-tree-[dce|ccp|fre|forwprop|copy-prop] "
                                "-fno-[inline|ivopts|dce|if-conversion|thread-jumps|guess-branch-probability] -fPIC -g "
                                "-fschedule-insns -fselective-scheduling[|2] -fmodulo-sched -fsched2-use-superblocks "
                                "-fira-algorithm=priority -fno-if-conversion2 -fvariable-expansion-in-unroller "
                                "-fprefetch-loop-arrays -fharden-[compares|conditional-branches] -fno-bit-tests "
                                "-fno-jump-tables -ftree-loop-if-convert -fno-move-loop-invariants -fcompare-debug";

/* With these a program needs another processor or a library, or may compute something else. */
static const char gcc_modes[] = "-fprofile-arcs -fsanitize=[undefined|address|thread] -ftrapv -ffast-math "
                                "-ftree-parallelize-loops=2 -fsanitize-coverage=trace-[pc|cmp] -frounding-math";
#ifdef __x86_64__
static const char gcc_processors[] = "-march=[x86-64-v4|sapphirerapids|cascadelake|znver3|bdver2|atom|alderlake]";
#else
static const char *const gcc_processors = NULL;
#endif

static void add_host_processor(RecipeBuilder *builder) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && builder_chance(builder, 40))
        builder_optional(builder, "-march=x86-64-v3");
#else
    (void)builder;
#endif
}

static void link_and_run(RecipeBuilder *builder) {
    builder_words(builder, "-c {} -o case.o");
    builder_step(builder, STEP_LINK, "gcc -no-pie case.o -lm -o case.exe");
    builder_step(builder, STEP_RUN, "./case.exe");
}

/* GCC skips the passes before the named one. Only those that need nothing from the skipped ones are fit to start. */
static const char gimple_starts[] =
    "-DSTARTWITH=\"[optimized|optimized|optimized|ccp1|fre1|ccp2|dom2|pre|lim2|fix_loops|loop|vrp2|phiopt4|uncprop1]\"";

/* Contraction is off because a fused multiply-add rounds differently from the case's own arithmetic. */
static bool build_gcc_recipe(RecipeBuilder *builder) {
    bool gimple = strcmp(builder->target->language, "gimple") == 0;
    builder_step(builder, STEP_COMPILE, gimple ? "gcc -fgimple -w -ffp-contract=off" : "gcc -w -ffp-contract=off");
    const char *level = builder_alternative(builder, "-O2|-O3|-O[1|2|3|s]|-O[0|g|1|s]");
    builder_optional(builder, level);
    builder_optional(builder, "-fchecking=2");
    bool runs = !builder_chance(builder, 20);
    if (runs) {
        add_host_processor(builder);
    } else {
        builder_flags(builder, gcc_processors, 1);
        builder_flags(builder, gcc_modes, gimple ? 0 : choice_below(builder->choice, 3));
    }
    if (gimple && strchr("23s", level[2]) && builder_chance(builder, 40))
        builder_optional(builder, builder_item(builder, gimple_starts));
    else if (builder_chance(builder, 60))
        builder_flags(builder, gcc_flags, choice_between(builder->choice, 1, 6));
    if (runs)
        link_and_run(builder);
    else
        builder_words(builder, "-S {} -o case.s");
    return true;
}

static bool build_clang_recipe(RecipeBuilder *builder) {
    builder_step(builder, STEP_COMPILE, "clang -w -ffp-contract=off -fno-crash-diagnostics");
    builder_optional(builder, builder_alternative(builder, "-O2|-O3|-O[0|1|s|z]"));
    add_host_processor(builder);
    if (builder_chance(builder, 30))
        builder_flags(builder,
                      "-g -fPIC -funroll-loops -fno-unroll-loops -fno-inline -fno-vectorize -fno-slp-vectorize -fwrapv",
                      2);
    link_and_run(builder);
    return true;
}

static bool build_tcc_recipe(RecipeBuilder *builder) {
    builder_step(builder, STEP_COMPILE, "tcc -w {} -o case.exe");
    builder_step(builder, STEP_RUN, "./case.exe");
    return true;
}

static const char mlir_passes[] = "--canonicalize --canonicalize=region-simplify=aggressive --cse --sccp "
                                  "--remove-dead-values --int-range-optimizations "
                                  "--arith-unsigned-when-equivalent --lift-cf-to-scf --inline --control-flow-sink "
                                  "--loop-invariant-code-motion --mem2reg --symbol-dce";

static bool build_mlir_recipe(RecipeBuilder *builder) {
    builder_step(builder, STEP_COMPILE, "mlir-opt --mlir-disable-threading");
    builder_flags(builder, mlir_passes, builder->options.plain ? 1 : choice_between(builder->choice, 1, 5));
    builder_words(builder, "{} -o opt.mlir");
    builder_step(builder, STEP_COMPILE,
                 "mlir-opt --mlir-disable-threading --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts "
                 "opt.mlir -o llvm.mlir");
    builder_step(builder, STEP_PRINT, "mlir-runner -e main --entry-point-result=i32 llvm.mlir");
    return true;
}

/* The compiler and the linker are run directly, because `go build` would put every case in the user's cache. */
static bool build_go_recipe(RecipeBuilder *builder) {
    builder_step(builder, STEP_SETUP, "go list -export -deps -f");
    VECTOR_PUSH(builder->arena, VECTOR_LAST(builder->recipe->steps).words,
                "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}");
    builder_words(builder, "syscall >go-imports");
    builder_step(builder, STEP_COMPILE, "go tool compile -p main -importcfg go-imports");
    builder_optional(builder, "-d=ssa/check/on");
    if (builder_chance(builder, 25))
        builder_flags(builder, "-N -l", 1);
    builder_words(builder, "-o case.o {}");
    builder_step(builder, STEP_LINK, "go tool link -importcfg go-imports -s -w -o case.exe case.o");
    builder_step(builder, STEP_RUN, "./case.exe");
    return true;
}

const Target language_targets[] = {
    {.name = "gcc-gimple",
     .summary = "GCC on our own phis, across levels and starting passes, with -fchecking",
     .language = "gimple",
     .takes = TAKES_GENERATED,
     .weight = 3,
     .needs = "gcc",
     .build = build_gcc_recipe},
    {.name = "gcc",
     .summary = "GCC on C with gotos, with -fchecking",
     .language = "c",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = "gcc",
     .build = build_gcc_recipe},
    {.name = "clang",
     .summary = "clang on C with gotos",
     .language = "c",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = "clang gcc",
     .build = build_clang_recipe},
    {.name = "tcc",
     .summary = "the Tiny C Compiler on C with gotos",
     .language = "c",
     .takes = TAKES_GENERATED,
     .weight = 1,
     .needs = "tcc",
     .without = FEATURE_BIT(FEATURE_WIDE_INTS),
     .build = build_tcc_recipe},
    {.name = "mlir",
     .summary = "MLIR's passes over block arguments",
     .language = "mlir",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = "mlir-opt mlir-runner",
     .build = build_mlir_recipe},
    {.name = "go",
     .summary = "Go's compiler, with its SSA checks on",
     .language = "go",
     .takes = TAKES_GENERATED,
     .weight = 1,
     .needs = "go",
     .without = FEATURE_BIT(FEATURE_WIDE_INTS),
     .build = build_go_recipe},
    {0},
};

/* The targets that run what llc makes for WebAssembly. They differ only in their engines. */
#include "harness/targets/llvm.h"

static const char binaryen_passes[] = "-O[1|2|3|4|s|z] -O[2|3] --ssa --ssa-nomerge --coalesce-locals --simplify-locals "
                                      "--merge-locals --remove-unused-brs "
                                      "--merge-blocks --code-folding --code-pushing --precompute-propagate --rse "
                                      "--licm --optimize-instructions --local-cse --flatten";

/* An engine for WebAssembly, and how to make it use its optimising tier. */
typedef struct {
    StepRole role;
    const char *command;   /* up to the options */
    const char *tier;      /* optional words, without which it need not optimise */
    const char *flags;     /* a list to draw from; may be NULL */
    const char *arguments; /* with %s for the module */
    SupportFile script;
    uint32_t binaryen_percent;
} Engine;

static const Engine v8 = {STEP_RUN, "node --no-liftoff", .arguments = "run.cjs %s",
                          .script = {"run.cjs", runtime_wasm_script}, .binaryen_percent = 50};

static const Engine cranelift = {STEP_PRINT, "wasmer run --wasmer-dir . --disable-cache --compiler-threads 1",
                                 "--cranelift --enable-verifier", .arguments = "%s --invoke main 0 0",
                                 .binaryen_percent = 25};

/* With --useBBQJIT=0 it would never reach B3. */
static const Engine javascriptcore = {
    STEP_PRINT,
    "jsc --useConcurrentJIT=0",
    "--validateGraphAtEachPhase=1 --thresholdForBBQOptimizeAfterWarmUp=0 --thresholdForBBQOptimizeSoon=0 "
    "--thresholdForOMGOptimizeAfterWarmUp=0 --thresholdForOMGOptimizeSoon=0",
    "--airUseGreedyRegAlloc=0 --airRandomizeRegs=1 --useOMGInlining=0 --useB3TailDup=0 --maxB3TailDupBlockSize=[10|30] "
    "--wasmOMGOptimizationLevel=1",
    "run.js -- %s",
    {"run.js", runtime_wasm_shell_script},
    .binaryen_percent = 25};

static const Engine spidermonkey = {STEP_PRINT,
                                    "js102 --no-threads",
                                    "--wasm-compiler=optimizing",
                                    "--ion-[gvn|licm|range-analysis]=off --ion-[sink|instruction-reordering]=on "
                                    "--ion-regalloc=testbed --no-avx --disable-wasm-huge-memory",
                                    "run.js %s",
                                    {"run.js", runtime_wasm_shell_script},
                                    .binaryen_percent = 25};

static void add_engine_step(RecipeBuilder *builder, const Engine *engine, const char *module) {
    const char *mark = strstr(engine->arguments, "%s");
    if (engine->script.name)
        VECTOR_PUSH(builder->arena, builder->recipe->files, engine->script);
    builder_step(builder, engine->role, engine->command);
    builder_optional(builder, engine->tier);
    if (builder_chance(builder, 40))
        builder_flags(builder, engine->flags, choice_between(builder->choice, 1, 2));
    builder_words(builder, arena_printf(builder->arena, "%.*s%s%s", (int)(mark - engine->arguments), engine->arguments,
                                        module, mark + 2));
}

static bool build_wasm_recipe(RecipeBuilder *builder) {
    const Engine *engine = builder->target->data;
    /* The minimal feature set, so that older engines and binaryen read the module. */
    Platform platform = {.back_end = back_end_of_triple("wasm32"),
                         .triple = "wasm32-unknown-unknown",
                         .flags = "-mcpu=mvp",
                         .runs = true,
                         .is_judged = true};
    if (builder_chance(builder, 50))
        platform.processor = "-mattr=+simd128,+sign-ext,+nontrapping-fptoint";
    if (!builder_without(builder, FEATURE_BIT(FEATURE_HALF) | FEATURE_BIT(FEATURE_WIDE_INTS)) ||
        !add_program_steps(builder, &platform, 30, 90))
        return false;
    const char *runtime = add_runtime(builder, &platform, "wasm32", NULL, RUNTIME_WASM);
    builder_step(
        builder, STEP_LINK,
        arena_printf(builder->arena,
                     "wasm-ld --threads=1 --no-entry --export=main -z stack-size=8388608 case.o %s -o case.wasm",
                     runtime));
    bool binaryen = builder_chance(builder, engine->binaryen_percent) && builder_has_tool(builder, "wasm-opt");
    if (binaryen) {
        builder_step(builder, STEP_COMPILE,
                     "wasm-opt --enable-simd --enable-sign-ext --enable-nontrapping-float-to-int");
        builder_flags(builder, binaryen_passes, choice_between(builder->choice, 1, 4));
        builder_words(builder, "case.wasm -o optimised.wasm");
    }
    add_engine_step(builder, engine, binaryen ? "optimised.wasm" : "case.wasm");
    return true;
}

#define WASM_TARGET(name_, summary_, weight_, program, engine)                                                         \
    {                                                                                                                  \
        .name = (name_), .summary = (summary_), .language = "llvm", .takes = TAKES_GENERATED, .weight = (weight_),     \
        .needs = "opt llc wasm-ld " program, .build = build_wasm_recipe, .data = &(engine)                             \
    }

const Target wasm_targets[] = {
    WASM_TARGET("wasm", "the same for WebAssembly, through binaryen and V8's optimising tier", 2, "node", v8),
    WASM_TARGET("wasm-cranelift", "the same on Cranelift in Wasmer, with its verifier on", 1, "wasmer", cranelift),
    WASM_TARGET("wasm-jsc", "the same on JavaScriptCore's B3, with its validation on", 1, "jsc", javascriptcore),
    WASM_TARGET("wasm-spidermonkey", "the same on SpiderMonkey's Ion", 1, "js102", spidermonkey),
    {0},
};

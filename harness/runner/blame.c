/* Finding the pass behind a failure, by running variants of its recipe. */
#include "harness/runner/state.h"

#include "core/base/file.h"
#include "core/interpreter/interpreter.h"
#include "core/text/text.h"
#include "harness/catalog/back_ends.h"
#include "harness/oracle/signature.h"

enum { NO_LIMIT = 2000000000 };

typedef struct {
    Runner *runner;
    const Recipe *recipe;
    Span ir;
    Launch launch;
    Outcome *outcome;
    Arena arena;
    Evidence evidence; /* of the failure itself */
    bool interrupted;
} Inquest;

/* Whether a variant fails as the recipe did. */
typedef bool Trial(Inquest *inquest, const Recipe *variant);

static Outcome attempt(Inquest *inquest, const Recipe *variant) {
    Outcome outcome = runner_run(inquest->runner, variant, inquest->ir, inquest->launch);
    inquest->outcome->cpu_seconds += outcome.cpu_seconds;
    inquest->interrupted |= outcome.verdict == VERDICT_INTERRUPTED;
    return outcome;
}

static bool fails_alike(Inquest *inquest, const Recipe *variant) {
    Outcome outcome = attempt(inquest, variant);
    return outcome.verdict == VERDICT_FINDING && outcome.kind == inquest->outcome->kind;
}

static bool passes(Inquest *inquest, const Recipe *variant) {
    return attempt(inquest, variant).verdict == VERDICT_PASSED;
}

static Recipe *with_word(Inquest *inquest, const Recipe *recipe, uint32_t step, const char *word) {
    Recipe *variant = recipe_copy(&inquest->arena, recipe);
    step_add_word(&inquest->arena, &variant->steps.items[step], word);
    return variant;
}

static Recipe *with_limit(Inquest *inquest, const Recipe *recipe, uint32_t step, uint32_t limit) {
    Recipe *variant = with_word(inquest, recipe, step, arena_printf(&inquest->arena, "-opt-bisect-limit=%u", limit));
    if (step_runs(&variant->steps.items[step], "clang"))
        step_add_word(&inquest->arena, &variant->steps.items[step], "-mllvm");
    return variant;
}

/* Keeps the first `count` of the step's optional words. */
static Recipe *with_fewer_options(Inquest *inquest, const Recipe *recipe, uint32_t index, uint32_t count) {
    Recipe *variant = recipe_copy(&inquest->arena, recipe);
    Step *step = &variant->steps.items[index];
    for (uint32_t at = 1, seen = 0; at < step->words.count; at++)
        if (step_word_is_optional(step, step->words.items[at]) && seen++ >= count)
            step_remove_word(step, at--);
    return variant;
}

static Recipe *unoptimised(Inquest *inquest, const Recipe *recipe, uint32_t step) {
    return with_word(inquest, with_fewer_options(inquest, recipe, step, 0), step, "-O0");
}

/* The last pass that the step runs under a limit, and its number. */
static Span last_pass(Inquest *inquest, const Recipe *recipe, uint32_t step, uint32_t limit, uint32_t *number) {
    Recipe *variant = with_limit(inquest, recipe, step, limit);
    variant->steps.count = step + 1;
    attempt(inquest, variant);
    Span log = buffer_span(&inquest->runner->log);
    Span pass = log_last_bisected_pass(log, number);
    return arena_copy(&inquest->arena, pass);
}

/* The first pass after which the trial fails; empty if it fails with none, or if the step lists none. */
static Span bisect(Inquest *inquest, const Recipe *recipe, uint32_t step, Trial *fails) {
    uint32_t good = 0, bad;
    last_pass(inquest, recipe, step, NO_LIMIT, &bad);
    if (!bad || fails(inquest, with_limit(inquest, recipe, step, 0)))
        return SPAN("");
    while (bad - good > 1 && !inquest->interrupted) {
        uint32_t middle = good + (bad - good) / 2;
        *(fails(inquest, with_limit(inquest, recipe, step, middle)) ? &bad : &good) = middle;
    }
    return last_pass(inquest, recipe, step, bad, &good);
}

/* For a tool that takes each pass as a flag: the first with which the recipe fails; empty if it fails with none. */
static Span first_failing_option(Inquest *inquest, uint32_t index) {
    const Step *step = &inquest->recipe->steps.items[index];
    const char *last = "";
    for (uint32_t at = 1, count = 0; at < step->words.count; at++) {
        if (!step_word_is_optional(step, step->words.items[at]))
            continue;
        if (fails_alike(inquest, with_fewer_options(inquest, inquest->recipe, index, count++)))
            break;
        last = step->words.items[at];
    }
    last += strspn(last, "-");
    return (Span){last, strcspn(last, "=")};
}

static void blame_compile_failure(Inquest *inquest) {
    uint32_t step = inquest->outcome->step, number;
    Evidence *evidence = &inquest->evidence;
    bool by_flags = step_runs(evidence->step, "mlir-opt");
    if (by_flags &&
        attempt(inquest, with_fewer_options(inquest, inquest->recipe, step, 0)).verdict == VERDICT_REJECTED) {
        outcome_dismiss(inquest->outcome, VERDICT_REJECTED, "mlir-opt", SPAN("the case is invalid"));
        return;
    }
    if (by_flags)
        evidence->culprit = first_failing_option(inquest, step);
    else if (inquest->outcome->kind == FINDING_VERIFIER)
        evidence->culprit = bisect(inquest, inquest->recipe, step, fails_alike);
    else
        evidence->culprit = last_pass(inquest, inquest->recipe, step, NO_LIMIT, &number);
    oracle_judge(evidence, inquest->outcome);
}

/* Wrong results */

static void convict(Inquest *inquest, Span pass, const char *fallback) {
    const BackEnd *back_end = back_end_of_recipe(inquest->recipe);
    outcome_sign(inquest->outcome, FINDING_WRONG_RESULT, pass.length ? pass : span_of(fallback),
                 back_end ? back_end->family : NULL, "");
}

static bool find_step(const Recipe *recipe, const char *tool, uint32_t *index) {
    for (*index = 0; *index < recipe->steps.count; ++*index)
        if (recipe->steps.items[*index].role != STEP_SETUP && step_runs(&recipe->steps.items[*index], tool))
            return true;
    return false;
}

/* Output that is right if its attributes are true clears opt: the only other judge, llc -O0, makes no use of them. */
static RunResult interpret_output(Arena *arena, Module *module) {
    RunResult result = run_module(arena, module, (RunOptions){0});
    if (result.end != RUN_UNSUPPORTED)
        return result;
    RunResult trusting = run_module(arena, module, (RunOptions){.trust_promises = true});
    return trusting.end == RUN_RETURNED && trusting.status == 0 ? trusting : result;
}

/* Whether the first step, opt, spoils the case. Our interpreter judges its output where it can, since it sees poison at
 * the pass that makes it and not at the later one that acts on it. */
static bool opt_spoils(Inquest *inquest, const Recipe *variant) {
    Recipe *alone = recipe_copy(&inquest->arena, variant);
    alone->steps.count = 1;
    Buffer text = {0};
    Arena arena = {0};
    RunResult result = {.end = RUN_UNSUPPORTED};
    if (passes(inquest, alone) && runner_read_file(inquest->runner, VECTOR_LAST(alone->steps.items[0].words), &text)) {
        Module *module = text_read(&arena, buffer_span(&text), &(Diagnostic){0});
        result = module ? interpret_output(&arena, module) : result;
    }
    arena_free(&arena);
    buffer_free(&text);
    if (result.end == RUN_RETURNED || result.end == RUN_UNDEFINED)
        return result.end == RUN_UNDEFINED || result.status != 0;
    uint32_t llc;
    return fails_alike(inquest, find_step(variant, "llc", &llc) ? unoptimised(inquest, variant, llc) : variant);
}

/* Flags that turn off the optimiser of whatever runs the case. */
static const struct {
    const char *tool, *flag;
    bool under_test;
} plain_running[] = {
    {"qemu-", "-singlestep", false},
    {"qemu-", "-one-insn-per-tb", false},
    {"node", "--liftoff-only", true},
};

static bool blame_engine(Inquest *inquest) {
    const char *tool = file_base_name(inquest->evidence.step->words.items[0]);
    for (size_t index = 0; index < COUNT_OF(plain_running); index++) {
        if (!span_starts_with(span_of(tool), plain_running[index].tool) ||
            !passes(inquest, with_word(inquest, inquest->recipe, inquest->outcome->step, plain_running[index].flag)))
            continue;
        if (plain_running[index].under_test)
            convict(inquest, SPAN(""), tool);
        else
            outcome_dismiss(inquest->outcome, VERDICT_UNSUPPORTED, tool, SPAN("the emulator is at fault"));
        return true;
    }
    return false;
}

static bool blame_binaryen(Inquest *inquest) {
    uint32_t step;
    Recipe *variant = recipe_copy(&inquest->arena, inquest->recipe);
    if (!find_step(variant, "wasm-opt", &step) || !recipe_skip_step(variant, step) || !passes(inquest, variant))
        return false;
    convict(inquest,
            span_of(arena_printf(&inquest->arena, "wasm-opt %.*s", SPAN_ARGS(first_failing_option(inquest, step)))),
            "");
    return true;
}

static void blame_back_end(Inquest *inquest, uint32_t llc) {
    const Step *step = &inquest->recipe->steps.items[llc];
    if (fails_alike(inquest, unoptimised(inquest, inquest->recipe, llc)))
        convict(inquest, SPAN(""), "code generation");
    else
        convict(inquest, bisect(inquest, inquest->recipe, llc, fails_alike),
                step_has_word(step, "-global-isel") ? "global-isel" : "code generation");
}

/* GCC has no bisection, so its pass is the first whose absence cures the case. Late passes come first: switching off
 * an early one also hides the faults of those that it feeds. */
static const char *const gcc_passes[] = {"schedule-insns2",
                                         "peephole2",
                                         "cprop-registers",
                                         "crossjumping",
                                         "if-conversion",
                                         "gcse",
                                         "forward-propagate",
                                         "tree-ter",
                                         "tree-coalesce-vars",
                                         "ivopts",
                                         "tree-slp-vectorize",
                                         "tree-loop-vectorize",
                                         "tree-loop-if-convert",
                                         "tree-loop-distribute-patterns",
                                         "tree-scev-cprop",
                                         "tree-loop-im",
                                         "tree-sink",
                                         "tree-tail-merge",
                                         "tree-pre",
                                         "ssa-backprop",
                                         "ssa-phiopt",
                                         "tree-reassoc",
                                         "tree-dominator-opts",
                                         "tree-vrp",
                                         "thread-jumps",
                                         "tree-ch",
                                         "tree-dse",
                                         "tree-fre",
                                         "tree-sra",
                                         "tree-forwprop",
                                         "tree-ccp",
                                         "tree-copy-prop",
                                         "tree-dce",
                                         "tree-loop-optimize",
                                         "inline"};

static void blame_gcc(Inquest *inquest, uint32_t step) {
    bool optimiser = !fails_alike(inquest, unoptimised(inquest, inquest->recipe, step));
    for (size_t index = 0; optimiser && index < COUNT_OF(gcc_passes); index++) {
        if (passes(inquest, with_word(inquest, inquest->recipe, step,
                                      arena_printf(&inquest->arena, "-fno-%s", gcc_passes[index])))) {
            convict(inquest, SPAN(""), arena_printf(&inquest->arena, "gcc %s", gcc_passes[index]));
            return;
        }
    }
    convict(inquest, SPAN(""), "gcc");
}

static void blame_wrong_result(Inquest *inquest) {
    const Recipe *recipe = inquest->recipe;
    uint32_t step;
    if (blame_engine(inquest) || blame_binaryen(inquest))
        return;
    if (step_runs(&recipe->steps.items[0], "opt") && opt_spoils(inquest, recipe))
        convict(inquest, bisect(inquest, recipe, 0, opt_spoils), "opt");
    else if (find_step(recipe, "llc", &step))
        blame_back_end(inquest, step);
    else if (find_step(recipe, "clang", &step))
        convict(inquest, bisect(inquest, recipe, step, fails_alike), "clang");
    else if (find_step(recipe, "gcc", &step) && recipe->steps.items[step].role == STEP_COMPILE)
        blame_gcc(inquest, step);
    else if (find_step(recipe, "mlir-opt", &step))
        convict(inquest, first_failing_option(inquest, step), "mlir");
    else
        convict(inquest, SPAN(""), recipe->target);
}

void runner_blame(Runner *runner, const Recipe *recipe, Span ir, Launch launch, Outcome *outcome) {
    if (outcome->verdict != VERDICT_FINDING || !outcome->provisional)
        return;
    Inquest inquest = {.runner = runner,
                       .recipe = recipe,
                       .ir = ir,
                       .launch = launch == LAUNCH_GUIDED ? LAUNCH_SERVED : launch,
                       .outcome = outcome};
    Span log = arena_copy(&inquest.arena, outcome->log);
    inquest.evidence = (Evidence){
        .recipe = recipe, .step = &recipe->steps.items[outcome->step], .result = outcome->process, .log = log};
    if (outcome->kind == FINDING_WRONG_RESULT)
        blame_wrong_result(&inquest);
    else
        blame_compile_failure(&inquest);
    if (inquest.interrupted)
        outcome_dismiss(outcome, VERDICT_INTERRUPTED, "blame", SPAN("interrupted"));
    outcome->provisional = false;
    outcome->log = runner_show_log(runner, log);
    arena_free(&inquest.arena);
}

/* Verifiers that run after every pass, or within one, can take far longer than the passes do. */
static bool only_verifiers_are_slow(Runner *runner, const Recipe *recipe, Span ir, Outcome *outcome) {
    Inquest inquest = {.runner = runner, .ir = ir, .launch = LAUNCH_SERVED, .outcome = outcome};
    Span log = arena_copy(&inquest.arena, outcome->log);
    Recipe *variant = recipe_copy(&inquest.arena, recipe);
    bool innocent = step_drop_verifiers(&variant->steps.items[outcome->step]) && passes(&inquest, variant);
    outcome->log = runner_show_log(runner, log);
    arena_free(&inquest.arena);
    return innocent;
}

Outcome runner_confirm(Runner *runner, const Recipe *recipe, Span ir) {
    Outcome outcome = runner_run(runner, recipe, ir, LAUNCH_FRESH);
    if (outcome.verdict == VERDICT_FINDING && outcome.kind == FINDING_HANG &&
        outcome.process.end == PROCESS_OUT_OF_TIME && only_verifiers_are_slow(runner, recipe, ir, &outcome))
        outcome_dismiss(&outcome, VERDICT_UNSUPPORTED, recipe->target, SPAN("the verifiers take too long"));
    runner_blame(runner, recipe, ir, LAUNCH_SERVED, &outcome);
    return outcome;
}

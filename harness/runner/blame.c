/* Finding the pass behind a failure, by testing variants of its recipe. Each tool's row says how it is bisected. */
#include "core/base/file.h"
#include "harness/catalog/passes.h"
#include "harness/interestingness/by_interpreter.h"
#include "harness/interestingness/by_recipe.h"
#include "harness/oracle/counterexample.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/recipe/pipeline.h"
#include "harness/runner/state.h"

enum { NO_LIMIT = 2000000000 };

typedef struct {
    Arena arena;
    Runner *runner;
    const Recipe *recipe;
    Span ir;
    Launch launch;
    Outcome *outcome;        /* the failure, which gets its final signature */
    uint32_t limit;          /* the -opt-bisect-limit with which bisect_by_limit first saw it */
    Span log, backtrace;     /* copies of its own */
    RecipeTest alike;        /* whether a variant fails with the same kind */
    Interestingness spoiled; /* whether the variant's opt spoils the case */
} Blame;

static Blame blame_start(Runner *runner, const Recipe *recipe, Span ir, Launch launch, Outcome *outcome) {
    Blame blame = {.runner = runner,
                   .recipe = recipe,
                   .ir = ir,
                   .launch = launch_is_guided(launch) ? LAUNCH_SERVED : launch,
                   .outcome = outcome,
                   .alike = recipe_test(runner, (Failure){.kind = outcome->kind}),
                   .spoiled = interpreted_test(runner)};
    blame.log = arena_copy(&blame.arena, outcome->log);
    blame.backtrace = arena_copy(&blame.arena, runner->backtrace);
    return blame;
}

static bool was_interrupted(const Blame *blame) { return blame->alike.test.interrupted || blame->spoiled.interrupted; }

static void blame_finish(Blame *blame) {
    if (was_interrupted(blame))
        outcome_dismiss(blame->outcome, VERDICT_INTERRUPTED, "blame", SPAN("interrupted"));
    blame->outcome->cpu_seconds += blame->alike.test.cpu_seconds + blame->spoiled.cpu_seconds;
    blame->outcome->log = runner_show_log(blame->runner, blame->log);
    arena_free(&blame->arena);
}

static Attempt attempt_of(const Blame *blame, const Recipe *variant) {
    return (Attempt){variant, blame->ir, EFFORT_SCREEN, .launch = blame->launch};
}

static bool fails(const Blame *blame, Interestingness *test, const Recipe *variant) {
    return interestingness_check(test, attempt_of(blame, variant), NULL) == FAILURE_SAME;
}

static bool fails_alike(Blame *blame, const Recipe *variant) { return fails(blame, &blame->alike.test, variant); }

static Verdict verdict_of(Blame *blame, const Recipe *variant) {
    Outcome outcome;
    interestingness_check(&blame->alike.test, attempt_of(blame, variant), &outcome);
    return outcome.verdict;
}

static bool passes_with(Blame *blame, const Recipe *recipe, uint32_t step, const char *word) {
    return verdict_of(blame, recipe_with_word(&blame->arena, recipe, step, word)) == VERDICT_PASSED;
}

static const Tool *tool_at(const Blame *blame, uint32_t step) { return step_tool(&blame->recipe->steps.items[step]); }

static Recipe *with_limit(Blame *blame, uint32_t step, uint32_t limit) {
    Arena *arena = &blame->arena;
    Recipe *variant = recipe_with_word(arena, blame->recipe, step, arena_printf(arena, "-opt-bisect-limit=%u", limit));
    if (tool_at(blame, step)->llvm_option)
        step_add_word(arena, &variant->steps.items[step], tool_at(blame, step)->llvm_option);
    return variant;
}

/* The last pass that the step runs under a limit, and its number. */
static Span last_pass(Blame *blame, uint32_t step, uint32_t limit, uint32_t *number) {
    Recipe *variant = with_limit(blame, step, limit);
    variant->steps.count = step + 1;
    verdict_of(blame, variant);
    return arena_copy(&blame->arena, log_last_bisected_pass(buffer_span(&blame->runner->log), number));
}

/* Later passes often make a counterexample easier to hit, so a short search may have missed it in the variant that last
 * passed. If it has, the search is longer from now on. */
static bool was_missed(Blame *blame, const Recipe *passed) {
    if (blame->launch != LAUNCH_SERVED || !recipe_ends_with_comparison(passed))
        return false;
    blame->launch = LAUNCH_THOROUGH;
    bool is_wrong = fails_alike(blame, passed);
    blame->launch = is_wrong ? LAUNCH_THOROUGH : LAUNCH_SERVED;
    return is_wrong;
}

/* A variant in which the step runs only so many of its passes. */
typedef Recipe *Prefix(Blame *blame, uint32_t step, uint32_t length);

/* The length of the shortest prefix that fails, given that the empty one passes and that the one of length `bad` fails.
 */
static uint32_t shortest_failing(Blame *blame, Interestingness *test, Prefix *prefix, uint32_t step, uint32_t bad) {
    for (uint32_t good = 0; bad - good > 1 && !was_interrupted(blame);) {
        uint32_t middle = good + (bad - good) / 2;
        *(fails(blame, test, prefix(blame, step, middle)) ? &bad : &good) = middle;
        if (good && bad - good == 1 && was_missed(blame, prefix(blame, step, good))) {
            bad = good;
            good = 0;
        }
    }
    return bad;
}

/* Each of these gives the first pass with which the test fails; empty if it fails with none. */

static Span bisect_by_limit(Blame *blame, Interestingness *test, uint32_t step) {
    uint32_t count;
    last_pass(blame, step, NO_LIMIT, &count);
    if (!count || fails(blame, test, with_limit(blame, step, 0)))
        return SPAN("");
    return last_pass(blame, step, shortest_failing(blame, test, with_limit, step, count), &blame->limit);
}

static Span bisect_by_flags(Blame *blame, Interestingness *test, uint32_t index) {
    const Step *step = &blame->recipe->steps.items[index];
    const char *last = "";
    for (uint32_t at = 1, count = 0; at < step->words.count; at++) {
        if (!step_word_is_optional(step, step->words.items[at]))
            continue;
        if (fails(blame, test, recipe_with_fewer_options(&blame->arena, blame->recipe, index, count++)))
            break;
        last = step->words.items[at];
    }
    return span_before(span_of(last + strspn(last, "-")), "=");
}

static Span bisect_by_disabling(Blame *blame, Interestingness *test, uint32_t step) {
    if (fails(blame, test, recipe_unoptimised(&blame->arena, blame->recipe, step)))
        return SPAN("");
    for (Span rest = span_of(tool_at(blame, step)->passes), pass; span_next_field(&rest, ' ', &pass);)
        if (passes_with(blame, blame->recipe, step, arena_printf(&blame->arena, "-fno-%.*s", SPAN_ARGS(pass))))
            return pass;
    return SPAN("");
}

static Span bisect(Blame *blame, Interestingness *test, uint32_t step) {
    switch (tool_at(blame, step)->bisection) {
    case BISECT_LIMIT: return bisect_by_limit(blame, test, step);
    case BISECT_PASS_FLAGS: return bisect_by_flags(blame, test, step);
    case BISECT_DISABLING: return bisect_by_disabling(blame, test, step);
    case BISECT_NONE: break;
    }
    return SPAN("");
}

/* A crash needs no search, since it ends the list of passes that ran. */
static void blame_compile_failure(Blame *blame) {
    Outcome *outcome = blame->outcome;
    uint32_t step = outcome->step, number;
    const Tool *tool = tool_at(blame, step);
    if (tool->bisection == BISECT_PASS_FLAGS &&
        verdict_of(blame, recipe_with_fewer_options(&blame->arena, blame->recipe, step, 0)) == VERDICT_REJECTED) {
        outcome_dismiss(outcome, VERDICT_REJECTED, tool->name, SPAN("the case is invalid"));
        return;
    }
    Span culprit = outcome->kind == FINDING_VERIFIER ? bisect(blame, &blame->alike.test, step)
                                                     : last_pass(blame, step, NO_LIMIT, &number);
    oracle_judge(&(Evidence){blame->recipe, &blame->recipe->steps.items[step], outcome->process, blame->log, culprit,
                             blame->backtrace},
                 outcome);
}

static void sign_wrong_result(Blame *blame, Span pass, const char *otherwise) {
    const BackEnd *back_end = recipe_back_end(blame->recipe);
    outcome_sign(blame->outcome, FINDING_WRONG_RESULT, pass.length ? pass : span_of(otherwise),
                 back_end ? back_end->family : NULL, "");
}

static void blame_step(Blame *blame, Interestingness *test, uint32_t step) {
    const Tool *tool = tool_at(blame, step);
    Span pass = bisect(blame, test, step);
    if (pass.length && tool->pass_prefix)
        pass = arena_concat(&blame->arena, span_of(tool->pass_prefix), pass);
    sign_wrong_result(blame, pass, tool->blamed_as ? tool->blamed_as : tool->name);
}

/* True if the result is right once the emulator or engine that runs the case has its optimiser off. */
static bool blame_host(Blame *blame) {
    uint32_t step = blame->outcome->step;
    const Tool *tool = tool_at(blame, step);
    const char *program = file_base_name(blame->recipe->steps.items[step].words.items[0]);
    const Recipe *bare =
        tool->job == TOOL_ENGINE ? recipe_with_fewer_options(&blame->arena, blame->recipe, step, 0) : blame->recipe;
    for (Span rest = span_or_empty(tool->plain_options), option; span_next_field(&rest, ' ', &option);) {
        if (!passes_with(blame, bare, step, arena_string(&blame->arena, option)))
            continue;
        if (tool->job == TOOL_ENGINE)
            sign_wrong_result(blame, SPAN(""), program);
        else
            outcome_dismiss(blame->outcome, VERDICT_UNSUPPORTED, program, SPAN("the emulator is at fault"));
        return true;
    }
    return false;
}

/* True if the result is right without an optimiser that runs after LLVM, as wasm-opt does. */
static bool blame_late_optimiser(Blame *blame) {
    for (uint32_t step = 0; step < blame->recipe->steps.count; step++) {
        Recipe *variant = recipe_copy(&blame->arena, blame->recipe);
        if (!tool_at(blame, step)->reads_ir && recipe_skip_step(variant, step) &&
            verdict_of(blame, variant) == VERDICT_PASSED) {
            blame_step(blame, &blame->alike.test, step);
            return true;
        }
    }
    return false;
}

static void blame_code_generator(Blame *blame, uint32_t step) {
    bool global_isel = step_has_word(&blame->recipe->steps.items[step], "-global-isel");
    /* In a shader, nothing tells a fault of the back end at -O0 from one of the driver. */
    const char *whole = language_is_llvm(blame->recipe->language) ? "code generation" : blame->recipe->target;
    if (fails_alike(blame, recipe_unoptimised(&blame->arena, blame->recipe, step)))
        sign_wrong_result(blame, SPAN(""), whole);
    else
        sign_wrong_result(blame, bisect(blame, &blame->alike.test, step), global_isel ? "global-isel" : whole);
}

/* The first compiler under test that can be bisected, other than those which have been cleared by leaving them out. */
static bool find_compiler(const Blame *blame, uint32_t *step) {
    for (*step = 0; *step < blame->recipe->steps.count; ++*step) {
        const Tool *tool = tool_at(blame, *step);
        if (blame->recipe->steps.items[*step].role == STEP_COMPILE && tool->bisection && !tool->skippable)
            return true;
    }
    return false;
}

static void blame_wrong_result(Blame *blame) {
    uint32_t step;
    if (blame_host(blame) || blame_late_optimiser(blame))
        return;
    if (tool_at(blame, 0)->job == TOOL_OPTIMISER && fails(blame, &blame->spoiled, blame->recipe))
        blame_step(blame, &blame->spoiled, 0);
    else if (recipe_find_step(blame->recipe, TOOL_CODE_GENERATOR, &step))
        blame_code_generator(blame, step);
    else if (find_compiler(blame, &step))
        blame_step(blame, &blame->alike.test, step);
    else
        sign_wrong_result(blame, SPAN(""), blame->recipe->target);
}

static Spans listed_passes(Blame *blame, uint32_t step) {
    return pipeline_passes(&blame->arena, step_pipeline(&blame->recipe->steps.items[step]));
}

static Recipe *with_first_passes(Blame *blame, uint32_t step, uint32_t count) {
    return recipe_with_passes_until(&blame->arena, blame->recipe, step, listed_passes(blame, step).items[count - 1]);
}

/* Cuts the recipe's list of passes after the first with which it is wrong, and gives that pass. Unlike a limit, this
 * sees a pass that calls itself required, and knows a plugin's pass by the name that its user does. */
static Span bisect_by_list(Blame *blame) {
    Spans passes = listed_passes(blame, 0);
    uint32_t bad = shortest_failing(blame, &blame->alike.test, with_first_passes, 0, passes.count);
    if (bad < passes.count)
        blame->recipe = with_first_passes(blame, 0, bad);
    return bad ? passes.items[bad - 1] : SPAN("");
}

/* A loop pass brings along those that put its loops into shape. */
static bool runs_other_passes(Span pass) {
    const Pass *row = pass_find_by_name(span_before(pass, "<"));
    return !pass.length || pass_is_pipeline(pass) ||
           (row && (row->scope == PASS_LOOP || row->scope == PASS_LOOP_MEMORY_SSA));
}

/* The symptom is the one that shows straight after the guilty pass. Later passes may turn poison into anything. */
static void blame_counterexample(Blame *blame) {
    if (!fails_alike(blame, blame->recipe))
        blame->launch = LAUNCH_THOROUGH;
    if (fails_alike(blame, recipe_with_pipeline(&blame->arena, blame->recipe, 0, "verify"))) {
        counterexample_blame(blame->outcome, SPAN("opt"));
        return;
    }
    Span listed = bisect_by_list(blame);
    Span pass = runs_other_passes(listed) ? bisect_by_limit(blame, &blame->alike.test, 0) : SPAN("");
    const Recipe *first_wrong = pass.length ? with_limit(blame, 0, blame->limit) : blame->recipe;
    Outcome first;
    if (interestingness_check(&blame->alike.test, attempt_of(blame, first_wrong), &first) == FAILURE_SAME)
        memcpy(blame->outcome->signature, first.signature, sizeof first.signature);
    Span otherwise = listed.length && !pass_is_pipeline(listed) ? listed : SPAN("opt");
    counterexample_blame(blame->outcome, pass.length ? pass : otherwise);
}

void runner_blame(Runner *runner, const Recipe *recipe, Span ir, Launch launch, Outcome *outcome) {
    if (outcome->verdict != VERDICT_FINDING || !outcome->provisional)
        return;
    Blame blame = blame_start(runner, recipe, ir, launch, outcome);
    if (recipe->steps.items[outcome->step].role == STEP_COMPARE)
        blame_counterexample(&blame);
    else if (outcome->kind == FINDING_WRONG_RESULT)
        blame_wrong_result(&blame);
    else
        blame_compile_failure(&blame);
    outcome->provisional = false;
    blame_finish(&blame);
}

/* Verifiers that run after every pass, or within one, can take far longer than the passes do. */
static void excuse_slow_verifiers(Runner *runner, const Recipe *recipe, Span ir, Outcome *outcome) {
    Blame blame = blame_start(runner, recipe, ir, LAUNCH_SERVED, outcome);
    Recipe *variant = recipe_copy(&blame.arena, recipe);
    if (step_drop_verifiers(&variant->steps.items[outcome->step]) && verdict_of(&blame, variant) == VERDICT_PASSED)
        outcome_dismiss(outcome, VERDICT_UNSUPPORTED, recipe->target, SPAN("the verifiers take too long"));
    blame_finish(&blame);
}

Outcome runner_confirm(Runner *runner, const Recipe *recipe, Span ir) {
    Outcome outcome = runner_run(runner, recipe, ir, LAUNCH_FRESH);
    if (outcome.verdict == VERDICT_FINDING && outcome.kind == FINDING_HANG &&
        outcome.process.end == PROCESS_OUT_OF_TIME)
        excuse_slow_verifiers(runner, recipe, ir, &outcome);
    runner_blame(runner, recipe, ir, LAUNCH_SERVED, &outcome);
    return outcome;
}

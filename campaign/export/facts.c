#include "campaign/export/facts.h"

#include "campaign/reduce/phis.h"
#include "campaign/triage/record.h"
#include "core/base/file.h"
#include "harness/recipe/pipeline.h"

bool compilers_open(Arena *arena, Compilers *compilers, Diagnostic *diagnostic) {
    const Toolchain *tested = compilers->toolchain;
    Strings installed = toolchain_installed(arena);
    compilers->runner = runner_open(tested, (RunnerOptions){0}, diagnostic);
    for (uint32_t i = 0; compilers->runner && i < installed.count; i++) {
        Toolchain *toolchain = ARENA_NEW(arena, Toolchain);
        Baseline other = {tested, .toolchain = toolchain};
        /* Nobody has named this LLVM, so it must not become an approved one. */
        if (!baseline_toolchain_open(arena, installed.items[i], &(Toolchain){.overrides = tested->overrides}, toolchain,
                                     diagnostic))
            continue;
        toolchain->approvals = tested->approvals;
        if ((other.runner = runner_open(toolchain, (RunnerOptions){0}, diagnostic)))
            VECTOR_PUSH(arena, compilers->others, other);
    }
    return compilers->runner;
}

void compilers_close(Compilers *compilers) {
    while (compilers->others.count)
        runner_close(VECTOR_POP(compilers->others).runner);
    runner_close(compilers->runner);
}

/* A copy that names LLVM's tools plainly, so that another LLVM can supply them. */
static Finding with_plain_tools(Arena *arena, const Finding *finding, Recipe *recipe) {
    Finding copy = *finding;
    for (Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++)
        if (step_tool(step)->from_llvm)
            step->words.items[0] = step_tool(step)->name;
    copy.recipe = record_recipe_text(arena, recipe);
    return copy;
}

static void try_versions(Arena *arena, const Compilers *compilers, const Finding *finding, const Recipe *recipe,
                         ReportFacts *facts) {
    facts->replay = replay_finding(arena, compilers->runner, finding, (Limits){0});
    const char *own = runner_compiler_version(arena, compilers->runner, recipe, facts->replay.outcome.step);
    const char *program = recipe_find_tool(arena, recipe, compilers->toolchain, recipe->steps.items[0].words.items[0]);
    Recipe *plain = recipe_copy(arena, recipe);
    Finding portable = with_plain_tools(arena, finding, plain);
    for (uint32_t i = 0; i < compilers->others.count && baseline_bears_on(plain, plain->steps.count); i++) {
        const Baseline *other = &compilers->others.items[i];
        if (file_is_same(program, toolchain_find(arena, other->toolchain, plain->steps.items[0].words.items[0])))
            continue;
        const char *name = arena_printf(arena, "LLVM %s", other->toolchain->llvm_release);
        Recurrence end = baseline_can_run(other, plain, plain->steps.count, true, &(Judgement){0})
                             ? replay_finding(arena, other->runner, &portable, (Limits){0}).end
                             : FAILURE_UNTESTED;
        VECTOR_PUSH(arena, facts->versions[end], name);
        own = strcmp(own, name) == 0 ? arena_printf(arena, "another build of %s", name) : own;
    }
    VECTOR_PUSH(arena, facts->versions[facts->replay.end], own);
}

static void try_pipelines(Arena *arena, Interestingness *test, const Reduction *run, ReportFacts *facts) {
    static const char *const levels[] = {"O1", "O2", "O3", "Os"};
    facts->has_tried_pipelines = step_pipeline(run->recipe->steps.items) && recipe_has_unusual_options(run->recipe);
    for (size_t i = 0; facts->has_tried_pipelines && i < COUNT_OF(levels); i++) {
        const char *pipeline = arena_printf(arena, "default<%s>", levels[i]);
        Attempt attempt = {recipe_with_default_pipeline(arena, run->recipe, pipeline), run->text,
                           .effort = EFFORT_CONFIRM};
        if (interestingness_check(test, attempt, NULL) == FAILURE_SAME)
            VECTOR_PUSH(arena, facts->pipelines, pipeline);
    }
}

/* Runs the recipe as far as the step that makes an object file of the case, which then writes text under that name. */
static Span assembly_of(Arena *arena, Runner *runner, const Reduction *run) {
    Recipe *recipe = recipe_copy(arena, run->recipe);
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        Step *step = &recipe->steps.items[index];
        for (uint32_t at = 1; step_is_under_test(step) && at < step->words.count; at++) {
            if (!span_is_listed(span_of(step->words.items[at]), " -filetype=obj -c "))
                continue;
            Span text;
            step->words.items[at] = step_has_word(step, "-c") ? "-S" : "-filetype=asm";
            recipe->steps.count = index + 1;
            bool is_made = runner_run(runner, recipe, run->text, LAUNCH_FRESH).verdict == VERDICT_PASSED &&
                           runner_read_file(runner, arena, "case.o", &text);
            return is_made ? text : SPAN("");
        }
    }
    return SPAN("");
}

ReportFacts facts_gather(Arena *arena, const Compilers *compilers, const Finding *finding, const Reduction *run) {
    ReportFacts facts = {
        .replay.end = FAILURE_UNTESTED, .phi_need = finding->phi_need, .log = finding_log(arena, finding)};
    if (compilers->runner && finding->kind != FINDING_SLOW)
        try_versions(arena, compilers, finding, run->recipe, &facts);
    if (facts.replay.end != FAILURE_SAME)
        return facts;
    Interestingness *test = record_test(arena, compilers->runner, run->recipe, record_failure(finding));
    if (recipe_ends_with_comparison(run->recipe))
        facts.log = facts.replay.outcome.log;
    if (!facts.phi_need)
        facts.phi_need = phis_needed(test, (Attempt){run->recipe, run->text, .effort = EFFORT_CONFIRM});
    try_pipelines(arena, test, run, &facts);
    if (finding->kind == FINDING_WRONG_RESULT && recipe_needs_answer(run->recipe))
        facts.assembly = assembly_of(arena, compilers->runner, run);
    return facts;
}

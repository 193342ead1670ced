#include "cli/compare/opt.h"

#include "cli/common/input.h"
#include "cli/compare/faults.h"
#include "harness/recipe/pipeline.h"
#include "harness/runner/state.h"
#include "harness/targets/aim.h"

typedef struct {
    Arena *arena;
    const char *path;
    Toolchain toolchain;
    Runner *runner;
    Recipe recipe; /* it names no passes */
} Opt;

static bool build_recipe(Opt *opt, const TargetOptions *settings) {
    Diagnostic diagnostic;
    Aim aim;
    if (!aim_parse(opt->arena, settings->passes, settings->plugins, settings->opt_flags, &aim, &diagnostic)) {
        command_report(NULL, &diagnostic);
        return false;
    }
    opt->recipe = *aim_recipe(opt->arena, &aim);
    return true;
}

static Outcome run_passes(Opt *opt, const char *passes, Span text) {
    Recipe *recipe = recipe_copy(opt->arena, &opt->recipe);
    step_add_word(opt->arena, recipe->steps.items, arena_printf(opt->arena, "-passes=%s", passes));
    return runner_run(opt->runner, recipe, text, LAUNCH_FRESH);
}

/* Reads what the last run wrote, or reports how it failed. */
static Module *read_output(Opt *opt, const Outcome *outcome) {
    if (outcome->verdict != VERDICT_PASSED) {
        if (outcome->verdict == VERDICT_FINDING)
            command_fail("%s: opt failed, so there is nothing to compare: %s", opt->path, outcome->signature);
        else if (outcome->log.length)
            command_fail("%s: opt refused the file or its options:", opt->path);
        else
            command_fail("%s: opt did not run: %s", opt->path, outcome->signature);
        command_show_log(outcome->log);
        return NULL;
    }
    Span text;
    if (!runner_read_file(opt->runner, opt->arena, COMPARED_FILE, &text) || !text.length) {
        command_fail("%s: opt wrote no module", opt->path);
        return NULL;
    }
    Diagnostic diagnostic;
    Module *module = text_read(opt->arena, text, &diagnostic);
    if (!module)
        command_report("opt's output", &diagnostic);
    return module ? input_upgraded("opt's output", module) : NULL;
}

/* The file is changed no more than it takes for opt to read it. */
static bool optimise(Opt *opt, const char *passes, Span text, OptResult *result) {
    static const char no_passes[] = "no-op-module";
    Outcome outcome = run_passes(opt, no_passes, text);
    if (outcome.verdict != VERDICT_PASSED) {
        text = input_modernised(opt->arena, opt->path, text, &opt->toolchain, opt->recipe.steps.items);
        outcome = run_passes(opt, no_passes, text);
    }
    Module *refused = outcome.verdict != VERDICT_PASSED ? text_read(opt->arena, text, &(Diagnostic){0}) : NULL;
    if (refused) {
        freeze_users_of_undeclared(refused);
        text = without_faulty_functions(refused);
        outcome = run_passes(opt, no_passes, text);
    }
    result->before = read_output(opt, &outcome);
    if (!result->before)
        return false;
    outcome = run_passes(opt, passes, text);
    result->after = read_output(opt, &outcome);
    return result->after != NULL;
}

bool opt_run(const TargetOptions *settings, const char *path, Module *module, OptResult *result) {
    Opt opt = {.arena = module->arena, .path = strcmp(path, "-") == 0 ? "standard input" : path};
    Diagnostic diagnostic;
    *result = (OptResult){0};
    if (!target_options_toolchain(opt.arena, settings, NULL, &opt.toolchain) || !build_recipe(&opt, settings))
        return false;
    if (!toolchain_find(opt.arena, &opt.toolchain, "opt")) {
        command_fail("--passes needs opt, and none was found; name an LLVM with --llvm");
        return false;
    }
    RunnerOptions runs = {.limits = target_options_limits(settings)};
    opt.runner = runner_open(&opt.toolchain, runs, &diagnostic);
    if (!opt.runner) {
        command_report(NULL, &diagnostic);
        return false;
    }
    bool done = optimise(&opt, pipeline_completed(opt.arena, &opt.toolchain, settings->passes), module->source, result);
    runner_close(opt.runner);
    return done;
}

#include "cli/compare/opt.h"

#include "cli/common/input.h"
#include "cli/compare/faults.h"
#include "core/base/escape.h"
#include "core/text/backport.h"
#include "core/text/upgrade.h"
#include "harness/recipe/pipeline.h"
#include "harness/runner/state.h"
#include "harness/targets/aim.h"

#include <stdio.h>

#define OUTPUT_FILE "optimised.ll"

enum { MOST_LOG_LINES = 12 };

typedef struct {
    Arena *arena;
    const char *path;
    Toolchain toolchain;
    Runner *runner;
    Recipe recipe; /* it names no passes */
} Opt;

static bool build_recipe(Opt *opt, const TargetOptions *settings) {
    static const char *const files[] = {"{}", "-S", "-o", OUTPUT_FILE};
    Arena *arena = opt->arena;
    Diagnostic diagnostic;
    Aim aim;
    if (!aim_parse(arena, settings->passes, settings->plugins, settings->opt_flags, &aim, &diagnostic))
        return !command_report(NULL, &diagnostic);
    Step step = {.role = STEP_COMPILE};
    VECTOR_PUSH(arena, step.words, "opt");
    for (uint32_t i = 0; i < aim.words.count; i++)
        VECTOR_PUSH(arena, step.words, aim.words.items[i]);
    if (aim.triple)
        VECTOR_PUSH(arena, step.words, arena_printf(arena, "-mtriple=%s", aim.triple));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        VECTOR_PUSH(arena, step.words, files[i]);
    opt->recipe = (Recipe){.target = "opt", .language = "llvm"};
    VECTOR_PUSH(arena, opt->recipe.steps, step);
    return true;
}

static Outcome run_passes(Opt *opt, const char *passes, Span text) {
    Recipe *recipe = recipe_copy(opt->arena, &opt->recipe);
    step_add_word(opt->arena, recipe->steps.items, arena_printf(opt->arena, "-passes=%s", passes));
    return runner_run(opt->runner, recipe, text, LAUNCH_FRESH);
}

static void show_log(Span log) {
    Buffer shown = {0};
    Span line;
    for (uint32_t count = 0; count < MOST_LOG_LINES && span_next_field(&log, '\n', &line); count++) {
        buffer_puts(&shown, "  ");
        escape_line(&shown, line);
        buffer_putc(&shown, '\n');
    }
    fputs(buffer_string(&shown), stderr);
    buffer_free(&shown);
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
        show_log(outcome->log);
        return NULL;
    }
    Span text;
    if (!runner_read_file(opt->runner, opt->arena, OUTPUT_FILE, &text) || !text.length) {
        command_fail("%s: opt wrote no module", opt->path);
        return NULL;
    }
    Diagnostic diagnostic;
    Module *module = text_read(opt->arena, text, &diagnostic);
    if (!module)
        command_report("opt's output", &diagnostic);
    return module ? input_upgraded("opt's output", module) : NULL;
}

/* The text in the syntax that this LLVM is likeliest to read. */
static Span modernised(Opt *opt, Span text) {
    Buffer out = {0};
    Strings losses = {0};
    text_upgrade(opt->arena, text, &out, &losses);
    text = buffer_take(opt->arena, &out);
    if (opt->toolchain.llvm_version <= LLVM_OF_BACKPORT)
        text = text_backport(opt->arena, text, &losses);
    if (opt->toolchain.llvm_version == LLVM_LAST_WITH_TYPED_POINTERS)
        step_add_word(opt->arena, opt->recipe.steps.items, OPAQUE_POINTERS_OPTION);
    for (uint32_t i = 0; i < losses.count; i++)
        command_note("%s: %s", opt->path, losses.items[i]);
    return text;
}

/* The file is changed no more than it takes for opt to read it. */
static bool optimise(Opt *opt, const char *passes, Span text, OptResult *result) {
    static const char no_passes[] = "no-op-module";
    Outcome outcome = run_passes(opt, no_passes, text);
    if (outcome.verdict != VERDICT_PASSED) {
        text = modernised(opt, text);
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
    if (!toolchain_find(opt.arena, &opt.toolchain, "opt"))
        return !command_fail("--passes needs opt, and none was found; name an LLVM with --llvm");
    RunnerOptions runs = {.limits = target_options_limits(settings)};
    opt.runner = runner_open(&opt.toolchain, runs, &diagnostic);
    if (!opt.runner)
        return !command_report(NULL, &diagnostic);
    bool done = optimise(&opt, pipeline_completed(opt.arena, &opt.toolchain, settings->passes), module->source, result);
    runner_close(opt.runner);
    return done;
}

#include "harness/targets/recipe_builder.h"

#include "core/emit/emit.h"
#include "harness/catalog/back_ends.h"
#include "harness/repro/script.h"

void target_keep_to_language(Target *target) {
    Diagnostic ignored;
    const Language *language = language_named(target->language, &ignored);
    if (language && language->types)
        subset_keep_types(&target->subset, language->types, &ignored);
}

static const Target *with_language_subset(Arena *arena, const Target *row) {
    Target *target = ARENA_NEW(arena, Target);
    *target = *row;
    target_keep_to_language(target);
    return target;
}

void targets_built_in(Arena *arena, Targets *targets) {
    static const Target *const families[] = {llvm_targets,     executable_targets, wasm_targets,
                                             language_targets, jvm_targets,        spirv_targets};
    for (size_t index = 0; index < COUNT_OF(families); index++)
        for (const Target *target = families[index]; target->name; target++)
            VECTOR_PUSH(arena, *targets, with_language_subset(arena, target));
    targets_add_emulated(arena, targets);
}

const Target *targets_find(Targets targets, const char *name) {
    for (uint32_t index = targets.count; index--;)
        if (strcmp(targets.items[index]->name, name) == 0)
            return targets.items[index];
    return NULL;
}

const Target *target_in_subset(Arena *arena, const Target *target, Subset subset, Diagnostic *diagnostic) {
    Target *copy = ARENA_NEW(arena, Target);
    *copy = *target;
    copy->subset = subset_intersection(target->subset, subset);
    return gen_options_check(&(GenOptions){.subset = copy->subset}, diagnostic) ? copy : NULL;
}

static bool lacks(const char *program, const Toolchain *toolchain, Diagnostic *diagnostic) {
    const char *package = tool_find(program)->package;
    if (!package || strchr(program, '/'))
        return diagnostic_fail(diagnostic, "needs the program %s", program);
    if (tool_find(program)->from_conda)
        return diagnostic_fail(diagnostic, "needs %s, from conda-forge's package %s", program, package);
    const char *mark = strchr(package, '@');
    if (!mark)
        return diagnostic_fail(diagnostic, "needs %s, from the package %s", program, package);
    return diagnostic_fail(diagnostic, "needs %s, from the package %.*s%u%s", program, (int)(mark - package), package,
                           toolchain->llvm_version ? toolchain->llvm_version : LLVM_NEWEST_TESTED, mark + 1);
}

static Recipe *plain_recipe(Arena *arena, const Target *target, const Toolchain *toolchain) {
    Choice choice = choice_from_seed(0);
    return target_build_recipe(arena, target, toolchain, &choice, (RecipeOptions){.plain = true});
}

static const char *why_no_recipe(Arena *arena, const Target *target, const Toolchain *toolchain) {
    Choice choice = choice_from_seed(0);
    const char *objection = NULL;
    target_build_recipe(arena, target, toolchain, &choice, (RecipeOptions){.plain = true, .objection = &objection});
    return objection;
}

static bool has_tools(Arena *arena, const Target *target, const Toolchain *toolchain, Diagnostic *diagnostic) {
    const Recipe *recipe = plain_recipe(arena, target, toolchain);
    for (Span rest = span_or_empty(target->needs), name; span_next_field(&rest, ' ', &name);) {
        const char *program = arena_string(arena, name);
        bool found = recipe ? recipe_find_tool(arena, recipe, toolchain, program) != NULL
                            : tool_paths_get(target->tools, program) || toolchain_find(arena, toolchain, program);
        if (!found)
            return lacks(program, toolchain, diagnostic);
    }
    if (!recipe && target->usual_emulator && !toolchain_find(arena, toolchain, target->usual_emulator))
        return lacks(target->usual_emulator, toolchain, diagnostic);
    if (!recipe && target->takes & TAKES_BATCHES)
        return diagnostic_fail(diagnostic, "cannot be used: %s", why_no_recipe(arena, target, toolchain));
    if (!recipe)
        return diagnostic_fail(diagnostic, "needs a newer LLVM, or one with more back ends");
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        const Step *step = &recipe->steps.items[index];
        if (!step_runs_output(step) && !recipe_find_tool(arena, recipe, toolchain, step->words.items[0]))
            return lacks(step->words.items[0], toolchain, diagnostic);
    }
    return true;
}

bool target_ready(const Target *target, const Toolchain *toolchain, Diagnostic *diagnostic) {
    Arena arena = {0};
    bool ready = language_named(target->language, diagnostic) && has_tools(&arena, target, toolchain, diagnostic);
    arena_free(&arena);
    return ready;
}

/* No phi, so that a compiler with a bug in the simplest of them is still tested, and gets its finding. */
#define TRIVIAL_PROGRAM(status) SPAN("define i32 @main() {\nentry:\n  ret i32 " status "\n}\n")

static bool report_misconfigured(const Recipe *recipe, const char *what, Span log, Diagnostic *diagnostic) {
    Buffer command = {0}, file = {0};
    buffer_printf(&file, "case%s", recipe_extension(recipe));
    script_command(recipe, buffer_string(&file), &command);
    log = span_trim(span_slice(log, 0, log.length < 400 ? log.length : 400));
    diagnostic_fail(diagnostic, "is misconfigured: %s\n  %s%s%.*s", what, buffer_string(&command),
                    log.length ? "\n  " : "", SPAN_ARGS(log));
    buffer_free(&command);
    buffer_free(&file);
    return false;
}

static bool passes_trivial_program(Arena *arena, const Recipe *recipe, Runner *runner, Diagnostic *diagnostic) {
    Outcome outcome = runner_run(runner, recipe, TRIVIAL_PROGRAM("0"), LAUNCH_FRESH);
    return outcome.verdict == VERDICT_PASSED ||
           report_misconfigured(recipe, arena_printf(arena, "it fails on a trivial program (%s)", outcome.signature),
                                outcome.log, diagnostic);
}

static bool sees_wrong_result(Arena *arena, const Recipe *recipe, Runner *runner, Diagnostic *diagnostic) {
    Outcome outcome = runner_run(runner, recipe, TRIVIAL_PROGRAM("42"), LAUNCH_FRESH);
    if (outcome.verdict == VERDICT_FINDING && outcome.kind == FINDING_WRONG_RESULT)
        return true;
    const char *cause = outcome.verdict == VERDICT_PASSED
                            ? "its run command hides the program's exit status"
                            : arena_printf(arena, "a wrong result passes for '%s'", outcome.signature);
    return report_misconfigured(
        recipe, arena_printf(arena, "%s; make the run command exit with 42 when the program's main returns 42", cause),
        outcome.log, diagnostic);
}

bool target_self_test(const Target *target, const Toolchain *toolchain, Runner *runner, Diagnostic *diagnostic) {
    Arena arena = {0};
    const Recipe *recipe = plain_recipe(&arena, target, toolchain);
    bool works = recipe ? passes_trivial_program(&arena, recipe, runner, diagnostic)
                        : diagnostic_fail(diagnostic, "is not ready");
    if (recipe && works && (target->from_user || recipe->tools.count) && recipe_needs_answer(recipe))
        works = sees_wrong_result(&arena, recipe, runner, diagnostic);
    arena_free(&arena);
    return works;
}

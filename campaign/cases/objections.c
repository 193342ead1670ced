#include "campaign/cases/objections.h"

#include "campaign/cases/features.h"
#include "campaign/cases/seeds.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/text/text.h"

static const char *why_invalid(Worker *worker, Span text) {
    Fault fault = {0};
    Module *module = text_read(&worker->arena, text, &fault.diagnostic);
    if (module && verify_module(module, &fault))
        return arena_printf(&worker->arena, "llvm-as of LLVM %s rejects it", worker->options->toolchain->llvm_release);
    return arena_printf(&worker->arena, "it is not valid IR (%s)", fault.diagnostic.message);
}

static const char *why_unanswered(Arena *arena, Span text) {
    Fault fault = {0};
    Module *module = text_read(arena, text, &fault.diagnostic);
    RunResult result = module && verify_module(module, &fault)
                           ? run_module(arena, module, (RunOptions){0})
                           : (RunResult){.end = RUN_UNSUPPORTED, .reason = fault.diagnostic};
    return arena_printf(
        arena, "the target runs its cases, and 'phistress run --every-target' does not take this one to status 0 (%s)",
        result.end == RUN_RETURNED ? "main returns another" : result.reason.message);
}

/* NULL if the target can take a seed that is of the grade it needs. */
static const char *objection_of(Worker *worker, const Target *target, Span text) {
    Arena *arena = &worker->arena;
    Buffer words = {0};
    features_write(features_in(text, features_forbidden(worker->options, target)), &words);
    if (words.length)
        return arena_printf(arena, "it has %s, which 'without' rules out", buffer_take(arena, &words).data);
    Diagnostic cause;
    if (!subset_admits_text(&target->subset, text, &cause))
        return arena_string(arena, span_of(cause.message));
    const char *objection = NULL;
    RecipeOptions options = {
        .input = text, .from_user = true, .triple = worker->options->gen.triple, .objection = &objection};
    const Recipe *recipe = target_build_recipe(arena, target, worker->options->toolchain, &worker->choice, options);
    if (!recipe)
        return objection;
    bool translates = recipe_translate(recipe, text, &words, &cause);
    buffer_free(&words);
    return translates ? NULL : arena_printf(arena, "it cannot be written as %s (%s)", recipe->language, cause.message);
}

const char *seed_objections(Worker *worker, Span text, Grade grade) {
    Targets targets = worker->options->targets;
    const char *all = NULL;
    for (uint32_t i = 0; i < targets.count; i++) {
        const Target *target = targets.items[i];
        if (grade < grade_needed(target))
            continue;
        const char *objection = objection_of(worker, target, text);
        if (!objection)
            return NULL;
        if (!all || !strstr(all, objection))
            all = arena_printf(&worker->arena, "%s%sfor %s, %s", all ? all : "", all ? "; " : "", target->name,
                               objection);
    }
    return all ? all : grade < GRADE_VALID ? why_invalid(worker, text) : why_unanswered(&worker->arena, text);
}

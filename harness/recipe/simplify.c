/* The moves that make a recipe simpler. Their candidates are numbered in one sequence: each move makes the one at
 * `index` if that is among its own, and otherwise lowers `index` by their number for the next move. */
#include "harness/recipe/pipeline.h"

static const char passes_prefix[] = "-passes=", module_prefix[] = "module(", function_prefix[] = "function(";

static bool chosen(uint32_t *index) { return (*index)-- == 0; }

static void drop_unread_files(Recipe *recipe) {
    uint32_t kept = 0;
    for (uint32_t file = 0; file < recipe->files.count; file++) {
        bool read = false;
        for (uint32_t step = 0; step < recipe->steps.count; step++)
            read |= step_has_word(&recipe->steps.items[step], recipe->files.items[file].name);
        if (read)
            recipe->files.items[kept++] = recipe->files.items[file];
    }
    recipe->files.count = kept;
}

/* A fault in compiling needs no linking and running. */
static bool stop_early(Recipe *recipe, uint32_t *index) {
    for (uint32_t count = 1; count < recipe->steps.count; count++) {
        StepRole role = recipe->steps.items[count - 1].role;
        if ((role == STEP_COMPILE || role == STEP_REREAD) && chosen(index)) {
            recipe->steps.count = count;
            drop_unread_files(recipe);
            return true;
        }
    }
    return false;
}

static bool skip_a_step(Arena *arena, Recipe *recipe, uint32_t *index) {
    for (uint32_t step = 0; step < recipe->steps.count; step++)
        if (recipe_skip_step(recipe_copy(arena, recipe), step) && chosen(index))
            return recipe_skip_step(recipe, step);
    return false;
}

/* Most of what opt gets wrong it gets wrong for any machine. The processor and its flags go with the triple. */
static bool drop_platform(Recipe *recipe, uint32_t *index) {
    static const char options[] = " -mtriple -mcpu -mattr -target-abi -float-abi ";
    bool is_opt_alone = recipe->steps.count == 1u + recipe_ends_with_comparison(recipe) &&
                        step_tool(recipe->steps.items)->job == TOOL_OPTIMISER;
    if (!recipe->triple || !is_opt_alone || pipeline_needs_triple(step_pipeline(recipe->steps.items)) || !chosen(index))
        return false;
    Step *step = &recipe->steps.items[0];
    for (uint32_t at = step->words.count; --at;)
        if (span_is_listed(span_before(span_of(step->words.items[at]), "="), options))
            step_remove_word(step, at);
    recipe->triple = NULL;
    return true;
}

/* Splits at the commas outside brackets. Passes that must stay together are drawn inside function(...). */
static Spans split_passes(Arena *arena, Span list) {
    Spans passes = {0};
    size_t start = 0;
    for (size_t at = 0, depth = 0; at <= list.length; at++) {
        if (at == list.length || (list.data[at] == ',' && depth == 0)) {
            VECTOR_PUSH(arena, passes, span_slice(list, start, at));
            start = at + 1;
        } else {
            depth += list.data[at] == '(';
            depth -= list.data[at] == ')' && depth;
        }
    }
    return passes;
}

static const char *without_pass(Arena *arena, Spans passes, uint32_t dropped, bool in_module) {
    const char *list = "";
    for (uint32_t index = 0; index < passes.count; index++)
        if (index != dropped)
            list = arena_printf(arena, "%s%s%.*s", list, *list ? "," : "", SPAN_ARGS(passes.items[index]));
    in_module &= passes.count > 2;
    return arena_printf(arena, "%s%s%s%s", passes_prefix, in_module ? module_prefix : "", list, in_module ? ")" : "");
}

static const char *without_parameters(Arena *arena, const char *word) {
    const char *open = strrchr(word, '<'), *close = open ? strchr(open, '>') : NULL;
    bool needed = !close || span_starts_with(span_of(open), "<O") || span_starts_with(span_of(open), "<no-verify") ||
                  span_starts_with(span_of(open), "<scalar");
    return needed ? NULL : arena_printf(arena, "%.*s%s", (int)(open - word), word, close + 1);
}

static const char *shorter_list(Arena *arena, const char *word, uint32_t *index) {
    Span list = span_of(word + strlen(passes_prefix));
    bool in_module =
        span_starts_with(list, module_prefix) && split_passes(arena, list).count == 1 && span_ends_with(list, ")");
    Spans passes = split_passes(arena, in_module ? span_slice(list, strlen(module_prefix), list.length - 1) : list);
    for (uint32_t pass = 0; passes.count > 1 && pass < passes.count; pass++) {
        const char *shorter = without_pass(arena, passes, pass, in_module);
        if (!pipeline_lacks_summary(shorter) && chosen(index))
            return shorter;
    }
    /* opt supplies the outermost adaptor itself. One around several passes stays, since it keeps them together. */
    Span inside = passes.count == 1 && span_starts_with(list, function_prefix)
                      ? span_slice(list, strlen(function_prefix), list.length - 1)
                      : SPAN("");
    if (inside.length && split_passes(arena, inside).count == 1 && chosen(index))
        return arena_printf(arena, "%s%.*s", passes_prefix, SPAN_ARGS(inside));
    const char *plain = without_parameters(arena, word);
    return plain && !pipeline_lacks_summary(plain) && chosen(index) ? plain : NULL;
}

static bool shorten_passes(Arena *arena, Step *step, uint32_t *index) {
    for (uint32_t at = 1; at < step->words.count && step_is_under_test(step); at++) {
        const char *word = step->words.items[at];
        const char *shorter = span_starts_with(span_of(word), passes_prefix) ? shorter_list(arena, word, index) : NULL;
        if (!shorter)
            continue;
        if (step_word_is_optional(step, word))
            VECTOR_PUSH(arena, step->optional, shorter);
        step->words.items[at] = shorter;
        return true;
    }
    return false;
}

static bool drop_a_flag(Step *step, uint32_t *index) {
    for (uint32_t at = 1; at < step->words.count; at++) {
        const char *word = step->words.items[at];
        if (step_word_is_optional(step, word) && !span_starts_with(span_of(word), passes_prefix) && chosen(index)) {
            step_remove_word(step, at);
            step_drop_idle_guards(step);
            return true;
        }
    }
    return false;
}

Recipe *recipe_simpler(Arena *arena, const Recipe *recipe, uint32_t index) {
    Recipe *simpler = recipe_copy(arena, recipe);
    if (stop_early(simpler, &index) || skip_a_step(arena, simpler, &index) || drop_platform(simpler, &index))
        return simpler;
    for (uint32_t step = 0; step < simpler->steps.count; step++)
        if (shorten_passes(arena, &simpler->steps.items[step], &index) ||
            drop_a_flag(&simpler->steps.items[step], &index))
            return simpler;
    return NULL;
}

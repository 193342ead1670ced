/* Variants of a recipe, for blame and the reducer to test. */
#include "harness/recipe/recipe.h"

#include "harness/recipe/pipeline.h"

bool recipe_skip_step(Recipe *recipe, uint32_t index) {
    Step *step = &recipe->steps.items[index];
    /* Only the built-in targets name a triple, or have support files. A user's step may be what makes the case fit for
     * the next, as a shader's first step is. */
    bool is_needless = recipe->triple || (recipe->files.count && step->role == STEP_COMPILE);
    if (!step_tool(step)->skippable || !is_needless || index + 1 == recipe->steps.count || step->words.count < 4)
        return false;
    const char **tail = step->words.items + step->words.count - 3;
    Step *next = step + 1;
    if (next->role == STEP_COMPARE || strcmp(tail[1], "-o") != 0 || !step_has_word(next, tail[2]))
        return false;
    for (uint32_t word = 0; word < next->words.count; word++)
        if (strcmp(next->words.items[word], tail[2]) == 0)
            next->words.items[word] = tail[0];
    if (next->role == STEP_REREAD)
        next->role = STEP_COMPILE;
    recipe->steps.count--;
    memmove(step, next, (recipe->steps.count - index) * sizeof *step);
    return true;
}

bool step_drop_verifiers(Step *step) {
    uint32_t before = step->words.count;
    for (uint32_t at = 1; at < step->words.count; at++)
        if (step_word_is_optional(step, step->words.items[at]) && word_is_verifier(step->words.items[at]))
            step_remove_word(step, at--);
    return step->words.count < before;
}

Recipe *recipe_without_verifiers(Arena *arena, const Recipe *recipe) {
    Recipe *copy = recipe_copy(arena, recipe);
    for (uint32_t index = 0; index < copy->steps.count; index++)
        step_drop_verifiers(&copy->steps.items[index]);
    return copy;
}

/* A guard is a word that keeps an option from causing false alarms. It must stay for as long as the option does. */
static const struct {
    const char *guard, *option;
} guards[] = {{"-global-isel-abort=0", "-global-isel"}, {KEEP_FLOAT_ORDER_OPTION, "-force-vector-width"}};

void step_drop_idle_guards(Step *step) {
    for (size_t i = 0; i < COUNT_OF(guards); i++) {
        uint32_t guard = 0;
        bool is_needed = false;
        for (uint32_t at = 1; at < step->words.count; at++) {
            const char *word = step->words.items[at];
            guard = strcmp(word, guards[i].guard) == 0 ? at : guard;
            is_needed |= span_ends_with(span_before(span_of(word), "="), guards[i].option);
        }
        if (guard && !is_needed)
            step_remove_word(step, guard);
    }
}

Recipe *recipe_with_word(Arena *arena, const Recipe *recipe, uint32_t step, const char *word) {
    Recipe *copy = recipe_copy(arena, recipe);
    step_add_word(arena, &copy->steps.items[step], word);
    return copy;
}

Recipe *recipe_with_fewer_options(Arena *arena, const Recipe *recipe, uint32_t step, uint32_t count) {
    Recipe *copy = recipe_copy(arena, recipe);
    Step *changed = &copy->steps.items[step];
    for (uint32_t at = 1, seen = 0; at < changed->words.count; at++)
        if (step_word_is_optional(changed, changed->words.items[at]) && seen++ >= count)
            step_remove_word(changed, at--);
    return copy;
}

Recipe *recipe_unoptimised(Arena *arena, const Recipe *recipe, uint32_t step) {
    return recipe_with_word(arena, recipe_with_fewer_options(arena, recipe, step, 0), step, "-O0");
}

Recipe *recipe_without_comparison(Arena *arena, const Recipe *recipe) {
    Recipe *copy = recipe_copy(arena, recipe);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < copy->steps.count; index++)
        if (copy->steps.items[index].role != STEP_COMPARE)
            copy->steps.items[kept++] = copy->steps.items[index];
    copy->steps.count = kept;
    return copy;
}

Recipe *recipe_with_comparison(Arena *arena, const Recipe *recipe) {
    static const char *words[] = {TOOL_SELF, "compare", "{}", COMPARED_FILE};
    Recipe *copy = recipe_copy(arena, recipe);
    copy->steps.count = 1;
    copy->files.count = 0;
    VECTOR_PUSH(arena, copy->steps, (Step){STEP_COMPARE, .words = {.items = words, .count = COUNT_OF(words)}});
    return recipe_copy(arena, copy);
}

const Recipe *recipe_for_failure_at(Arena *arena, const Recipe *recipe, uint32_t step) {
    if (recipe->steps.items[step].role != STEP_COMPARE)
        return recipe_without_comparison(arena, recipe);
    Recipe *copy = recipe_copy(arena, recipe);
    copy->steps.count = step + 1;
    copy->files.count = 0;
    return copy;
}

Recipe *recipe_with_default_pipeline(Arena *arena, const Recipe *recipe, const char *pipeline) {
    Recipe *copy = recipe_copy(arena, recipe);
    for (Step *step = copy->steps.items; step < copy->steps.items + copy->steps.count; step++) {
        for (uint32_t at = step->words.count; --at;) {
            const char *word = step->words.items[at];
            if (word_pipeline(word))
                step->words.items[at] = arena_printf(arena, "-passes=%s", pipeline);
            else if (step_word_is_optional(step, word) && !word_is_ordinary(word))
                step_remove_word(step, at);
        }
        step_drop_idle_guards(step);
        /* Without it, a later pass would crash on the invalid IR that the guilty one left. */
        if (step_pipeline(step) && !step_has_word(step, "-verify-each"))
            step_add_word(arena, step, "-verify-each");
    }
    return copy;
}

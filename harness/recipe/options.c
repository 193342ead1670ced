/* Which of a recipe's options are ordinary. A bug that needs no others matters more to a compiler's users. */
#include "harness/recipe/recipe.h"

#include "harness/recipe/pipeline.h"

/* How the words start that LLVM's tools and C compilers have in common. A tool's row may list more. */
static const char ordinary_options[] = "-O -mcpu= -mattr= -march= -mtune= -fPI -relocation-model= -frame-pointer= "
                                       "-passes=default< -passes=lto< -passes=thinlto<";
static const char verifier_options[] = "-verify- --verify-";

static bool starts_with_any(const char *word, const char *prefixes) {
    for (Span rest = span_or_empty(prefixes), prefix; span_next_field(&rest, ' ', &prefix);)
        if (strncmp(word, prefix.data, prefix.length) == 0)
            return true;
    return false;
}

bool word_is_verifier(const char *word) {
    bool found = starts_with_any(word, verifier_options);
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        found |= starts_with_any(word, tool->verifier_options);
    return found;
}

bool word_is_ordinary(const char *word) {
    if (span_starts_with(span_of(word), "-passes=") && strchr(word, ','))
        return false;
    bool found = strcmp(word, "-g") == 0 || starts_with_any(word, ordinary_options) || word_is_verifier(word);
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        found |= starts_with_any(word, tool->ordinary_options);
    return found;
}

bool recipe_has_unusual_options(const Recipe *recipe) {
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        const Step *step = &recipe->steps.items[index];
        if (step->role != STEP_SETUP && step_has_word(step, OPAQUE_POINTERS_OPTION))
            return true;
        for (const char **word = step->words.items; word < step->words.items + step->words.count; word++) {
            /* A user's own command names no triple and has no optional words, yet its passes may be any. */
            bool is_chosen = step_word_is_optional(step, *word) || (!recipe->triple && word_pipeline(*word));
            if (is_chosen && !word_is_ordinary(*word + (word_pipeline(*word) && (*word)[1] == '-')))
                return true;
        }
    }
    return false;
}

/* A guard must stay for as long as its option does, and means nothing without it. */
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

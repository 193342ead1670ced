/* Which of a recipe's options are ordinary. A bug that needs no others matters more to a compiler's users. */
#include "harness/recipe/recipe.h"

#include "harness/recipe/pipeline.h"

/* How the words start that LLVM's tools and C compilers have in common. A tool's row may list more. */
static const char ordinary_options[] = "-O -mcpu= -mattr= -march= -mtune= -fPI -relocation-model= -frame-pointer= "
                                       "-passes=default< -passes=lto< -passes=thinlto<";
static const char verifier_options[] = "-verify- --verify-";

bool word_is_verifier(const char *word) {
    bool found = span_starts_with_any(span_of(word), verifier_options);
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        found |= span_starts_with_any(span_of(word), tool->verifier_options);
    return found;
}

bool word_is_ordinary(const char *word) {
    if (span_starts_with(span_of(word), "-passes=") && strchr(word, ','))
        return false;
    bool found =
        strcmp(word, "-g") == 0 || span_starts_with_any(span_of(word), ordinary_options) || word_is_verifier(word);
    for (const Tool *tool = tool_table; tool < tool_table + tool_count; tool++)
        found |= span_starts_with_any(span_of(word), tool->ordinary_options);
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

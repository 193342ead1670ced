/* Giving a module's functions the attributes that clang gives them for -Os, -fstack-clash-protection and the like.
 *
 * Many are for some back ends only. A campaign gives the mutant to one that has them all (harness/catalog/back_ends.c).
 */
#include "core/base/pattern.h"
#include "core/ir/library.h"
#include "mutate/engine/site.h"

enum { MOST_OPTIONS = 3 };

typedef struct {
    const char *key;       /* a function whose attributes hold this text has the option already */
    const char *spellings; /* a pattern of alternatives */
} CompilerOption;

#define VALUED(key, value) "\"" key "\"=\"" value "\""

static const CompilerOption options[] = {
    {"opt", "optsize|minsize optsize|minsize optsize|noinline optnone"},
    {"uwtable", "uwtable"},
    {"noimplicitfloat", "noimplicitfloat"},
    {"no-builtins", "\"no-builtins\""},
    {"frame-pointer", VALUED("frame-pointer", "[all|non-leaf]")},
    {"no-nans-fp-math",
     "\"no-nans-fp-math\"=\"true\" \"no-signed-zeros-fp-math\"=\"true\" " VALUED("denormal-fp-math", "preserve-sign")},
    {"reciprocal-estimates", VALUED("reciprocal-estimates", "all")},
    {"stackrealign", "\"stackrealign\""},
    {"sspreq", "sspreq"},
    {"safestack", "safestack"},
    {"shadowcallstack", "shadowcallstack"},
    {"probe-stack", VALUED("probe-stack", "inline-asm")},
    {"zero-call-used-regs", VALUED("zero-call-used-regs", "[all|used|used-gpr]")},
    {"patchable-function-entry", VALUED("patchable-function-entry", "2")},
    {"prefer-vector-width", VALUED("prefer-vector-width", "256") " " VALUED("min-legal-vector-width", "0")},
    {"backchain", "\"backchain\""},
    {"speculative_load_hardening", "speculative_load_hardening"},
    {"sign-return-address", VALUED("sign-return-address", "all") " \"branch-target-enforcement\""},
    {"vscale_range", "vscale_range([1,16|2,2|4,4])"},
};

/* Whether the option can be added. An optimisation level is not added beside an attribute group (#N), which may hold an
 * attribute that contradicts it. */
static bool lacks(const Function *function, const CompilerOption *option) {
    Span own = function->attributes;
    bool is_level = strcmp(option->key, "opt") == 0;
    return function->first && !(function->traits & TRAIT_NAKED) && !library_claims(function) &&
           !span_find(own, option->key) &&
           !(is_level && (span_find(own, "#") || span_find(own, "minsize") || span_find(own, "alwaysinline")));
}

static const CompilerOption *draw_option(Mutator *mutator) {
    const CompilerOption *chosen = NULL;
    for (uint32_t i = 0, seen = 0; i < COUNT_OF(options); i++)
        if (lacks(mutator->function, &options[i]) && choice_below(mutator->choice, ++seen) == 0)
            chosen = &options[i];
    return chosen;
}

static bool add_option(Mutator *mutator, const CompilerOption *option) {
    const Module *module = mutator->module;
    Span pattern = pattern_pick(mutator->choice, span_of(option->spellings), '|');
    Span spelling = span_of(pattern_resolve(&mutator->scratch, mutator->choice, pattern));
    bool changed = false;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (lacks(module->functions.items[i], option))
            changed |= add_attributes(module->functions.items[i], spelling);
    return changed;
}

bool mutate_compiler_options(Mutator *mutator) {
    bool changed = false;
    if (!mutator_is_modern(mutator))
        return false;
    for (uint32_t left = choice_between(mutator->choice, 1, MOST_OPTIONS); left; left--) {
        const CompilerOption *option = draw_option(mutator);
        changed |= option && add_option(mutator, option);
    }
    return changed;
}

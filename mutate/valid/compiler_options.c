/* Giving a module's functions the attributes that clang gives them for -Os, -fstack-clash-protection and the like. */
#include "mutate/valid/compiler_options.h"

#include "core/base/pattern.h"
#include "mutate/engine/site.h"

enum { MOST_OPTIONS = 3 };

typedef struct {
    const char *key;       /* a function whose attributes hold this text has the option already */
    const char *spellings; /* between bars */
    const char *back_ends; /* those for which clang accepts the option; NULL for all */
} CompilerOption;

#define VALUED(key, value) "\"" key "\"=\"" value "\""
#define X86 " x86-64 x86 "
#define AARCH64 " aarch64 "
#define RISCV " riscv64 riscv32 "

static const CompilerOption options[] = {
    {"opt", "optsize|minsize optsize|minsize optsize|noinline optnone", NULL},
    {"uwtable", "uwtable", NULL},
    {"noimplicitfloat", "noimplicitfloat", NULL},
    {"\"no-builtins\"", "\"no-builtins\"", NULL},
    {"\"frame-pointer\"", VALUED("frame-pointer", "all") "|" VALUED("frame-pointer", "non-leaf"), NULL},
    {"\"no-nans-fp-math\"",
     VALUED("no-nans-fp-math", "true") " " VALUED("no-signed-zeros-fp-math", "true") " " VALUED("denormal-fp-math",
                                                                                                "preserve-sign"),
     NULL},
    {"\"reciprocal-estimates\"", VALUED("reciprocal-estimates", "all"), X86 AARCH64 " ppc64 "},
    {"\"stackrealign\"", "\"stackrealign\"", X86 AARCH64 RISCV " arm thumb "},
    {"sspreq", "sspreq", X86 AARCH64 RISCV " arm thumb ppc64 systemz loongarch64 "},
    {"safestack", "safestack", X86 AARCH64},
    {"shadowcallstack", "shadowcallstack", RISCV},
    {"\"probe-stack\"", VALUED("probe-stack", "inline-asm"), X86 AARCH64 RISCV " ppc64 systemz "},
    {"\"zero-call-used-regs\"",
     VALUED("zero-call-used-regs", "all") "|" VALUED("zero-call-used-regs", "used") "|" VALUED("zero-call-used-regs",
                                                                                               "used-gpr"),
     X86 AARCH64},
    {"\"patchable-function-entry\"", VALUED("patchable-function-entry", "2"), X86 AARCH64 RISCV " loongarch64 "},
    {"\"prefer-vector-width\"", VALUED("prefer-vector-width", "256") " " VALUED("min-legal-vector-width", "0"), X86},
    {"\"backchain\"", "\"backchain\"", " systemz "},
    {"speculative_load_hardening", "speculative_load_hardening", AARCH64},
    {"\"sign-return-address\"", VALUED("sign-return-address", "all") " \"branch-target-enforcement\"", AARCH64},
    {"vscale_range", "vscale_range(1,16)|vscale_range(2,2)|vscale_range(4,4)", AARCH64},
};

const char *option_back_ends(Span key) {
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (span_is(key, options[i].key))
            return options[i].back_ends;
    return NULL;
}

static bool is_for(const CompilerOption *option, const char *back_end) {
    return !option->back_ends || span_is_listed(span_of(back_end), option->back_ends);
}

/* Whether none of the function's options so far is another back end's. */
static bool is_open_to(const Function *function, const char *back_end) {
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (span_find(function->attributes, options[i].key) && !is_for(&options[i], back_end))
            return false;
    return true;
}

/* An attribute group may hide one that contradicts a level of optimisation. */
static bool lacks(const Function *function, const CompilerOption *option) {
    Span own = function->attributes;
    bool is_level = strcmp(option->key, "opt") == 0;
    return function->first && !(function->traits & TRAIT_NAKED) && !span_find(own, option->key) &&
           !(is_level && (span_find(own, "#") || span_find(own, "minsize") || span_find(own, "alwaysinline")));
}

static const CompilerOption *draw_option(Mutator *mutator, const char *back_end) {
    const CompilerOption *chosen = NULL;
    for (uint32_t i = 0, seen = 0; i < COUNT_OF(options); i++)
        if (is_for(&options[i], back_end) && lacks(mutator->function, &options[i]) &&
            choice_below(mutator->choice, ++seen) == 0)
            chosen = &options[i];
    return chosen;
}

bool mutate_compiler_options(Mutator *mutator) {
    static const char *const back_ends[] = {"x86-64",  "x86-64",  "x86-64",  "aarch64", "aarch64", "aarch64",
                                            "aarch64", "riscv64", "riscv64", "thumb",   "ppc64",   "systemz"};
    const Module *module = mutator->module;
    const char *back_end = CHOICE_OF(mutator->choice, back_ends);
    bool changed = false;
    if (!mutator_is_modern(mutator) || !is_open_to(mutator->function, back_end))
        return false;
    for (uint32_t left = choice_between(mutator->choice, 1, MOST_OPTIONS); left; left--) {
        const CompilerOption *option = draw_option(mutator, back_end);
        Span spelling = option ? pattern_pick(mutator->choice, span_of(option->spellings), '|') : SPAN("");
        for (uint32_t i = 0; option && i < module->functions.count; i++)
            if (lacks(module->functions.items[i], option))
                changed |= add_attributes(module->functions.items[i], spelling);
    }
    return changed;
}

/* What a mutation is, and what it has to work with.
 *
 * A mutation is a row of mutate/mutations.def and one function. It changes mutator->function and returns true, or finds
 * no site and returns false having changed nothing. On entry that function is valid, and its MutationLimit is at least
 * the row's. */
#pragma once

#include "core/base/choice.h"
#include "core/ir/builder.h"
#include "core/ir/dominators.h"
#include "mutate/mutate.h"

/* How far a function may be changed. Each level allows those before it. */
typedef enum {
    LIMIT_NONE,
    LIMIT_IN_PLACE, /* operands, phis, order, and blocks put on edges */
    LIMIT_CUT,      /* blocks cut, with control flow between the pieces that joins again */
    LIMIT_FLOW,     /* edges between old blocks added or removed, and copied code */
    LIMIT_REPAIR,   /* edges that break dominance, for ssa_repair to mend */
} MutationLimit;

/* An invalid name, which the IR cannot represent. After the module is written, the first `name` in its text is replaced
 * with `written`. */
typedef struct {
    Span name, written;
} Misspelling;

typedef struct {
    Choice *choice;
    Module *module;
    const bool *routines; /* by function id: those that stay as they are, since a compiler may call them unasked */
    Function *function;
    Arena scratch;       /* lasts for one attempt */
    bool roomy;          /* the function has not grown much yet, so a step may be large */
    MutationLimit limit; /* the function's, which may be more than the row asks */

    bool probing;          /* see mutate/probe.h: undef is avoided, since LLVM knowingly mishandles it */
    uint32_t llvm_version; /* for the rows of valid/probe/, the version that must read the mutant; 0 for the newest */

    Dominators tree; /* see mutator_tree */
    bool has_tree;

    bool cannot_be_strict; /* strict-floats has found so, and need not search the module again */

    Span donor_text;
    Module *donor; /* read when first wanted */

    VECTOR(Misspelling) misspellings;
} Mutator;

typedef struct Draft Draft; /* mutate/text/draft.h */

typedef struct {
    const char *name, *summary;
    Mode mode;
    MutationLimit needs;
    uint32_t weight;
    bool (*apply)(Mutator *mutator);
    bool (*retext)(Draft *draft); /* instead, in MODE_TEXT */
} Mutation;

#define MUTATION(id, name, mode, needs, weight, summary) bool mutate_##id(Mutator *mutator);
#define TEXT_MUTATION(id, name, weight, summary) bool retext_##id(Draft *draft);
#include "mutate/mutations.def"
#undef MUTATION
#undef TEXT_MUTATION

typedef enum {
#define MUTATION(id, ...) ROW_##id,
#define TEXT_MUTATION(id, ...) ROW_##id,
#include "mutate/mutations.def"
#undef MUTATION
#undef TEXT_MUTATION
} MutationRow;

const Mutation *mutation_of_row(MutationRow row);

/* The mutations that a step may choose from. */
typedef struct {
    const Mutation *rows[WIDE_BITS];
    uint32_t count, total_weight;
} Menu;

/* Lists the mode's mutations that are in `only`; if that is 0, all of them that have a weight. */
void menu_fill(Menu *menu, Mode mode, MutationSet only);
const Mutation *menu_draw(const Menu *menu, Choice *choice);

/* Takes the steps that the options ask for, in any mode but MODE_TEXT. */
bool mutator_run(Mutator *mutator, const MutateOptions *options, MutateResult *result, Diagnostic *diagnostic);

/* The dominators as they were at this attempt's first call, which must come before any change. */
const Dominators *mutator_tree(Mutator *mutator);

static inline TypeTable *mutator_types(const Mutator *mutator) { return &mutator->module->types; }

/* Whether what came with this major version of LLVM may be used. */
static inline bool mutator_may_use(const Mutator *mutator, uint32_t since) {
    return !mutator->llvm_version || mutator->llvm_version >= since;
}

/* Whether the file is new enough for freeze, poison and intrinsics to be added to it. */
static inline bool mutator_is_modern(const Mutator *mutator) { return mutator->module->dialect == DIALECT_PTR; }

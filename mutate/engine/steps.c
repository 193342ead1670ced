/* Choosing a function and a mutation for each step. */
#include "core/ir/ssa.h"
#include "core/text/text.h"
#include "mutate/engine/limits.h"

/* Limits on a function's growth, measured in values and blocks as FACTOR * its first size + EXTRA. Past the ROOMY
 * limit, steps are small. Past the REPAIR limit, steps that repair SSA stop altogether, since each can multiply the
 * phis that earlier ones made. Any other step adds a bounded amount. */
enum { ROOMY_FACTOR = 3, ROOMY_EXTRA = 200, REPAIR_FACTOR = 8, REPAIR_EXTRA = 2000 };
enum { RANDOM_ATTEMPTS = 24, SWEEPS = 3, STAY_PERCENT = 50, HEAVIEST_FUNCTION = 200 };

typedef struct {
    Function *function;
    uint64_t first_size;
    uint64_t weight_so_far; /* its own weight plus those of the functions before it */
    MutationLimit limit;
    bool examined;
} WeightedFunction;

typedef struct {
    Mutator *mutator;
    VECTOR(WeightedFunction) subjects;
    WeightedFunction *latest;
    Fault *fault; /* of a function that was passed over as invalid */
} Walk;

static uint64_t size_of(const Function *function) { return (uint64_t)function->value_count + function->block_count; }

const Dominators *mutator_tree(Mutator *mutator) {
    if (!mutator->has_tree)
        mutator->tree = dominators_build(&mutator->scratch, mutator->function);
    mutator->has_tree = true;
    return &mutator->tree;
}

/* `spared` is by function id, and may be NULL. */
static void list_subjects(Walk *walk, const bool *spared) {
    Module *module = walk->mutator->module;
    uint64_t total = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        if (!function->first || function->removed || (spared && spared[i]))
            continue;
        uint64_t size = size_of(function);
        total += size < HEAVIEST_FUNCTION ? size : HEAVIEST_FUNCTION;
        VECTOR_PUSH(module->arena, walk->subjects, (WeightedFunction){function, size, total, LIMIT_NONE, false});
    }
}

/* Steps tend to stay in one function, since most bugs need two or three ingredients together. */
static WeightedFunction *draw_subject(Walk *walk) {
    Choice *choice = walk->mutator->choice;
    if (walk->latest && choice_percent(choice, STAY_PERCENT))
        return walk->latest;
    uint64_t point = choice_bits(choice) % VECTOR_LAST(walk->subjects).weight_so_far;
    uint32_t low = 0, high = walk->subjects.count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (walk->subjects.items[middle].weight_so_far > point)
            high = middle;
        else
            low = middle + 1;
    }
    return &walk->subjects.items[low];
}

static void examine(Walk *walk, WeightedFunction *subject) {
    Fault fault;
    subject->examined = true;
    if (!subject->function->source.length || verify_function(subject->function, &fault))
        subject->limit = function_mutation_limit(subject->function);
    else if (!walk->fault)
        walk->fault = arena_grow(walk->mutator->module->arena, &fault, sizeof fault, sizeof fault);
}

static bool allows(const WeightedFunction *subject, MutationLimit needs) {
    if (needs < LIMIT_REPAIR)
        return needs <= subject->limit;
    return subject->limit == LIMIT_FLOW &&
           size_of(subject->function) < REPAIR_FACTOR * subject->first_size + REPAIR_EXTRA &&
           ssa_can_repair(subject->function);
}

static bool attempt(Walk *walk, WeightedFunction *subject, const Mutation *mutation) {
    Mutator *mutator = walk->mutator;
    if (!subject->examined)
        examine(walk, subject);
    if (!allows(subject, mutation->needs))
        return false;
    arena_reset(&mutator->scratch);
    mutator->has_tree = false;
    mutator->function = subject->function;
    mutator->limit = subject->limit;
    mutator->roomy = size_of(subject->function) < ROOMY_FACTOR * subject->first_size + ROOMY_EXTRA;
    if (!mutation->apply(mutator))
        return false;
    walk->latest = subject;
    return true;
}

/* Applies one mutation. It draws a function and a mutation at random, and tries every such pair before it gives up. */
static const Mutation *step(Walk *walk, const Menu *menu) {
    Choice *choice = walk->mutator->choice;
    for (uint32_t i = 0; i < RANDOM_ATTEMPTS; i++) {
        WeightedFunction *subject = draw_subject(walk);
        const Mutation *mutation = menu_draw(menu, choice);
        if (attempt(walk, subject, mutation))
            return mutation;
    }
    uint32_t count = walk->subjects.count, start = choice_below(choice, count);
    for (uint64_t i = 0; i < (uint64_t)SWEEPS * count; i++)
        for (uint32_t row = 0; row < menu->count; row++)
            if (attempt(walk, &walk->subjects.items[(start + i) % count], menu->rows[row]))
                return menu->rows[row];
    return NULL;
}

/* Returns the last mutation applied, or NULL if there was none. */
static const Mutation *take_steps(Walk *walk, Mode mode, MutationSet only, uint32_t count, MutateResult *result) {
    Menu menu;
    menu_fill(&menu, mode, only);
    const Mutation *last = NULL;
    for (const Mutation *next; count && (next = step(walk, &menu)); count--) {
        VECTOR_PUSH(walk->mutator->module->arena, result->applied, next->name);
        last = next;
    }
    return last;
}

static bool is_mutable(const Walk *walk) {
    for (uint32_t i = 0; i < walk->subjects.count; i++)
        if (walk->subjects.items[i].limit != LIMIT_NONE)
            return true;
    return false;
}

static bool explain_failure(const Walk *walk, const MutateOptions *options, Diagnostic *diagnostic) {
    const Module *module = walk->mutator->module;
    if (walk->fault)
        return diagnostic_fail_at(diagnostic, text_fault_line(walk->fault),
                                  "nothing to mutate, as the code is not valid: %s", walk->fault->diagnostic.message);
    if (walk->subjects.count && !is_mutable(walk))
        return diagnostic_fail(diagnostic, "nothing to mutate: every function that was read is naked or calls "
                                           "llvm.callbr.landingpad, and so must stay as it is");
    if (walk->subjects.count)
        return diagnostic_fail(diagnostic, "nothing to mutate: no function has a place for %s",
                               options->only ? "the mutations named" : "a mutation of this mode");
    if (module_count_frozen(module))
        return diagnostic_fail(diagnostic, "nothing to mutate: every function is frozen");
    return diagnostic_fail(diagnostic, "nothing to mutate: no function is defined");
}

bool mutator_run(Mutator *mutator, const MutateOptions *options, MutateResult *result, Diagnostic *diagnostic) {
    Walk walk = {.mutator = mutator};
    uint32_t steps = options->steps ? options->steps : 1;
    const Mutation *last = NULL;
    list_subjects(&walk, mutator->routines);
    if (!walk.subjects.count) /* the file is itself a library, with no program that relies on it */
        list_subjects(&walk, NULL);
    if (walk.subjects.count && options->mode == MODE_INVALID) {
        take_steps(&walk, MODE_PRESERVE, 0, steps - 1, result);
        last = take_steps(&walk, MODE_INVALID, options->only, 1, result);
        result->broken_rule = last ? last->summary : NULL;
    } else if (walk.subjects.count) {
        last = take_steps(&walk, options->mode, options->only, steps, result);
    }
    arena_free(&mutator->scratch);
    return last || explain_failure(&walk, options, diagnostic);
}

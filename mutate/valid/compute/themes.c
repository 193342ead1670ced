/* The valid mutations that make new operations. Each has a theme: the types and the steps that its chains draw from.
 *
 * insert-code puts one short chain before an operand, in the operand's own type. A compute-* mutation carries a value
 * through a new phi, of a type that the function may never have had, with chains on both sides of the phi. */
#include "mutate/valid/compute/chain.h"

enum { MOST_STEPS = 8, MOST_ENTRY_STEPS = 3, MOST_COMPUTED_ENTRIES = 3, MOST_ENTRIES = 32, JOIN_REACH = 6 };
enum { MOST_INSERTED_STEPS = 4 };
enum { RECKLESS_OPERANDS = 25 }; /* percent */

static Value *integer_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_arithmetic, step_arithmetic, step_idiom,          step_idiom,
                                       step_choice,     step_detour,     step_basic_intrinsic};
    return CHAIN_OF(chain, steps)(chain, value);
}

static Value *vector_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_shuffle, step_shuffle, step_lane,
                                       step_halves,  step_regroup, step_dot_product};
    return chain_percent(chain, 55) ? integer_step(chain, value) : CHAIN_OF(chain, steps)(chain, value);
}

static Value *float_step(Chain *chain, Value *value) {
    return chain_percent(chain, 45) ? step_rare_intrinsic(chain, value) : vector_step(chain, value);
}

static Value *masked_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_rare_intrinsic, step_rare_intrinsic, step_memory_intrinsic, step_access};
    return chain_percent(chain, 45) ? vector_step(chain, value) : CHAIN_OF(chain, steps)(chain, value);
}

static Value *scalable_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_stack, step_call};
    return chain_percent(chain, 92) ? masked_step(chain, value) : CHAIN_OF(chain, steps)(chain, value);
}

static Value *memory_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_access, step_access, step_atomic, step_atomic,          step_atomic,
                                       step_stack,  step_call,   step_call,   step_memory_intrinsic};
    return chain_percent(chain, 30) ? vector_step(chain, value) : CHAIN_OF(chain, steps)(chain, value);
}

static Value *scalar_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_arithmetic, step_arithmetic, step_choice, step_choice, step_detour,
                                       step_access,     step_access,     step_stack,  step_call};
    return CHAIN_OF(chain, steps)(chain, value);
}

static Value *x87_step(Chain *chain, Value *value) {
    return chain_percent(chain, 30) ? step_rare_intrinsic(chain, value) : scalar_step(chain, value);
}

static Value *aggregate_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_members, step_members, step_members, step_choice,
                                       step_frozen,  step_access,  step_call,    step_stack};
    return CHAIN_OF(chain, steps)(chain, value);
}

static Value *calling_step(Chain *chain, Value *value) {
    static ChainStep *const steps[] = {step_call, step_indirect_call, step_assembly, step_thread_local, step_hint,
                                       step_hint, step_stack,         step_choice,   step_arithmetic};
    return CHAIN_OF(chain, steps)(chain, value);
}

/* The value may be of any type, and the module of any dialect. */
static Value *inserted_step(Chain *chain, Value *value) {
    static ChainStep *const on_numbers[] = {step_any_binary, step_any_binary,      step_any_binary,
                                            step_choice,     step_detour,          step_as_lane,
                                            step_frozen,     step_basic_intrinsic, step_access};
    static ChainStep *const on_others[] = {step_any_binary, step_any_select, step_frozen};
    bool is_number = type_is_number(value->type) && type_lane_bits(value->type);
    return (is_number ? CHAIN_OF(chain, on_numbers) : CHAIN_OF(chain, on_others))(chain, value);
}

static Value *take_steps(Chain *chain, Value *value, uint32_t count) {
    for (uint32_t tries = 4 * count; count && tries; tries--) {
        Value *result = chain->draw_step(chain, chain_keep(chain, value));
        count -= result != NULL;
        value = result ? result : value;
    }
    return value;
}

static Chain chain_before(const Chain *theme, Instruction *place) {
    Chain chain = *theme;
    chain.at = builder_before(place);
    chain.scope = scope_before(chain.mutator, place);
    return chain;
}

/* Names the chain's new values, so that the numbered values of a function that was read keep their numbers. */
static void name_new_values(const Chain *chain, uint32_t first_id) {
    for (Instruction *each = chain->at.before->previous; each && each->value.id >= first_id; each = each->previous)
        if (!each->value.name.length && each->value.type->kind != TYPE_VOID)
            named(&each->value, "new");
}

static bool can_compute_before(Mutator *mutator, Use use) {
    (void)mutator;
    return use.user->op == OP_PHI ? is_plain_branch(use_block(use)->last) : can_insert_before(use.user);
}

static bool is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }

bool mutate_insert_code(Mutator *mutator) {
    Use use = pick_use(mutator, can_compute_before);
    if (!use.user)
        return false;
    Chain theme = {
        .mutator = mutator, .choice = mutator->choice, .draw_type = draw_any_width_type, .draw_step = inserted_step};
    Chain chain = chain_before(&theme, use.user->op == OP_PHI ? use_block(use)->last : use.user);
    /* A file with no pointers may be meant for an LLVM that does not know `ptr`. */
    chain.avoids_memory = !scope_pick(mutator, chain.scope, is_pointer);
    uint32_t first_id = mutator->function->value_count;
    Value *value = take_steps(&chain, use_value(use), choice_skewed(chain.choice, 1, MOST_INSERTED_STEPS));
    if (mutator->function->value_count == first_id)
        return false;
    use_set(use, value);
    name_new_values(&chain, first_id);
    return true;
}

static Block *nearest_join(Mutator *mutator, Block *block) {
    const Dominators *tree = mutator_tree(mutator);
    for (uint32_t left = JOIN_REACH; left && block && dominators_reach(tree, block); left--) {
        if (block->predecessors.count > 1 && block->predecessors.count <= MOST_ENTRIES && can_compute_entries(block))
            return block;
        block = tree->nodes[block->id].parent;
    }
    return NULL;
}

/* Along a back edge the phi feeds itself. */
static Value *add_phi(const Chain *theme, Block *join, Type *type) {
    Mutator *mutator = theme->mutator;
    Instruction *phi = phi_new(join, NULL, type, SPAN("new.phi"));
    for (uint32_t i = 0; i < join->predecessors.count; i++) {
        const Edge *edge = join->predecessors.items[i];
        uint32_t first_id = mutator->function->value_count;
        Chain chain = chain_before(theme, edge->from->last);
        bool loops = block_dominates(mutator_tree(mutator), join, edge->from);
        Value *entry = loops ? &phi->value : NULL;
        if (i < MOST_COMPUTED_ENTRIES) {
            entry = entry ? entry : chain_operand(&chain, type);
            entry = take_steps(&chain, entry, choice_between(chain.choice, loops, MOST_ENTRY_STEPS));
        }
        phi_set(phi, edge, entry ? entry : any_value(mutator, chain.scope, type));
        name_new_values(&chain, first_id);
    }
    return &phi->value;
}

static bool is_computed_number(Mutator *mutator, Use use) {
    (void)mutator;
    return use.user->op != OP_PHI && use.user->op != OP_DEBUG_RECORD && value_is_local(use_value(use)) &&
           use_value(use)->type->kind != TYPE_POINTER && type_is_number(use_value(use)->type) &&
           can_insert_before(use.user);
}

/* `reckless_percent` is the share of mutations that use undefined operands and wild addresses at all. */
static bool compute(Mutator *mutator, Type *(*draw_type)(Chain *), ChainStep *draw_step, uint32_t reckless_percent) {
    Use use = mutator_is_modern(mutator) ? pick_use(mutator, is_computed_number) : (Use){0};
    if (!use.user)
        return false;
    Chain theme = {.mutator = mutator, .choice = mutator->choice, .draw_type = draw_type, .draw_step = draw_step};
    theme.reckless_percent = chain_percent(&theme, reckless_percent) ? RECKLESS_OPERANDS : 0;
    Type *type = draw_type(&theme);
    Block *join = chain_percent(&theme, 75) ? nearest_join(mutator, use.user->block) : NULL;
    Value *phi = join ? add_phi(&theme, join, type) : NULL;
    uint32_t first_id = mutator->function->value_count;
    Chain chain = chain_before(&theme, use.user);
    Value *value = chain_convert(&chain, use_value(use), type);
    if (phi)
        chain_keep(&chain, phi);
    if (phi && type_lane_bits(type) && chain_percent(&chain, 70))
        value = build_binary(&chain.at, lanes_are_ints(type) ? OP_ADD : OP_FADD, phi, value);
    else if (phi)
        value = build_select(&chain.at, chain_mask(&chain, type), phi, value);
    value = take_steps(&chain, value, choice_between(chain.choice, 1, mutator->roomy ? MOST_STEPS : 1));
    /* Converting back to the use's type may keep a single lane. The store keeps the others from being optimised
     * away. */
    if (type->kind == TYPE_VECTOR && type_lane_bits(type) % 8 == 0 && chain_percent(&chain, 70))
        build_store(&chain.at, value, chain_memory(&chain), 16)->flags = FLAG_VOLATILE;
    use_set(use, chain_convert(&chain, value, use_value(use)->type));
    name_new_values(&chain, first_id);
    return true;
}

bool mutate_compute_integers(Mutator *mutator) { return compute(mutator, draw_integer_type, integer_step, 0); }
bool mutate_compute_vectors(Mutator *mutator) { return compute(mutator, draw_vector_type, vector_step, 0); }
bool mutate_compute_floats(Mutator *mutator) { return compute(mutator, draw_float_type, float_step, 20); }
bool mutate_compute_masked(Mutator *mutator) { return compute(mutator, draw_vector_type, masked_step, 35); }
bool mutate_compute_scalable(Mutator *mutator) { return compute(mutator, draw_scalable_type, scalable_step, 10); }
bool mutate_compute_memory(Mutator *mutator) { return compute(mutator, draw_mixed_type, memory_step, 35); }
bool mutate_compute_undefined(Mutator *mutator) { return compute(mutator, draw_scalar_type, scalar_step, 75); }
bool mutate_compute_aggregates(Mutator *mutator) { return compute(mutator, draw_aggregate_type, aggregate_step, 25); }
bool mutate_compute_calls(Mutator *mutator) { return compute(mutator, draw_passed_type, calling_step, 20); }
bool mutate_compute_x87(Mutator *mutator) { return compute(mutator, draw_x87_type, x87_step, 35); }

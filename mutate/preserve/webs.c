/* Preserving mutations that send values through new phis on their way to their users. */
#include "mutate/engine/values.h"

enum { MOST_STRANDS = 6, MOST_RUNGS = 5, MOST_TURNS = 3, MOST_CONSTANT_KEYS = 32 };

/* Strands are the values that are routed through new phis where a block is cut. The first `use_count` have a user after
 * the cut; the rest only give the phis more to permute. */
typedef struct {
    Block *head, *tail;
    Values scope;
    Value *values[MOST_STRANDS];
    Use uses[MOST_STRANDS];
    uint32_t count, use_count;
} Strands;

static bool is_defined_in(const Value *value, const Block *block) {
    return as_instruction(value) && as_instruction(value)->block == block;
}

/* Prefers locals other than allocas. A phi of an alloca is valid, but would keep most slots out of registers. */
static bool is_worth_routing(Mutator *mutator, const Value *value) {
    const Instruction *definition = as_instruction(value);
    bool dull = !value_is_local(value) || (definition && definition->op == OP_ALLOCA);
    return !dull || choice_percent(mutator->choice, 25);
}

static void gather_uses(Mutator *mutator, Strands *strands, uint32_t wanted, bool one_type) {
    FOR_INSTRUCTIONS (user, strands->tail)
        for (Use use = {user, 0}; use.index < user->operands.count; use.index++) {
            Value *value = use_value(use);
            if (strands->count == wanted)
                return;
            if (is_defined_in(value, strands->tail) || !operand_is_free(use) || !is_worth_routing(mutator, value) ||
                (one_type && strands->count && value->type != strands->values[0]->type))
                continue;
            strands->uses[strands->use_count++] = use;
            strands->values[strands->count++] = value;
        }
}

/* Cuts a block and gathers at least two strands, so that there is something to permute. */
static bool cut_strands(Mutator *mutator, Strands *strands, bool one_type, const char *suffix) {
    Instruction *cut = pick_cut(mutator, NULL);
    if (!cut)
        return false;
    *strands = (Strands){.head = cut->block, .scope = scope_before(mutator, cut)};
    strands->tail = cut_before(mutator, cut, suffix);
    uint32_t wanted = choice_skewed(mutator->choice, 2, MOST_STRANDS);
    gather_uses(mutator, strands, wanted, one_type);
    Type *type = strands->count ? strands->values[0]->type : mutator_i32(mutator);
    while (strands->count < (one_type ? wanted : 2))
        strands->values[strands->count++] = any_value(mutator, strands->scope, type);
    return true;
}

static Instruction *strand_phi(Mutator *mutator, Block *block, const Value *value, const char *suffix) {
    return phi_new(block, NULL, value->type,
                   derived_name(mutator, value_is_local(value) ? value->name : (Span){0}, suffix));
}

/* Adds a diamond or a triangle on the edge into the tail. Along the side that never runs, its phis take the strands in
 * another order. */
static void add_rung(Mutator *mutator, Strands *strands, Value *always) {
    Block *join = edge_split(strands->tail->predecessors.items[0], SPAN("web"));
    Edge *straight = join->predecessors.items[0];
    Instruction *branch = straight->from->last;
    Block *side = block_new(mutator->function, SPAN("web.side"), straight->from);
    Edge *crossing = block_branch_to(side, join);
    if (choice_percent(mutator->choice, 40))
        straight = edge_split(straight, SPAN("web.main"))->last->successors.items[0];
    branch_aside(branch, always, side);
    Value *before[MOST_STRANDS];
    memcpy(before, strands->values, sizeof before);
    for (uint32_t i = 0; i < strands->count; i++) {
        Instruction *phi = strand_phi(mutator, join, before[i], "web");
        phi_set(phi, straight, before[i]);
        phi_set(phi, crossing, any_value(mutator, (Values){before, strands->count, MOST_STRANDS}, before[i]->type));
        strands->values[i] = &phi->value;
    }
}

bool mutate_phi_web(Mutator *mutator) {
    Strands strands;
    if (!cut_strands(mutator, &strands, false, "webbed"))
        return false;
    Builder builder = builder_before(strands.head->last);
    Value *always = build_truth(mutator, &builder, strands.scope, true);
    for (uint32_t rungs = choice_skewed(mutator->choice, 1, MOST_RUNGS); rungs; rungs--)
        add_rung(mutator, &strands, always);
    for (uint32_t i = 0; i < strands.use_count; i++)
        use_set(strands.uses[i], strands.values[i]);
    return true;
}

/* Each trip round the back edge moves every value one phi down, so after `turns` of them value i is in phi i - turns.
 */
bool mutate_swap_cycle(Mutator *mutator) {
    Strands strands;
    if (!cut_strands(mutator, &strands, true, "swapped"))
        return false;
    uint32_t turns = choice_skewed(mutator->choice, 1, MOST_TURNS), count = strands.count;
    Builder outside = builder_before(strands.head->last);
    Value *limit = build_disguised(mutator, &outside, strands.scope, turns);
    Edge *entering = strands.tail->predecessors.items[0];
    Block *loop = edge_split(entering, SPAN("swap"));
    Instruction *counter = phi_new(loop, NULL, mutator_i32(mutator), SPAN("turn"));
    Builder inside = builder_before(loop->last);
    Value *next = named(build_binary_int(&inside, OP_ADD, &counter->value, 1), "turn.next");
    Edge *back = branch_aside(loop->last, named(build_compare(&inside, ICMP_UGT, next, limit), "turn.done"), loop);
    phi_set(counter, entering, number_i32(mutator, 0));
    phi_set(counter, back, next);
    Instruction *phis[MOST_STRANDS];
    for (uint32_t i = 0; i < count; i++)
        phis[i] = strand_phi(mutator, loop, strands.values[i], "swap");
    for (uint32_t i = 0; i < count; i++) {
        phi_set(phis[i], entering, strands.values[i]);
        phi_set(phis[i], back, &phis[(i + 1) % count]->value);
        if (i < strands.use_count)
            use_set(strands.uses[i], &phis[(i + turns * (count - 1)) % count]->value);
    }
    return true;
}

static bool comes_from_above(Mutator *mutator, Use use) {
    const Block *block = use_block(use);
    return block->previous && value_is_local(use_value(use)) && !is_defined_in(use_value(use), block) &&
           dominators_reach(mutator_tree(mutator), block);
}

bool mutate_copy_phi(Mutator *mutator) {
    Use use = pick_use(mutator, comes_from_above);
    if (!use.user)
        return false;
    Block *block = use_block(use);
    Value *value = use_value(use);
    Instruction *phi = strand_phi(mutator, block, value, "lcssa");
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        bool is_back_edge = block_dominates(mutator_tree(mutator), block, block->predecessors.items[i]->from);
        instruction_set_operand(phi, i, is_back_edge ? &phi->value : value);
    }
    use_set(use, &phi->value);
    return true;
}

static bool is_join_to_key(Mutator *mutator, Block *block) {
    return block->predecessors.count > 1 && can_branch_to(mutator, block) &&
           can_insert_before(block_first_non_phi(block));
}

/* The old phis reach their users through a second join, which jump threading can see through. */
bool mutate_constant_branch(Mutator *mutator) {
    Block *join = pick_block(mutator, is_join_to_key);
    if (!join)
        return false;
    Strands strands = {.tail = cut_before(mutator, block_first_non_phi(join), "rejoin")};
    gather_uses(mutator, &strands, MOST_STRANDS, false);
    uint32_t ways = join->predecessors.count;
    uint32_t keys = choice_between(mutator->choice, 2, ways < MOST_CONSTANT_KEYS ? ways : MOST_CONSTANT_KEYS);
    Instruction *key = phi_new(join, NULL, mutator_i32(mutator), SPAN("came.from"));
    for (uint32_t i = 0; i < ways; i++)
        instruction_set_operand(key, i, number_i32(mutator, i % keys));
    branch_to_switch(join->last, &key->value);
    for (uint32_t i = 1; i < keys; i++) {
        Block *arm = block_new(mutator->function, SPAN("thread"), strands.tail->previous);
        edge_add_case(join->last, number_i32(mutator, i), arm);
        block_branch_to(arm, strands.tail);
    }
    for (uint32_t i = 0; i < strands.use_count; i++) {
        Instruction *phi = strand_phi(mutator, strands.tail, strands.values[i], "thread");
        for (uint32_t j = 0; j < keys; j++)
            instruction_set_operand(phi, j, strands.values[i]);
        use_set(strands.uses[i], &phi->value);
    }
    return true;
}

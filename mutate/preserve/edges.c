/* Preserving mutations that add blocks and edges without changing what dominates what. */
#include "mutate/engine/values.h"

enum { MOST_DUPLICATES = 12, MOST_NEW_PREDECESSORS = 96, MOST_NEW_ENTRIES = 400 };

bool mutate_split_edge(Mutator *mutator) {
    Edges edges = splittable_edges(mutator);
    if (!edges.count)
        return false;
    Edge *edge = CHOICE_IN(mutator->choice, edges);
    for (uint32_t count = choice_skewed(mutator->choice, 1, 3); count; count--)
        edge_split(edge, derived_name(mutator, edge->from->name, "split"));
    return true;
}

bool mutate_fragment(Mutator *mutator) {
    Instruction *cut = pick_cut(mutator, NULL);
    if (!cut)
        return false;
    for (uint32_t count = choice_skewed(mutator->choice, 1, 4); count && cut; count--)
        cut = pick_cut(mutator, cut_before(mutator, cut, "fragment"));
    return true;
}

/* The number after the largest case, if there is room for `wanted` more from there on. */
static bool free_cases(const Instruction *dispatch, uint32_t wanted, Wide *first) {
    uint32_t width = instruction_operand(dispatch, 0)->type->bits;
    Wide largest = 0, bits = 0;
    for (uint32_t i = 1; i < dispatch->operands.count; i++) {
        if (!value_as_int(instruction_operand(dispatch, i), &bits))
            return false;
        largest = bits > largest ? bits : largest;
    }
    *first = largest + 1;
    return width <= WIDE_BITS && wide_mask(width) - largest >= wanted;
}

static bool can_duplicate(Mutator *mutator, Instruction *terminator) {
    Wide first;
    (void)mutator;
    return is_plain_branch(terminator) && (terminator->op == OP_BR || free_cases(terminator, MOST_DUPLICATES, &first));
}

/* A conditional branch becomes a switch on 0 or 1, so its further cases may go either way. Those added to any other
 * switch can run, and so must go where the default does. */
bool mutate_duplicate_edge(Mutator *mutator) {
    Instruction *branch = pick_instruction(mutator, can_duplicate);
    if (!branch)
        return false;
    Builder builder = builder_before(branch);
    uint32_t targets = branch->op == OP_BR ? branch->successors.count : 1;
    Wide number = 2;
    if (branch->op == OP_SWITCH) {
        free_cases(branch, MOST_DUPLICATES, &number);
    } else if (targets == 2) {
        Value *key = build_unary(&builder, OP_ZEXT, instruction_operand(branch, 0), mutator_i32(mutator));
        branch_to_switch(branch, named(key, "key"));
    } else if (choice_percent(mutator->choice, 40)) {
        Value *always = build_truth(mutator, &builder, scope_before(mutator, branch), true);
        branch_aside(branch, always, branch->successors.items[0]->to);
        return true;
    } else {
        branch_to_switch(branch, build_disguised(mutator, &builder, scope_before(mutator, branch), 2));
    }
    for (uint32_t count = choice_skewed(mutator->choice, 1, MOST_DUPLICATES); count; count--) {
        Block *to = branch->successors.items[choice_below(mutator->choice, targets)]->to;
        edge_add_case(branch, constant_bits(mutator->module, instruction_operand(branch, 0)->type, number++), to);
    }
    return true;
}

/* Another way into an invoke's or callbr's target would leave its result undefined there. */
static bool can_widen(Mutator *mutator, Block *block) {
    if (!can_branch_to(mutator, block))
        return false;
    const Instruction *above = mutator_tree(mutator)->nodes[block->id].parent->last;
    return is_plain_branch(above);
}

static bool is_join_to_widen(Mutator *mutator, Block *block) {
    return block->first->op == OP_PHI && can_widen(mutator, block);
}

static uint32_t count_new_predecessors(Mutator *mutator, const Block *join) {
    uint32_t phis = 1;
    FOR_PHIS (phi, join)
        phis++;
    uint32_t most = mutator->roomy ? MOST_NEW_PREDECESSORS : 4;
    if (most > MOST_NEW_ENTRIES / phis)
        most = MOST_NEW_ENTRIES / phis + 1;
    return choice_skewed(mutator->choice, 1, most);
}

/* The new branches start below the join's immediate dominator, so they change no dominator. */
bool mutate_widen_join(Mutator *mutator) {
    Block *join = pick_block(mutator, is_join_to_widen);
    if (!join && !(join = pick_block(mutator, can_widen)))
        return false;
    Edge *edge = pick_edge_below(mutator, mutator_tree(mutator)->nodes[join->id].parent);
    Values scope = scope_before(mutator, edge->from->last);
    uint32_t count = count_new_predecessors(mutator, join);
    Instruction *dispatch = edge_split(edge, derived_name(mutator, edge->from->name, "fan"))->last;
    Builder builder = builder_before(dispatch);
    branch_to_switch(dispatch, build_disguised(mutator, &builder, scope, -1));
    for (Block *last = dispatch->block; count--;) {
        Block *to = join;
        if (choice_percent(mutator->choice, 85)) {
            to = last = block_new(mutator->function, SPAN("never.case"), last);
            fill_entries(mutator, scope, block_branch_to(to, join));
        }
        fill_entries(mutator, scope, edge_add_case(dispatch, number_i32(mutator, count), to));
    }
    return true;
}

/* Every value of the function may be used in unreachable code, so the scope is drawn from anywhere. */
bool mutate_dead_predecessor(Mutator *mutator) {
    Block *join = pick_block(mutator, is_join_to_widen);
    if (!join && !(join = pick_block(mutator, can_branch_to)))
        return false;
    Values scope = scope_before(mutator, CHOICE_IN(mutator->choice, mutator_tree(mutator)->order)->last);
    Block *dead = block_new(mutator->function, SPAN("dead"), join->previous);
    Builder builder = builder_at_end(dead);
    Type *type = join->first->op == OP_PHI && type_is_int(join->first->value.type) ? join->first->value.type
                                                                                   : mutator_i32(mutator);
    Value *own = named(build_binary_int(&builder, OP_ADD, any_value(mutator, scope, type), 1), "dead.value");
    if (choice_percent(mutator->choice, 60))
        instruction_set_operand(as_instruction(own), 0, own);
    for (uint32_t weight = scope.count / 4 + 1; weight; weight--)
        VECTOR_PUSH(&mutator->scratch, scope, own);
    if (choice_percent(mutator->choice, 50))
        build_branch(&builder, named(build_compare_int(&builder, ICMP_EQ, own, 0), "dead.done"), join, dead);
    else
        block_branch_to(dead, join);
    fill_entries(mutator, scope, dead->last->successors.items[0]);
    return true;
}

static bool is_two_way_branch(Mutator *mutator, Instruction *branch) {
    (void)mutator;
    return branch->op == OP_BR && !branch->opaque && branch->successors.count == 2 &&
           branch->successors.items[0]->count == 1;
}

/* Where code has an address space of its own, a block's address has another type. */
bool mutate_indirect_branch(Mutator *mutator) {
    const Function *function = mutator->function;
    if (!mutator_is_modern(mutator) || span_find(mutator->module->data_layout, "P") ||
        function->value.type->address_space || span_find(function->attributes, "addrspace"))
        return false;
    Instruction *branch = pick_instruction(mutator, is_two_way_branch);
    if (!branch)
        return false;
    Value *addresses[2];
    for (uint32_t i = 0; i < 2; i++)
        addresses[i] = constant_block_address(edge_split(branch->successors.items[i], SPAN("indirect")));
    Builder builder = builder_before(branch);
    Value *target = build_select(&builder, instruction_operand(branch, 0), addresses[0], addresses[1]);
    instruction_set_operand(branch, 0, named(target, "target"));
    branch->op = OP_INDIRECTBR;
    edge_add(branch, CHOICE_IN(mutator->choice, branch->successors)->to);
    return true;
}

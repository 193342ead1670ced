/* Valid mutations of where control goes. */
#include "core/ir/ssa.h"
#include "mutate/engine/values.h"

enum { TARGET_ATTEMPTS = 4 };

/* Before 15, LLVM rejects a phi with no entries. */
static bool can_lose(const Edge *edge) {
    return edge->count > 1 || edge->to->predecessors.count > 1 || edge->to->first->op != OP_PHI;
}

static bool is_reachable_branch(Mutator *mutator, Instruction *terminator) {
    return is_plain_branch(terminator) && dominators_reach(mutator_tree(mutator), terminator->block);
}

static void repair(const Mutator *mutator) {
    ssa_repair_with(mutator->function, (RepairOptions){.suffix = ".new", .zero_for_undef = mutator->probing});
}

bool mutate_retarget_edge(Mutator *mutator) {
    for (uint32_t i = 0; i < TARGET_ATTEMPTS; i++) {
        Instruction *branch = pick_instruction(mutator, is_reachable_branch);
        Block *target = pick_block(mutator, can_branch_to);
        if (!branch || !target)
            return false;
        uint32_t label = choice_below(mutator->choice, branch->successors.count);
        if (branch->successors.items[label]->to == target || !can_lose(branch->successors.items[label]))
            continue;
        Values scope = scope_before(mutator, branch);
        fill_entries(mutator, scope, edge_retarget(branch, label, target));
        repair(mutator);
        return true;
    }
    return false;
}

static Value *build_any_condition(Mutator *mutator, Builder *builder, Values scope) {
    Value *left = scope_pick(mutator, scope, type_is_int);
    if (!left)
        return build_truth(mutator, builder, scope, choice_percent(mutator->choice, 50));
    if (type_is_bool(left->type))
        return left;
    Predicate predicate = choice_between(mutator->choice, ICMP_EQ, ICMP_SLE);
    return named(build_compare(builder, predicate, left, any_value(mutator, scope, left->type)), "stay");
}

bool mutate_add_edge(Mutator *mutator) {
    Instruction *cut = pick_cut(mutator, NULL);
    Block *target = pick_block(mutator, can_branch_to);
    if (!cut || !target)
        return false;
    Values scope = scope_before(mutator, cut);
    Block *head = cut->block;
    cut_before(mutator, cut, "stayed");
    Builder builder = builder_before(head->last);
    Value *condition = build_any_condition(mutator, &builder, scope);
    fill_entries(mutator, scope, branch_aside(head->last, condition, target));
    repair(mutator);
    return true;
}

static bool has_several_labels(Mutator *mutator, Instruction *terminator) {
    (void)mutator;
    return is_plain_branch(terminator) && terminator->successors.count > 1;
}

/* Fewer edges only make more things dominate, so nothing needs repair. */
bool mutate_remove_edge(Mutator *mutator) {
    Instruction *branch = pick_instruction(mutator, has_several_labels);
    if (!branch)
        return false;
    uint32_t label = choice_between(mutator->choice, branch->op == OP_SWITCH, branch->successors.count - 1);
    if (!can_lose(branch->successors.items[label]))
        return false;
    edge_remove_label(branch, label);
    if (branch->op == OP_BR) {
        branch->operands.count = 0;
        branch->trailer = (Span){0};
        instruction_changed(branch);
    }
    return true;
}

bool mutate_swap_targets(Mutator *mutator) {
    Instruction *branch = pick_instruction(mutator, has_several_labels);
    if (!branch)
        return false;
    Edge **one = &CHOICE_IN(mutator->choice, branch->successors);
    for (uint32_t i = 0; i < branch->successors.count; i++) {
        Edge *other = branch->successors.items[i];
        if (other == *one)
            continue;
        branch->successors.items[i] = *one;
        *one = other;
        instruction_changed(branch);
        return true;
    }
    return false;
}

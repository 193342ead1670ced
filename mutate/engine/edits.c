/* Small edits that many mutations share. */
#include "mutate/engine/site.h"

enum { LONGEST_STEM = 32 };

bool can_add_attributes(const Function *function) { return !span_find(function->attributes, "addrspace("); }

bool add_attributes(Function *function, Span attributes) {
    if (!can_add_attributes(function))
        return false;
    Span old = function->attributes, first = span_before(old, " ");
    size_t place = span_ends_with(first, "unnamed_addr") ? first.length : 0;
    Span before = span_slice(old, 0, place), after = span_trim(span_slice(old, place, old.length));
    function->attributes = span_trim(span_of(arena_printf(function->module->arena, "%.*s %.*s %.*s", SPAN_ARGS(before),
                                                          SPAN_ARGS(attributes), SPAN_ARGS(after))));
    return true;
}

Span derived_name(Mutator *mutator, Span name, const char *suffix) {
    if (name.length == 0 || name.length > LONGEST_STEM)
        return span_of(suffix);
    Arena *arena = mutator->module->arena;
    return arena_concat(arena, arena_concat(&mutator->scratch, name, SPAN(".")), span_of(suffix));
}

Block *cut_before(Mutator *mutator, Instruction *instruction, const char *suffix) {
    return block_split(instruction, derived_name(mutator, instruction->block->name, suffix));
}

/* The branch is changed where it stands, so that its edges keep their phi operands. */
static void set_selector(Instruction *branch, Value *selector) {
    branch->operands.count = 0;
    VECTOR_PUSH(branch->block->function->module->arena, branch->operands, selector);
    if (span_find(branch->trailer, "!prof"))
        branch->trailer = (Span){0};
    instruction_changed(branch);
}

Edge *branch_aside(Instruction *branch, Value *condition, Block *aside) {
    set_selector(branch, condition);
    return edge_add(branch, aside);
}

void branch_to_switch(Instruction *branch, Value *selector) {
    Module *module = branch->block->function->module;
    set_selector(branch, selector);
    branch->op = OP_SWITCH;
    if (branch->successors.count > 1)
        VECTOR_PUSH(module->arena, branch->operands, constant_zero(module, selector->type));
}

PhiOrder *phi_reorder(Mutator *mutator, Instruction *phi) {
    Arena *arena = mutator->module->arena;
    const Block *block = phi->block;
    const PhiOrder *old = phi_order(phi);
    PhiOrder *order = ARENA_NEW(arena, PhiOrder);
    order->edge_epoch = block->edge_epoch;
    for (uint32_t i = 0; old && i < old->entries.count; i++)
        VECTOR_PUSH(arena, order->entries, old->entries.items[i]);
    for (uint32_t i = 0; !old && i < block->predecessors.count; i++)
        for (uint32_t copy = 0; copy < block->predecessors.items[i]->count; copy++)
            VECTOR_PUSH(arena, order->entries, (PhiEntry){.edge = block->predecessors.items[i]});
    instruction_changed(phi);
    return phi->order = order;
}

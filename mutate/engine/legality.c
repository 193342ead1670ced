/* Which operands, values and places may be changed without breaking a rule of LLVM's. */
#include "core/ir/ssa.h"
#include "mutate/engine/site.h"

enum { MOST_COMPUTED_ENTRIES = 64, MOST_TYPE_PARTS = 64, MOST_ELEMENTS = 1024, LONGEST_RUN = 64 };

/* Whether the instruction stands between a call and a return that must stay together. A plain `tail` counts too: under
 * some calling conventions the stack is promised not to grow. So does being deep in a run of bitcasts and debug
 * records, since walking to its end from each of them would be quadratic. */
static bool is_bound_to_call(const Instruction *instruction) {
    const Instruction *after = instruction, *before = instruction->previous;
    for (uint32_t run = 0; after->next && (after->op == OP_BITCAST || instruction_is_debug(after)); after = after->next)
        if (++run > LONGEST_RUN)
            return true;
    if (after->op != OP_RET)
        return false;
    while (before && (before->op == OP_BITCAST || instruction_is_debug(before)))
        before = before->previous;
    return before && before->op == OP_CALL &&
           (before->flags & (FLAG_MUSTTAIL | FLAG_TAIL) ||
            intrinsic_table[instruction_intrinsic(before)].precedes_return);
}

bool can_insert_before(const Instruction *instruction) {
    const Instruction *owner = instruction;
    if (is_bound_to_call(instruction))
        return false;
    while (owner->op == OP_DEBUG_RECORD && owner->next)
        owner = owner->next;
    return owner->op != OP_PHI && !instruction_is_pad(owner);
}

/* `budget` bounds the walk, since named structs can nest deeply and share their parts. */
static bool parts_are_plain(const Type *type, uint32_t *budget) {
    if (*budget == 0)
        return false;
    --*budget;
    if (type->kind == TYPE_OTHER)
        return span_is(type->name, "fp128") || span_is(type->name, "x86_fp80") || span_is(type->name, "ppc_fp128");
    if (type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY)
        return type->count <= MOST_ELEMENTS && parts_are_plain(type->element, budget);
    for (uint64_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        if (!parts_are_plain(type->fields[i], budget))
            return false;
    return type->kind >= TYPE_INT && type->kind <= TYPE_STRUCT;
}

bool type_is_plain(const Type *type) {
    uint32_t budget = MOST_TYPE_PARTS;
    return parts_are_plain(type, &budget);
}

/* A swifterror or inalloca slot is opaque, and so not free. Any other slot is free, since the operands of lifetime
 * markers are not. */
bool value_is_free(const Function *function, const Value *value) {
    const Instruction *definition = as_instruction(value);
    if (!type_is_plain(value->type))
        return false;
    if (value->kind == VALUE_ARGUMENT && value->type->kind == TYPE_POINTER && function->traits & TRAIT_SWIFTERROR)
        return false;
    if (definition && definition->op == OP_ALLOCA)
        return !definition->opaque;
    return !value_is_local(value) || ssa_can_merge(value);
}

/* An intrinsic or inline assembly may require a constant or an alloca. A pure intrinsic takes any first argument, and
 * any value where it has a local one. */
static bool argument_is_free(Use use) {
    const Instruction *call = use.user;
    const Function *callee = instruction_callee(call);
    ValueKind callee_kind = instruction_operand(call, 0)->kind;
    if (use.index == 0 || use.index > call->argument_count || callee_kind == CONSTANT_ASM ||
        callee_kind == CONSTANT_TEXT)
        return false;
    if (callee && callee->intrinsic)
        return intrinsic_is_pure(callee->intrinsic) && (use.index == 1 || value_is_local(use_value(use)));
    return use_value(use)->type->kind != TYPE_POINTER || !(call->traits & (TRAIT_INALLOCA | TRAIT_SWIFTERROR));
}

/* How many leading operands need not be constants. */
static uint32_t free_operand_count(const Instruction *user) {
    switch (user->op) {
    case OP_SWITCH:
    case OP_EXTRACTVALUE: return 1;
    case OP_GETELEMENTPTR:
    case OP_SHUFFLEVECTOR:
    case OP_INSERTVALUE: return 2;
    default: return UINT32_MAX;
    }
}

bool operand_is_free(Use use) {
    const Instruction *user = use.user;
    const Value *value = use_value(use);
    if (op_table[user->op].class == CLASS_PAD || user->op == OP_DEBUG_RECORD || user->op == OP_UNKNOWN ||
        user->op == OP_ALLOCA || !value_is_free(user->block->function, value) || is_bound_to_call(user))
        return false;
    if (instruction_is_call(user))
        return argument_is_free(use);
    return value_is_local(value) || (!user->opaque && use.index < free_operand_count(user));
}

bool is_plain_branch(const Instruction *terminator) {
    return (terminator->op == OP_BR || terminator->op == OP_SWITCH) && !terminator->opaque;
}

bool is_merging_phi(Mutator *mutator, Instruction *phi) {
    (void)mutator;
    return phi->op == OP_PHI && !phi->opaque && phi->operands.count > 1;
}

bool can_branch_to(Mutator *mutator, Block *block) {
    return block->previous && dominators_reach(mutator_tree(mutator), block) && !block_is_pad(block);
}

bool can_compute_entries(const Block *block) {
    Edges edges = block->predecessors;
    if (edges.count == 0 || edges.count > MOST_COMPUTED_ENTRIES)
        return false;
    for (uint32_t i = 0; i < edges.count; i++)
        if (!is_plain_branch(edges.items[i]->from->last))
            return false;
    return true;
}

#include "mutate/engine/site.h"

#include "core/ir/ssa.h"
#include "mutate/engine/limits.h"

enum { LONGEST_STEM = 32, MOST_COMPUTED_ENTRIES = 64, MOST_TYPE_PARTS = 64, MOST_ELEMENTS = 1024 };

Block *pick_block(Mutator *mutator, bool (*fits)(Mutator *, Block *)) {
    Blocks found = {0};
    FOR_BLOCKS (block, mutator->function)
        if (fits(mutator, block))
            VECTOR_PUSH(&mutator->scratch, found, block);
    return found.count ? CHOICE_IN(mutator->choice, found) : NULL;
}

Instruction *pick_instruction(Mutator *mutator, bool (*fits)(Mutator *, Instruction *)) {
    Instructions found = {0};
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (instruction, block)
            if (fits(mutator, instruction))
                VECTOR_PUSH(&mutator->scratch, found, instruction);
    return found.count ? CHOICE_IN(mutator->choice, found) : NULL;
}

/* Draws until one is free, which is cheaper than asking that of every operand. */
Use pick_use(Mutator *mutator, bool (*fits)(Mutator *, Use)) {
    UseVector found = {0};
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (user, block)
            for (Use use = {user, 0}; use.index < user->operands.count; use.index++)
                if (fits(mutator, use))
                    VECTOR_PUSH(&mutator->scratch, found, use);
    while (found.count) {
        Use *use = &CHOICE_IN(mutator->choice, found);
        if (operand_is_free(*use))
            return *use;
        *use = VECTOR_POP(found);
    }
    return (Use){0};
}

Edges splittable_edges(Mutator *mutator) {
    const Dominators *tree = mutator_tree(mutator);
    Edges found = {0};
    FOR_BLOCKS (block, mutator->function)
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            Edge *edge = block->predecessors.items[i];
            if (dominators_reach(tree, edge->from) && edge_can_split(edge))
                VECTOR_PUSH(&mutator->scratch, found, edge);
        }
    return found;
}

Edge *pick_edge_below(Mutator *mutator, const Block *block) {
    Edges edges = splittable_edges(mutator);
    uint32_t count = 0;
    for (uint32_t i = 0; i < edges.count; i++)
        if (block_dominates(mutator_tree(mutator), block, edges.items[i]->from))
            edges.items[count++] = edges.items[i];
    return count ? edges.items[choice_below(mutator->choice, count)] : NULL;
}

/* A plain `tail` counts too: under some calling conventions the stack is promised not to grow. */
static bool is_bound_to_call(const Instruction *instruction) {
    const Instruction *after = instruction, *before = instruction->previous;
    while (after->next && (after->op == OP_BITCAST || instruction_is_debug(after)))
        after = after->next;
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
    while (owner->op == OP_DEBUG_RECORD && owner->next)
        owner = owner->next;
    return owner->op != OP_PHI && !instruction_is_pad(owner) && !is_bound_to_call(instruction);
}

static bool belongs_in_entry(const Instruction *instruction) {
    return instruction->op == OP_ALLOCA || intrinsic_table[instruction_intrinsic(instruction)].stays_in_entry;
}

bool can_cut_entry_before(const Instruction *instruction) {
    while (instruction && !belongs_in_entry(instruction))
        instruction = instruction->next;
    return !instruction;
}

/* A debug record belongs to the instruction after it, so the cut goes before both. */
static void list_cuts(Arena *arena, const Block *block, Instructions *cuts) {
    for (Instruction *each = block->last; each && (block->previous || !belongs_in_entry(each)); each = each->previous)
        if (!(each->previous && each->previous->op == OP_DEBUG_RECORD) && can_insert_before(each))
            VECTOR_PUSH(arena, *cuts, each);
}

Instruction *pick_cut(Mutator *mutator, Block *block) {
    Instructions cuts = {0};
    if (block)
        list_cuts(&mutator->scratch, block, &cuts);
    else
        FOR_BLOCKS (each, mutator->function)
            list_cuts(&mutator->scratch, each, &cuts);
    return cuts.count ? CHOICE_IN(mutator->choice, cuts) : NULL;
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

/* A swifterror or inalloca slot is opaque. Any other may be merged, so long as lifetime markers keep the slot itself.
 */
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

/* Intrinsics and inline assembly may want a constant or an alloca; those that only compute take any first argument. */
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
    const PhiOrder *old = phi->order && phi->order->edge_epoch == block->edge_epoch ? phi->order : NULL;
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

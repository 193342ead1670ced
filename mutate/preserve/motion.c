/* Preserving mutations that move computation across phis. */
#include "mutate/engine/values.h"

/* Whether it can be speculated: at worst its result is poison. */
static bool is_harmless(const Instruction *instruction) {
    Op op = instruction->op;
    OpClass class = op_table[op].class;
    if (instruction->opaque || !type_is_plain(instruction->value.type) || (op >= OP_UDIV && op <= OP_SREM))
        return false;
    return class == CLASS_INT_BINARY || class == CLASS_FLOAT_BINARY || class == CLASS_CAST || class == CLASS_COMPARE ||
           op == OP_FNEG || op == OP_GETELEMENTPTR || op == OP_SELECT || op == OP_EXTRACTVALUE || op == OP_INSERTVALUE;
}

static Instruction *own_definition(const Instruction *user, uint32_t index) {
    Instruction *definition = as_instruction(instruction_operand(user, index));
    return definition && definition->block == user->block ? definition : NULL;
}

static bool can_push_from(Mutator *mutator, Block *block) {
    return block->first->op == OP_PHI && can_compute_entries(block) && can_branch_to(mutator, block);
}

static bool can_push(Mutator *mutator, Instruction *instruction) {
    (void)mutator;
    bool uses_phi = false;
    if (!is_harmless(instruction))
        return false;
    for (uint32_t i = 0; i < instruction->operands.count; i++) {
        const Instruction *definition = own_definition(instruction, i);
        if (definition && (definition->op != OP_PHI || !operand_is_free((Use){instruction, i})))
            return false;
        uses_phi |= definition != NULL;
    }
    return uses_phi;
}

bool mutate_push_through_phi(Mutator *mutator) {
    Instruction *pushed = pick_instruction_in(mutator, can_push_from, can_push);
    if (!pushed)
        return false;
    Block *block = pushed->block;
    Instruction *phi = phi_new(block, NULL, pushed->value.type, pushed->value.name);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        Instruction *copy = instruction_clone(mutator->function, pushed);
        copy->value.name = derived_name(mutator, pushed->value.name, "pre");
        for (uint32_t j = 0; j < copy->operands.count; j++)
            if (own_definition(pushed, j))
                instruction_set_operand(copy, j, phi_incoming(own_definition(pushed, j), edge));
        instruction_insert(copy, edge->from, edge->from->last);
        phi_set(phi, edge, &copy->value);
    }
    instruction_remove(pushed);
    function_replace_uses(mutator->function, &pushed->value, &phi->value);
    return true;
}

/* Code goes right after the phis, so the block must have room there. */
static bool can_replace_phis(Mutator *mutator, Block *block) {
    return block->first->op == OP_PHI && can_branch_to(mutator, block) && can_insert_before(block_first_non_phi(block));
}

static void replace_phi(Mutator *mutator, Instruction *phi, Value *replacement) {
    replacement->name = phi->value.name;
    instruction_remove(phi);
    function_replace_uses(mutator->function, &phi->value, replacement);
}

static bool can_pull(Mutator *mutator, Instruction *phi) {
    (void)mutator;
    const Instruction *model = phi->op == OP_PHI && phi->operands.count ? as_instruction(phi->operands.items[0]) : NULL;
    if (!model || (op_table[model->op].class != CLASS_INT_BINARY && op_table[model->op].class != CLASS_FLOAT_BINARY))
        return false;
    for (uint32_t i = 0; i < phi->operands.count; i++) {
        Instruction *entry = as_instruction(instruction_operand(phi, i));
        if (!entry || entry->op != model->op || !is_harmless(entry) || !operand_is_free((Use){entry, 0}) ||
            !operand_is_free((Use){entry, 1}))
            return false;
    }
    return type_is_plain(phi->value.type);
}

bool mutate_pull_through_phi(Mutator *mutator) {
    Instruction *phi = pick_instruction_in(mutator, can_replace_phis, can_pull), *sides[2];
    if (!phi)
        return false;
    for (uint32_t side = 0; side < 2; side++) {
        Span name = derived_name(mutator, phi->value.name, side ? "right" : "left");
        sides[side] = phi_new(phi->block, phi, phi->value.type, name);
        for (uint32_t i = 0; i < phi->operands.count; i++)
            instruction_set_operand(sides[side], i, instruction_operand(as_instruction(phi->operands.items[i]), side));
    }
    Builder builder = builder_before(block_first_non_phi(phi->block));
    Op op = as_instruction(phi->operands.items[0])->op;
    replace_phi(mutator, phi, build_binary(&builder, op, &sides[0]->value, &sides[1]->value));
    return true;
}

static bool can_retype_in(Mutator *mutator, Block *block) {
    return can_replace_phis(mutator, block) && can_compute_entries(block);
}

static bool can_retype(Mutator *mutator, Instruction *phi) {
    (void)mutator;
    const Type *type = phi->value.type;
    return phi->op == OP_PHI && (type_is_int(type) || type_is_float(type) || type->kind == TYPE_POINTER);
}

/* A type that holds every value of `type` bit for bit; in member `member`, if it has members. */
static Type *pick_carrier(Mutator *mutator, Type *type, uint32_t *member) {
    TypeTable *types = mutator_types(mutator);
    uint32_t kind = choice_below(mutator->choice, 5), count = choice_skewed(mutator->choice, 1, 5);
    *member = choice_below(mutator->choice, count);
    if (kind < 2 && type_is_int(type) && type->bits < WIDE_BITS)
        return type_int(types, choice_skewed(mutator->choice, type->bits + 1, WIDE_BITS));
    if (kind < 2 && type_is_float(type))
        return type_int(types, type->bits);
    if (kind < 3 && type->kind != TYPE_POINTER)
        return type_vector(types, type, count);
    if (kind < 4)
        return type_array(types, type, count);
    *member = 1;
    return type_struct(types, (Type *[]){type_int(types, 8), type}, 2);
}

bool mutate_retype_phi(Mutator *mutator) {
    Instruction *phi = pick_instruction_in(mutator, can_retype_in, can_retype);
    if (!phi)
        return false;
    uint32_t member;
    Type *type = phi->value.type, *carrier = pick_carrier(mutator, type, &member);
    Op widen = choice_percent(mutator->choice, 50) ? OP_ZEXT : OP_SEXT;
    Instruction *carried = phi_new(phi->block, phi, carrier, derived_name(mutator, phi->value.name, "carried"));
    for (Use use = {carried, 0}; use.index < carried->operands.count; use.index++) {
        Builder builder = builder_before(use_block(use)->last);
        Value *entry = instruction_operand(phi, use.index);
        entry = type_is_int(carrier) ? build_unary(&builder, type_is_int(type) ? widen : OP_BITCAST, entry, carrier)
                                     : build_insert(&builder, constant_zero(mutator->module, carrier), entry, member);
        use_set(use, named(entry, "packed"));
    }
    Builder builder = builder_before(block_first_non_phi(phi->block));
    replace_phi(mutator, phi,
                type_is_int(carrier)
                    ? build_unary(&builder, type_is_int(type) ? OP_TRUNC : OP_BITCAST, &carried->value, type)
                    : build_extract(&builder, &carried->value, member));
    return true;
}

static bool is_scalar_select(Mutator *mutator, Instruction *select) {
    (void)mutator;
    return select->op == OP_SELECT && !select->opaque && type_is_bool(instruction_operand(select, 0)->type) &&
           operand_is_free((Use){select, 1}) && operand_is_free((Use){select, 2});
}

/* The condition is frozen, because a select on poison only gives poison but a branch on it is undefined behaviour. */
bool mutate_select_to_phi(Mutator *mutator) {
    Instruction *select = mutator_is_modern(mutator) ? pick_instruction(mutator, is_scalar_select) : NULL;
    if (!select || (!select->block->previous && !can_cut_entry_before(select)))
        return false;
    Block *head = select->block, *tail = cut_before(mutator, select, "selected");
    Block *side = block_new(mutator->function, SPAN("select.false"), head);
    Builder builder = builder_before(head->last);
    Value *condition = instruction_operand(select, 0);
    branch_aside(head->last, named(build_unary(&builder, OP_FREEZE, condition, condition->type), "frozen"), side);
    block_branch_to(side, tail);
    Instruction *phi = phi_new(tail, NULL, select->value.type, (Span){0});
    for (uint32_t i = 0; i < 2; i++)
        instruction_set_operand(phi, i, instruction_operand(select, i + 1));
    replace_phi(mutator, select, &phi->value);
    return true;
}

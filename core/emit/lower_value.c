/* Constants, and the instructions that compute values, taken apart into their leaves. */
#include "core/emit/lowering.h"

uint32_t lower_leaf_count(Lowering *lowering, const Type *type) {
    return type->kind == TYPE_VOID ? 0 : layout_leaf_count(&lowering->layouts, type);
}

const Type *lower_leaf_type(Lowering *lowering, const Type *type, uint32_t leaf) {
    if (type_is_leaf(type))
        return type;
    return layout_leaves(&lowering->layouts, layout_of(&lowering->layouts, type))[leaf].layout->type;
}

Value **lower_new_leaves(Lowering *lowering, const Type *type) {
    uint32_t count = lower_leaf_count(lowering, type);
    lowering->leaves_left -= count > 1 ? count : 0;
    if (lowering->leaves_left < 0)
        lowering->objection = LOWER_TOO_LARGE;
    return ARENA_ARRAY(lowering->arena, Value *, count + 1);
}

static Value **uniform(Lowering *lowering, const Type *type, Wide bits) {
    Value **leaves = lower_new_leaves(lowering, type);
    for (uint32_t i = 0; i < lower_leaf_count(lowering, type); i++)
        leaves[i] = lower_constant(lowering, lower_leaf_type(lowering, type, i), bits);
    return leaves;
}

static Value **refuse(Lowering *lowering, const Type *type, const char *objection) {
    lowering->objection = objection;
    return uniform(lowering, type, 0);
}

static Value **lower_aggregate(Lowering *lowering, const Constant *aggregate) {
    const Type *type = aggregate->value.type;
    Value **leaves = lower_new_leaves(lowering, type), **next = leaves;
    for (uint64_t i = 0; i < type->count; i++) {
        const Value *element = aggregate->elements[i];
        if (!model_types_alike(element->type, type_member(type, i)))
            return refuse(lowering, type, MODEL_UNKNOWN_CONSTANT);
        uint32_t count = lower_leaf_count(lowering, element->type);
        memcpy(next, lower_leaves(lowering, element), count * sizeof *next);
        next += count;
    }
    return leaves;
}

/* A constant division is refused, because the lowered code would run it even on paths that do not use it. */
static Value **lower_expression(Lowering *lowering, const Constant *constant) {
    const Instruction *expression = constant->expression;
    if (lowering->depth > LAYOUT_MOST_DEPTH || expression->value.type != constant->value.type ||
        (expression->op >= OP_UDIV && expression->op <= OP_SREM) || !model_folds(&lowering->layouts, expression))
        return refuse(lowering, constant->value.type, MODEL_UNKNOWN_CONSTANT);
    lowering->depth++;
    Value **leaves = lower_instruction(lowering, expression);
    lowering->depth--;
    return leaves;
}

static Value **lower_pointer(Lowering *lowering, const Value *value) {
    if (value->type->kind != TYPE_POINTER)
        return refuse(lowering, value->type, MODEL_UNKNOWN_CONSTANT);
    if (as_function(value))
        return uniform(lowering, value->type, lower_function_number(as_function(value)));
    if (as_global(value)) {
        if (!lowering->globals[value->id])
            return refuse(lowering, value->type, "a global is not defined here, or its type is not modelled");
        Value **leaves = lower_new_leaves(lowering, value->type);
        *leaves = &lowering->globals[value->id]->value;
        return leaves;
    }
    if (value->kind == CONSTANT_BLOCK_ADDRESS && as_constant(value)->block)
        return uniform(lowering, value->type, lower_block_number(as_constant(value)->block));
    return refuse(lowering, value->type, MODEL_UNKNOWN_CONSTANT);
}

Value **lower_leaves(Lowering *lowering, const Value *value) {
    switch (value->kind) {
    case VALUE_INSTRUCTION:
    case VALUE_ARGUMENT:
        return lowering->leaves[value->id] ? lowering->leaves[value->id]
                                           : refuse(lowering, value->type, "an operand is used before it is defined");
    case CONSTANT_INT:
    case CONSTANT_FLOAT: return uniform(lowering, value->type, as_constant(value)->bits);
    case CONSTANT_ZERO:
    case CONSTANT_UNDEF:
    case CONSTANT_POISON: return uniform(lowering, value->type, 0);
    case CONSTANT_AGGREGATE: return lower_aggregate(lowering, as_constant(value));
    case CONSTANT_EXPRESSION: return lower_expression(lowering, as_constant(value));
    default: return lower_pointer(lowering, value);
    }
}

/* Whether a lane's index is `lane`; NULL if the index is too narrow ever to be. */
static Value *is_lane(Lowering *lowering, Value *index, uint32_t bits, uint32_t lane) {
    return lane > wide_mask(bits) ? NULL
                                  : lower_compare(lowering, ICMP_EQ, bits, index, lower_number(lowering, bits, lane));
}

static void lower_lane_access(Lowering *lowering, const Instruction *access, Value **result) {
    bool inserts = access->op == OP_INSERTELEMENT;
    uint32_t count = lower_leaf_count(lowering, instruction_operand(access, 0)->type);
    uint32_t bits = instruction_operand(access, 1 + inserts)->type->bits;
    Value **lanes = lower_operand(lowering, access, 0), *index = lower_operand(lowering, access, 1 + inserts)[0];
    Value *member = inserts ? lower_operand(lowering, access, 1)[0] : NULL;
    Wide known;
    memcpy(result, lanes, (inserts ? count : 1) * sizeof *lanes);
    if (value_as_int(index, &known)) {
        result[inserts ? known % count : 0] = inserts ? member : lanes[known % count];
        return;
    }
    for (uint32_t lane = !inserts; lane < count; lane++) {
        Value *chosen = is_lane(lowering, index, bits, lane), **changed = &result[inserts ? lane : 0];
        if (chosen)
            *changed = build_select(&lowering->builder, chosen, inserts ? member : lanes[lane], *changed);
    }
}

static void lower_shuffle(Lowering *lowering, const Instruction *shuffle, Value **result) {
    Value **first = lower_operand(lowering, shuffle, 0), **second = lower_operand(lowering, shuffle, 1);
    uint32_t count = lower_leaf_count(lowering, instruction_operand(shuffle, 0)->type);
    for (uint32_t i = 0; i < shuffle->value.type->count; i++) {
        uint32_t lane = model_shuffled_lane(shuffle, i);
        result[i] = lane == UINT32_MAX ? first[0] : lane < count ? first[lane] : second[lane - count];
    }
}

static void lower_member_access(Lowering *lowering, const Instruction *access, Value **result) {
    uint32_t first = layout_indexed_leaf(&lowering->layouts, access);
    bool inserts = access->op == OP_INSERTVALUE;
    memcpy(result, lower_operand(lowering, access, 0) + (inserts ? 0 : first),
           lower_leaf_count(lowering, access->value.type) * sizeof *result);
    if (inserts)
        memcpy(result + first, lower_operand(lowering, access, 1),
               lower_leaf_count(lowering, instruction_operand(access, 1)->type) * sizeof *result);
}

/* A bitcast that changes the number of lanes, as a little-endian target does it. */
static void lower_regrouping(Lowering *lowering, const Instruction *cast, Value **result) {
    const Type *from = type_scalar(instruction_operand(cast, 0)->type), *to = type_scalar(cast->value.type);
    Value **lanes = lower_operand(lowering, cast, 0);
    for (uint32_t i = 0; i < lower_leaf_count(lowering, cast->value.type); i++) {
        Value *bits = lower_number(lowering, to->bits, 0);
        for (uint32_t done = 0, skipped; done < to->bits; done += from->bits - skipped) {
            skipped = (i * to->bits + done) % from->bits;
            Value *piece = lower_to_bits(lowering, from, lanes[(i * to->bits + done) / from->bits]);
            piece = lower_binary_number(lowering, OP_LSHR, from->bits, piece, skipped);
            piece = lower_resize(lowering, piece, from->bits, to->bits, false);
            piece = lower_binary_number(lowering, OP_SHL, to->bits, piece, done);
            bits = build_binary(&lowering->builder, OP_OR, piece, bits);
        }
        result[i] = lower_from_bits(lowering, to, bits);
    }
}

static void lower_select(Lowering *lowering, const Instruction *select, Value **result) {
    Value **conditions = lower_operand(lowering, select, 0), **first = lower_operand(lowering, select, 1);
    Value **second = lower_operand(lowering, select, 2);
    bool by_lane = instruction_operand(select, 0)->type->kind == TYPE_VECTOR;
    for (uint32_t i = 0; i < lower_leaf_count(lowering, select->value.type); i++)
        result[i] = build_select(&lowering->builder, conditions[by_lane ? i : 0], first[i], second[i]);
}

static void lower_lanewise(Lowering *lowering, const Instruction *instruction, Value **result) {
    uint32_t count = lower_leaf_count(lowering, instruction->value.type);
    if (count != lower_leaf_count(lowering, instruction_operand(instruction, 0)->type)) {
        lower_regrouping(lowering, instruction, result);
        return;
    }
    Value **first = lower_operand(lowering, instruction, 0);
    Value **second = instruction->operands.count > 1 ? lower_operand(lowering, instruction, 1) : first;
    for (uint32_t i = 0; i < count; i++)
        result[i] = lower_operation(lowering, instruction, first[i], second[i]);
}

Value **lower_instruction(Lowering *lowering, const Instruction *instruction) {
    Value **result = lower_new_leaves(lowering, instruction->value.type);
    switch (instruction->op) {
    case OP_CALL:
    case OP_INVOKE:
    case OP_CALLBR:
        if (instruction_operand(instruction, 0)->kind == CONSTANT_ASM)
            return instruction->value.type->kind == TYPE_VOID ? result : lower_operand(lowering, instruction, 1);
        (instruction_intrinsic(instruction) ? lower_intrinsic : lower_call)(lowering, instruction, result);
        break;
    case OP_FREEZE: return lower_operand(lowering, instruction, 0);
    case OP_ALLOCA: *result = lower_allocation(lowering, instruction); break;
    case OP_LOAD:
    case OP_STORE: lower_access(lowering, instruction, result); break;
    case OP_GETELEMENTPTR: lower_address(lowering, instruction, result); break;
    case OP_SELECT: lower_select(lowering, instruction, result); break;
    case OP_EXTRACTELEMENT:
    case OP_INSERTELEMENT: lower_lane_access(lowering, instruction, result); break;
    case OP_SHUFFLEVECTOR: lower_shuffle(lowering, instruction, result); break;
    case OP_EXTRACTVALUE:
    case OP_INSERTVALUE: lower_member_access(lowering, instruction, result); break;
    default: lower_lanewise(lowering, instruction, result); /* which refuses an opcode that it has no case for */
    }
    return result;
}

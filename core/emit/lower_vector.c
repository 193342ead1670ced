/* Vectors that stay whole. Each has its leaves as well, so any other operation can go lane by lane. */
#include "core/emit/lowering.h"

enum { MOST_LANES = 16, MOST_BYTES = 64 };

Type *lower_vector_type(Lowering *lowering, const Type *type) {
    if (!lowering->options.vectors || type->kind != TYPE_VECTOR || !type_is_c_scalar(type->element))
        return NULL;
    uint64_t lanes = type->count;
    if (lanes < 2 || lanes > MOST_LANES || lanes & (lanes - 1) || lanes * type->element->bits > 8 * MOST_BYTES)
        return NULL;
    return type_vector(&lowering->module->types, lower_type(lowering, type->element), lanes);
}

static Value *from_lanes(Lowering *lowering, Type *type, Value *const *lanes) {
    return &build(&lowering->builder, OP_INSERTVALUE, type, lanes, (uint32_t)type->count)->value;
}

Value *lower_whole_vector(Lowering *lowering, const Value *value) {
    if (value_is_local(value) && lowering->vectors[value->id])
        return lowering->vectors[value->id];
    Value **lanes = lower_leaves(lowering, value);
    return from_lanes(lowering, lower_vector_type(lowering, value->type), lanes);
}

Value **lower_vector_lanes(Lowering *lowering, const Type *type, Value *vector) {
    Value **lanes = lower_new_leaves(lowering, type);
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = build_extract(&lowering->builder, vector, i);
    return lanes;
}

static Value *shift_amounts(Lowering *lowering, const Instruction *shift, Type *type) {
    Value **given = lower_operand(lowering, shift, 1), *amounts[MOST_LANES];
    for (uint32_t i = 0; i < type->count; i++)
        amounts[i] = lower_shift_amount(lowering, given[i]);
    return from_lanes(lowering, type, amounts);
}

Value *lower_vector_operation(Lowering *lowering, const Instruction *instruction) {
    Type *type = lower_vector_type(lowering, instruction->value.type);
    Op op = instruction->op;
    bool selects = op == OP_SELECT && type_is_bool(instruction_operand(instruction, 0)->type);
    bool computes = (op >= OP_ADD && op <= OP_MUL) || (op >= OP_SHL && op <= OP_FMUL);
    if (!type || !(selects || computes))
        return NULL;
    Value *first = lower_whole_vector(lowering, instruction_operand(instruction, selects));
    Value *second = op >= OP_SHL && op <= OP_ASHR
                        ? shift_amounts(lowering, instruction, type)
                        : lower_whole_vector(lowering, instruction_operand(instruction, selects + 1));
    if (selects)
        return build_select(&lowering->builder, lower_operand(lowering, instruction, 0)[0], first, second);
    Value *result = build_binary(&lowering->builder, op, first, second);
    as_instruction(result)->flags = lower_wrap_flags(lowering, instruction);
    return result;
}

/* Choosing the meaning of a scalar operation, applying flags, and the values of constants. */
#include "core/interpreter/portable/state.h"

static const Cell zero;

Evaluation evaluate(const Interpreter *interpreter, Operation operation, const Cell *a, const Cell *b, const Cell *c) {
    if (operation.kind == TYPE_POINTER || operation.result_kind == TYPE_POINTER ||
        (operation.op == OP_SUB && a->doubts & b->doubts & DOUBT_ADDRESS))
        return evaluate_pointer(interpreter, operation, a, b);
    if (operation.kind == TYPE_INT && (operation.result_kind == TYPE_INT || operation.op == OP_BITCAST))
        return evaluate_integer(operation, a, b, c);
    return evaluate_float(operation, a, b, c);
}

Cell evaluation_settle(const Interpreter *interpreter, Evaluation evaluation, Instruction *instruction) {
    uint32_t broken = evaluation.broken & instruction->flags & ~(uint32_t)(FLAG_TAIL | FLAG_MUSTTAIL);
    if (!broken)
        return evaluation.cell;
    if (!interpreter->options.clear_broken_flags)
        return cell_in_doubt(evaluation.cell.doubts | DOUBT_POISON);
    instruction->flags &= ~broken;
    instruction_changed(instruction);
    return evaluation.cell;
}

static bool evaluate_at_depth(Interpreter *interpreter, const Value *constant, Cell *cells, uint32_t depth);

static bool evaluate_scalar(Interpreter *interpreter, const Value *constant, Cell *cell, uint32_t depth) {
    return type_is_leaf(constant->type) && evaluate_at_depth(interpreter, constant, cell, depth + 1);
}

static bool evaluate_address(Interpreter *interpreter, Instruction *address, Cell *cell, uint32_t depth) {
    const TypeLayout *indexed = layout_of(&interpreter->layouts, address->access_type);
    layout_rely_on(&interpreter->layouts, indexed, false);
    if (!evaluate_scalar(interpreter, instruction_operand(address, 0), cell, depth))
        return false;
    for (uint32_t i = 1; i < address->operands.count; i++) {
        Stride stride = layout_stride(&indexed, address, i);
        Cell index = cell_of(1);
        if (stride.index && !evaluate_scalar(interpreter, stride.index, &index, depth))
            return false;
        uint32_t bits = instruction_operand(address, i)->type->bits;
        *cell = evaluation_settle(interpreter, pointer_advance(interpreter, cell, &index, bits, stride.size), address);
    }
    return true;
}

static bool evaluate_expression(Interpreter *interpreter, Instruction *expression, Cell *cell, uint32_t depth) {
    if (!model_folds(&interpreter->layouts, expression))
        return false;
    if (expression->op == OP_GETELEMENTPTR)
        return evaluate_address(interpreter, expression, cell, depth);
    Cell operands[2] = {zero, zero};
    for (uint32_t i = 0; i < expression->operands.count; i++)
        if (!evaluate_scalar(interpreter, instruction_operand(expression, i), &operands[i], depth))
            return false;
    Evaluation evaluation = evaluate(interpreter, operation_of(expression), &operands[0], &operands[1], &zero);
    *cell = evaluation_settle(interpreter, evaluation, expression);
    return !evaluation.fault;
}

static bool evaluate_aggregate(Interpreter *interpreter, const Constant *aggregate, Cell *cells, uint32_t depth) {
    const Type *type = aggregate->value.type;
    for (uint64_t i = 0; i < type->count; i++) {
        const Value *element = aggregate->elements[i];
        if (!model_types_alike(element->type, type_member(type, i)) ||
            !evaluate_at_depth(interpreter, element, cells, depth + 1))
            return false;
        cells += layout_leaf_count(&interpreter->layouts, element->type);
    }
    return true;
}

static bool evaluate_uniform(Interpreter *interpreter, const Value *constant, Cell *cells, Cell each) {
    for (uint32_t i = layout_leaf_count(&interpreter->layouts, constant->type); i--;)
        cells[i] = each;
    return true;
}

static bool evaluate_at_depth(Interpreter *interpreter, const Value *value, Cell *cells, uint32_t depth) {
    const Constant *constant = (const Constant *)value;
    bool is_pointer = value->type->kind == TYPE_POINTER;
    if (depth > 2 * LAYOUT_MOST_DEPTH)
        return false;
    switch (value->kind) {
    case CONSTANT_INT:
    case CONSTANT_FLOAT: return !is_pointer && evaluate_uniform(interpreter, value, cells, cell_of(constant->bits));
    case CONSTANT_ZERO: return evaluate_uniform(interpreter, value, cells, zero);
    case CONSTANT_UNDEF: return evaluate_uniform(interpreter, value, cells, cell_in_doubt(DOUBT_UNDEF));
    case CONSTANT_POISON: return evaluate_uniform(interpreter, value, cells, cell_in_doubt(DOUBT_POISON));
    case VALUE_GLOBAL:
    case VALUE_FUNCTION:
        return is_pointer && evaluate_uniform(interpreter, value, cells, pointer_to_symbol(interpreter, value));
    case CONSTANT_BLOCK_ADDRESS:
        return is_pointer && constant->block &&
               evaluate_uniform(interpreter, value, cells, pointer_to_block(constant->block));
    case CONSTANT_AGGREGATE: return evaluate_aggregate(interpreter, constant, cells, depth);
    case CONSTANT_EXPRESSION:
        return constant->expression->value.type == value->type &&
               evaluate_expression(interpreter, constant->expression, cells, depth);
    default: return false;
    }
}

bool evaluate_constant(Interpreter *interpreter, const Value *constant, Cell *cells) {
    return evaluate_at_depth(interpreter, constant, cells, 0);
}

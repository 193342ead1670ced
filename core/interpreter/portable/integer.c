/* Integer operations on operands that may have doubts. execute.c has shortcuts for the commonest. */
#include "core/interpreter/portable/cell.h"

static bool takes_poison_flag(Operation operation) {
    return operation.intrinsic && strchr(intrinsic_table[operation.intrinsic].signature, 'f');
}

static const char *division_fault(Operation operation, const Cell *a, const Cell *b) {
    uint32_t bits = operation.bits;
    if (b->doubts)
        return "the divisor may be zero";
    if (!cell_bits(b, bits))
        return "division by zero";
    if ((operation.op == OP_UDIV || operation.op == OP_UREM) || cell_bits(b, bits) != wide_mask(bits))
        return NULL;
    if (a->doubts)
        return "signed division may overflow";
    return cell_bits(a, bits) == wide_mask(bits - 1) + 1 ? "signed division overflows" : NULL;
}

/* The result when an operand has doubts. Bits are not tracked one by one, so it is known only if the other operand
 * decides all of them, as in `and x, 0`. */
static Evaluation evaluate_in_doubt(Operation operation, const Cell *a, const Cell *b, uint32_t doubts) {
    uint32_t bits = operation.bits;
    const Cell *known = a->doubts ? b : a;
    Wide deciding = operation.op == OP_OR ? wide_mask(bits) : 0;
    Evaluation result = {cell_in_doubt(doubts), .broken = doubts & DOUBT_POISON ? 0 : ~0u};
    if (operation.op >= OP_SHL && operation.op <= OP_ASHR && (b->doubts || cell_bits(b, bits) >= bits))
        result.cell.doubts |= DOUBT_POISON;
    if (takes_poison_flag(operation) && (b->low & 1))
        result.cell.doubts |= DOUBT_POISON;
    if ((operation.op == OP_AND || operation.op == OP_OR || operation.op == OP_MUL) && !(doubts & DOUBT_POISON) &&
        !known->doubts && cell_bits(known, bits) == deciding)
        result.cell = cell_of(deciding);
    return result;
}

Evaluation evaluate_integer(Operation operation, const Cell *a, const Cell *b, const Cell *c) {
    const char *fault = operation.op >= OP_UDIV && operation.op <= OP_SREM ? division_fault(operation, a, b) : NULL;
    uint32_t doubts = a->doubts | b->doubts | c->doubts;
    if (fault)
        return (Evaluation){cell_in_doubt(b->doubts ? b->doubts : a->doubts), .fault = fault};
    if (doubts)
        return evaluate_in_doubt(operation, a, b, doubts);
    Wide x = cell_bits(a, operation.bits), y = cell_bits(b, operation.bits), z = cell_bits(c, operation.bits);
    Number number = integer_compute(operation, x, y, z);
    if (number.unsupported)
        return evaluation_unsupported();
    if (number.poison)
        return (Evaluation){.cell = cell_in_doubt(DOUBT_POISON)};
    return (Evaluation){cell_of(number.value), .broken = number.broken};
}

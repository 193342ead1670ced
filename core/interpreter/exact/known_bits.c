/* Which bits of an integer result stay known when some of its operands' bits are not. */
#include "core/interpreter/exact/state.h"

static Wide least(const Cell *cell) { return cell->bits & ~cell->unknown; }
static Wide most(const Cell *cell) { return cell->bits | cell->unknown; }

/* All the bits up to its highest. */
static Wide smear(Wide bits) {
    for (uint32_t shift = 1; shift < WIDE_BITS; shift *= 2)
        bits |= bits >> shift;
    return bits;
}

/* The factor of two that every possible value has; 0 for zero. */
static Wide even_part(const Cell *cell) { return most(cell) & -most(cell); }

static bool is_decided(Operation operation, const Cell *a, const Cell *b) {
    Wide bias = predicate_is_signed(operation.predicate) ? (Wide)1 << (operation.bits - 1) : 0;
    Cell x = {a->bits ^ bias, a->unknown, 0, 0}, y = {b->bits ^ bias, b->unknown, 0, 0};
    uint32_t possible = (least(&x) < most(&y) ? OUTCOME_LESS : 0) | (most(&x) > least(&y) ? OUTCOME_GREATER : 0) |
                        ((a->bits ^ b->bits) & ~(a->unknown | b->unknown) ? 0 : OUTCOME_EQUAL);
    uint32_t satisfying = predicate_outcomes(operation.predicate);
    return !(possible & satisfying) || !(possible & ~satisfying);
}

static Wide shifted(Operation operation, const Cell *a, const Cell *b) {
    if (!b->unknown)
        return integer_compute(operation, a->unknown, b->bits, 0).value;
    if (operation.op == OP_SHL)
        return -even_part(a);
    return operation.op == OP_LSHR || !(most(a) >> (operation.bits - 1)) ? smear(most(a)) : ~(Wide)0;
}

static Wide unknown_bits(Operation operation, const Cell *a, const Cell *b) {
    Wide either = a->unknown | b->unknown;
    switch (operation.op) {
    case OP_AND: return either & most(a) & most(b);
    case OP_OR: return either & ~(least(a) | least(b));
    case OP_XOR:
    case OP_ZEXT:
    case OP_TRUNC: return either;
    case OP_SEXT: return (Wide)wide_signed(a->unknown, operation.bits);
    case OP_ADD: return either | ((least(a) + least(b)) ^ (most(a) + most(b)));
    case OP_SUB: return either | ((least(a) - most(b)) ^ (most(a) - least(b)));
    case OP_MUL: return -(even_part(a) * even_part(b));
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shifted(operation, a, b);
    case OP_UDIV: return smear(most(a) / (least(b) ? least(b) : 1));
    case OP_UREM: return smear(most(a)) & smear(most(b) - 1);
    case OP_ICMP: return !is_decided(operation, a, b);
    default: return ~(Wide)0;
    }
}

Cell exact_bound(Operation operation, const Cell *a, const Cell *b, Wide nominal, uint32_t doubts) {
    bool shifts_out = operation.op >= OP_SHL && operation.op <= OP_ASHR && most(b) >= operation.bits;
    /* In a signature, f is the flag that makes an edge case poison, as for ctlz of zero. */
    bool has_edge_case =
        strchr(operation.intrinsic ? intrinsic_table[operation.intrinsic].signature : "", 'f') && most(b);
    return cell_partly_known(nominal, unknown_bits(operation, a, b) & wide_mask(operation.result_bits),
                             doubts | (shifts_out || has_edge_case ? DOUBTS_POISON : 0));
}

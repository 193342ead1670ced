/* Floating-point operations. The sign and payload of a NaN differ between targets, so nothing may observe them. */
#include "core/interpreter/cell.h"

#include <math.h>

static double from_half(uint64_t bits) {
    uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent ? (1024.0 + fraction) * (1u << (exponent - 1)) / 0x1p24 : fraction / 0x1p24;
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

/* Every float of every kind is exactly some double. */
static double value_of(const Cell *cell, TypeKind kind) {
    uint32_t narrow_bits = (uint32_t)(kind == TYPE_BFLOAT ? cell->low << 16 : cell->low);
    float narrow;
    double wide;
    memcpy(&narrow, &narrow_bits, sizeof narrow);
    memcpy(&wide, &cell->low, sizeof wide);
    return kind == TYPE_DOUBLE ? wide : kind == TYPE_HALF ? from_half(cell->low) : narrow;
}

static Cell rounded(double value, TypeKind kind) {
    float narrow = (float)value;
    uint32_t narrow_bits;
    uint64_t bits;
    memcpy(&narrow_bits, &narrow, sizeof narrow);
    memcpy(&bits, &value, sizeof value);
    return cell_of(kind == TYPE_DOUBLE ? bits : narrow_bits);
}

uint32_t float_breaks(const Cell *cell, TypeKind kind) {
    if (cell->doubts)
        return cell->doubts & DOUBT_POISON ? 0 : FLAG_NNAN | FLAG_NINF;
    double value = value_of(cell, kind);
    return isnan(value) ? FLAG_NNAN : isinf(value) ? FLAG_NINF : 0;
}

/* fmod by long division, each step of which is exact; the core does not link with libm. */
static double remainder_of(double x, double y) {
    double rest = fabs(x), divisor = fabs(y), multiple = divisor;
    if (!isfinite(x) || !(divisor > 0))
        return NAN;
    if (rest < divisor)
        return x;
    while (multiple * 2 <= rest)
        multiple *= 2;
    while (multiple >= divisor) {
        rest -= rest >= multiple ? multiple : 0;
        multiple = multiple == divisor ? 0 : multiple / 2;
    }
    return signbit(x) ? -rest : rest;
}

/* A double has more than twice a float's digits, so rounding these results again gives what float arithmetic would. */
static double arithmetic(Op op, double x, double y) {
    switch (op) {
    case OP_FADD: return x + y;
    case OP_FSUB: return x - y;
    case OP_FMUL: return x * y;
    case OP_FDIV: return x / y;
    case OP_FREM: return remainder_of(x, y);
    default: return x; /* fpext and fptrunc */
    }
}

static Cell to_integer(double value, uint32_t bits, bool is_signed, bool saturates) {
    bool negative = value < 0;
    Wide most = is_signed ? wide_mask(bits - 1) + negative : negative ? 0 : wide_mask(bits);
    if (isnan(value))
        return saturates ? cell_of(0) : cell_in_doubt(DOUBT_POISON);
    bool fits = fabs(value) < 0x1p128 && (Wide)fabs(value) <= most;
    Wide magnitude = fits ? (Wide)fabs(value) : most;
    if (!fits && !saturates)
        return cell_in_doubt(DOUBT_POISON);
    return cell_of((negative ? -magnitude : magnitude) & wide_mask(bits));
}

static Evaluation from_integer(Operation operation, const Cell *a) {
    Wide magnitude = cell_bits(a, operation.bits);
    bool top_bit = wide_signed(magnitude, operation.bits) < 0, negative = top_bit && operation.op == OP_SITOFP;
    if (negative)
        magnitude = -magnitude & wide_mask(operation.bits);
    double value = operation.result_kind == TYPE_FLOAT ? (float)magnitude : (double)magnitude;
    return (Evaluation){rounded(negative ? -value : value, operation.result_kind), .broken = top_bit ? FLAG_NNEG : 0};
}

static Cell compare(Predicate predicate, double x, double y) {
    uint32_t outcome = x == y ? OUTCOME_EQUAL : x > y ? OUTCOME_GREATER : x < y ? OUTCOME_LESS : OUTCOME_UNORDERED;
    return cell_of((outcome & predicate) != 0);
}

static Cell compute(Operation operation, const Cell *a, const Cell *b) {
    double x = value_of(a, operation.kind), y = value_of(b, operation.kind);
    uint64_t sign = (uint64_t)1 << (operation.bits - 1);
    switch (operation.intrinsic) {
    case INTRINSIC_FABS: return cell_of(a->low & ~sign);
    case INTRINSIC_COPYSIGN:
        return isnan(y) && !isnan(x) ? cell_in_doubt(DOUBT_UNPORTABLE) : cell_of((a->low & ~sign) | (b->low & sign));
    case INTRINSIC_FPTOSI_SAT: return to_integer(x, operation.result_bits, true, true);
    case INTRINSIC_FPTOUI_SAT: return to_integer(x, operation.result_bits, false, true);
    default: break;
    }
    switch (operation.op) {
    case OP_FNEG: return cell_of(a->low ^ sign);
    case OP_FCMP: return compare(operation.predicate, x, y);
    case OP_FPTOSI:
    case OP_FPTOUI: return to_integer(x, operation.result_bits, operation.op == OP_FPTOSI, false);
    case OP_BITCAST: return isnan(x) && operation.kind != operation.result_kind ? cell_in_doubt(DOUBT_UNPORTABLE) : *a;
    default: return rounded(arithmetic(operation.op, x, y), operation.result_kind);
    }
}

/* ARM's vector unit takes these for zero. */
static bool is_subnormal_float(const Cell *cell, TypeKind kind) {
    return kind == TYPE_FLOAT && !cell->doubts && !(cell->low & 0x7f800000) && (cell->low & 0x7fffff);
}

static bool may_be_flushed(Operation operation, const Cell *a, const Cell *b, const Cell *result) {
    bool computes = operation.op == OP_FCMP || op_table[operation.op].class == CLASS_FLOAT_BINARY;
    return computes && (is_subnormal_float(a, operation.kind) || is_subnormal_float(b, operation.kind) ||
                        is_subnormal_float(result, operation.result_kind));
}

Evaluation evaluate_float(Operation operation, const Cell *a, const Cell *b) {
    uint32_t doubts = a->doubts | b->doubts;
    if (doubts) {
        bool may_not_fit = operation.op == OP_FPTOSI || operation.op == OP_FPTOUI;
        return (Evaluation){cell_in_doubt(doubts | (may_not_fit ? DOUBT_POISON : 0)),
                            .broken = doubts & DOUBT_POISON ? 0 : ~0u};
    }
    if (operation.kind == TYPE_INT)
        return from_integer(operation, a);
    Evaluation result = {compute(operation, a, b),
                         .broken = float_breaks(a, operation.kind) | float_breaks(b, operation.kind)};
    if (may_be_flushed(operation, a, b, &result.cell))
        result.cell = cell_in_doubt(DOUBT_UNPORTABLE);
    if (operation.result_kind != TYPE_INT)
        result.broken |= float_breaks(&result.cell, operation.result_kind);
    return result;
}

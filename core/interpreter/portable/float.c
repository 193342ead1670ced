/* Floating-point operations. The sign and payload of a NaN differ between targets, so nothing may observe them. */
#include "core/interpreter/portable/cell.h"

#include <math.h>

static double from_half(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

/* A double holds any half, bfloat or float exactly. */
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
    Cell result = rounded(negative ? -value : value, operation.result_kind);
    return (Evaluation){result, .broken = (top_bit ? FLAG_NNEG : 0) | float_breaks(&result, operation.result_kind)};
}

static Cell compare(Predicate predicate, double x, double y) {
    uint32_t outcome = x == y ? OUTCOME_EQUAL : x > y ? OUTCOME_GREATER : x < y ? OUTCOME_LESS : OUTCOME_UNORDERED;
    return cell_of((outcome & predicate) != 0);
}

static Evaluation giving(Cell cell) { return (Evaluation){.cell = cell}; }
static uint64_t sign_bit(Operation operation) { return (uint64_t)1 << (operation.bits - 1); }

static Evaluation call_intrinsic(Operation operation, const Cell *const operands[3]) {
    const Cell *a = operands[0], *b = operands[1];
    double x = value_of(a, operation.kind), y = value_of(b, operation.kind);
    uint64_t sign = sign_bit(operation);
    switch ((Intrinsic)operation.intrinsic) {
    case INTRINSIC_FABS: return giving(cell_of(a->low & ~sign));
    case INTRINSIC_COPYSIGN:
        return giving(isnan(y) && !isnan(x) ? cell_in_doubt(DOUBT_UNPORTABLE)
                                            : cell_of((a->low & ~sign) | (b->low & sign)));
    case INTRINSIC_FPTOSI_SAT: return giving(to_integer(x, operation.result_bits, true, true));
    case INTRINSIC_FPTOUI_SAT: return giving(to_integer(x, operation.result_bits, false, true));
#define FLOAT(...)
#define INTRINSIC(id, ...) case INTRINSIC_##id:
#include "core/ir/intrinsics.def"
    case INTRINSIC_NONE:
    case INTRINSIC_UNKNOWN: break;
    }
    return evaluation_unsupported();
}

/* Arithmetic on floats is done in double. That has more than twice a float's digits, so rounding the result a second
 * time gives what float arithmetic would. */
static Evaluation compute(Operation operation, const Cell *a, const Cell *b) {
    double x = value_of(a, operation.kind), y = value_of(b, operation.kind);
    TypeKind kind = operation.result_kind;
    switch (operation.op) {
    case OP_FADD: return giving(rounded(x + y, kind));
    case OP_FSUB: return giving(rounded(x - y, kind));
    case OP_FMUL: return giving(rounded(x * y, kind));
    case OP_FDIV: return giving(rounded(x / y, kind));
    case OP_FREM: return giving(rounded(fmod(x, y), kind));
    case OP_FPEXT:
    case OP_FPTRUNC: return giving(rounded(x, kind));
    case OP_FNEG: return giving(cell_of(a->low ^ sign_bit(operation)));
    case OP_FCMP: return giving(compare(operation.predicate, x, y));
    case OP_FPTOSI:
    case OP_FPTOUI: return giving(to_integer(x, operation.result_bits, operation.op == OP_FPTOSI, false));
    case OP_BITCAST: return giving(isnan(x) && operation.kind != kind ? cell_in_doubt(DOUBT_UNPORTABLE) : *a);
    default: return evaluation_unsupported();
    }
}

/* ARM's vector unit flushes a subnormal float to zero, so arithmetic that meets one is not portable. */
static bool is_subnormal_float(const Cell *cell, TypeKind kind) {
    return kind == TYPE_FLOAT && !cell->doubts && !(cell->low & 0x7f800000) && (cell->low & 0x7fffff);
}

static bool may_be_flushed(Operation operation, const Cell *a, const Cell *b, const Cell *result) {
    bool computes = operation.op == OP_FCMP || op_table[operation.op].class == CLASS_FLOAT_BINARY;
    return computes && (is_subnormal_float(a, operation.kind) || is_subnormal_float(b, operation.kind) ||
                        is_subnormal_float(result, operation.result_kind));
}

Evaluation evaluate_float(Operation operation, const Cell *a, const Cell *b, const Cell *c) {
    uint32_t doubts = a->doubts | b->doubts | c->doubts;
    if (doubts) {
        bool may_not_fit = operation.op == OP_FPTOSI || operation.op == OP_FPTOUI;
        return (Evaluation){cell_in_doubt(doubts | (may_not_fit ? DOUBT_POISON : 0)),
                            .broken = doubts & DOUBT_POISON ? 0 : ~0u};
    }
    if (operation.kind == TYPE_INT)
        return operation.op == OP_SITOFP || operation.op == OP_UITOFP ? from_integer(operation, a)
                                                                      : evaluation_unsupported();
    Evaluation result =
        operation.intrinsic ? call_intrinsic(operation, (const Cell *[]){a, b, c}) : compute(operation, a, b);
    result.broken = float_breaks(a, operation.kind) | float_breaks(b, operation.kind) | float_breaks(c, operation.kind);
    if (may_be_flushed(operation, a, b, &result.cell))
        result.cell = cell_in_doubt(DOUBT_UNPORTABLE);
    if (operation.result_kind != TYPE_INT)
        result.broken |= float_breaks(&result.cell, operation.result_kind);
    return result;
}

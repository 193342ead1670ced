/* Integer operations and intrinsics of any width up to 128 bits. */
#include "core/interpreter/operation.h"

static Number plain(Wide value) { return (Number){.value = value}; }

static Wide sign_bit(uint32_t bits) { return (Wide)1 << (bits - 1); }
static bool is_negative(Wide value, uint32_t bits) { return value & sign_bit(bits); }
static uint32_t flag_if(bool condition, uint32_t flag) { return condition ? flag : 0; }

static uint32_t order(Wide x, Wide y, uint32_t bits, bool is_signed) {
    Wide bias = is_signed ? sign_bit(bits) : 0;
    return x == y ? OUTCOME_EQUAL : (x ^ bias) > (y ^ bias) ? OUTCOME_GREATER : OUTCOME_LESS;
}

static Number multiply(Wide x, Wide y, uint32_t bits) {
    Wide left = is_negative(x, bits) ? -x & wide_mask(bits) : x,
         right = is_negative(y, bits) ? -y & wide_mask(bits) : y;
    Wide most = sign_bit(bits) - (is_negative(x, bits) == is_negative(y, bits)), product;
    bool signed_overflow = __builtin_mul_overflow(left, right, &product) || product > most;
    bool unsigned_overflow = __builtin_mul_overflow(x, y, &product) || product > wide_mask(bits);
    return (Number){.value = product, flag_if(signed_overflow, FLAG_NSW) | flag_if(unsigned_overflow, FLAG_NUW)};
}

static Number wrapping(Op op, Wide x, Wide y, uint32_t bits) {
    if (op == OP_MUL)
        return multiply(x, y, bits);
    Wide result = (op == OP_ADD ? x + y : x - y) & wide_mask(bits);
    bool signed_overflow = is_negative((x ^ result) & (op == OP_ADD ? ~(x ^ y) : x ^ y), bits);
    bool unsigned_overflow = op == OP_ADD ? result < x : x < y;
    return (Number){.value = result, flag_if(signed_overflow, FLAG_NSW) | flag_if(unsigned_overflow, FLAG_NUW)};
}

static Number shift(Op op, Wide x, Wide y, uint32_t bits) {
    if (y >= bits)
        return (Number){.poison = true};
    uint32_t count = (uint32_t)y;
    if (op != OP_SHL)
        return (Number){.value = op == OP_LSHR ? x >> count : (Wide)(wide_signed(x, bits) >> count),
                        flag_if(x & wide_mask(count), FLAG_EXACT)};
    Wide result = x << count & wide_mask(bits);
    return (Number){.value = result,
                    flag_if(result >> count != x, FLAG_NUW) |
                        flag_if(wide_signed(result, bits) >> count != wide_signed(x, bits), FLAG_NSW)};
}

static Number divide(Op op, Wide x, Wide y, uint32_t bits) {
    bool is_signed = op == OP_SDIV || op == OP_SREM;
    Wide quotient = is_signed ? (Wide)(wide_signed(x, bits) / wide_signed(y, bits)) : x / y;
    Wide remainder = (x - quotient * y) & wide_mask(bits);
    return (Number){.value = op == OP_UDIV || op == OP_SDIV ? quotient : remainder, flag_if(remainder, FLAG_EXACT)};
}

static Number compute(Operation operation, Wide x, Wide y) {
    uint32_t bits = operation.bits, narrow = operation.result_bits;
    switch (operation.op) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return wrapping(operation.op, x, y, bits);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return shift(operation.op, x, y, bits);
    case OP_AND: return plain(x & y);
    case OP_OR: return (Number){.value = x | y, flag_if(x & y, FLAG_DISJOINT)};
    case OP_XOR: return plain(x ^ y);
    case OP_ZEXT: return (Number){.value = x, flag_if(is_negative(x, bits), FLAG_NNEG)};
    case OP_SEXT: return plain((Wide)wide_signed(x, bits));
    case OP_BITCAST: return plain(x);
    case OP_TRUNC:
        return (Number){.value = x,
                        flag_if(x > wide_mask(narrow), FLAG_NUW) |
                            flag_if(wide_signed(x, narrow) != wide_signed(x, bits), FLAG_NSW)};
    case OP_ICMP:
        return (Number){.value = (order(x, y, bits, predicate_is_signed(operation.predicate)) &
                                  predicate_outcomes(operation.predicate)) != 0,
                        flag_if(is_negative(x ^ y, bits), FLAG_SAMESIGN)};
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return divide(operation.op, x, y, bits);
    default: return (Number){.unsupported = true};
    }
}

static Wide saturating(Op op, bool is_signed, Wide x, Wide y, uint32_t bits) {
    Number result = wrapping(op, x, y, bits);
    if (!(result.broken & (is_signed ? FLAG_NSW : FLAG_NUW)))
        return result.value;
    if (is_signed)
        return sign_bit(bits) - !is_negative(x, bits);
    return op == OP_ADD ? wide_mask(bits) : 0;
}

static Wide with_overflow(Operation operation, Op op, uint32_t flag, Wide x, Wide y) {
    Number result = wrapping(op, x, y, operation.bits);
    return operation.second ? (result.broken & flag) != 0 : result.value;
}

/* Reverses the order of groups of `group` bits. */
static Wide reverse(Wide x, uint32_t bits, uint32_t group) {
    Wide result = 0;
    for (uint32_t done = 0; done < bits; done += group, x >>= group)
        result = result << group | (x & wide_mask(group));
    return result;
}

static uint32_t significant_bits(Wide x) {
    if (x >> 64)
        return 128 - (uint32_t)__builtin_clzll((uint64_t)(x >> 64));
    return x ? 64 - (uint32_t)__builtin_clzll((uint64_t)x) : 0;
}

static Wide funnel(bool left, Wide x, Wide y, Wide amount, uint32_t bits) {
    uint32_t count = (uint32_t)(amount % bits);
    if (!count)
        return left ? x : y;
    return left ? x << count | y >> (bits - count) : x << (bits - count) | y >> count;
}

static Wide three_way(uint32_t outcome) { return outcome == OUTCOME_LESS ? ~(Wide)0 : outcome == OUTCOME_GREATER; }

static Number call_intrinsic(Operation operation, Wide x, Wide y, Wide z) {
    uint32_t bits = operation.bits;
    switch ((Intrinsic)operation.intrinsic) {
    case INTRINSIC_SMIN: return plain(order(x, y, bits, true) == OUTCOME_LESS ? x : y);
    case INTRINSIC_SMAX: return plain(order(x, y, bits, true) == OUTCOME_LESS ? y : x);
    case INTRINSIC_UMIN: return plain(x < y ? x : y);
    case INTRINSIC_UMAX: return plain(x < y ? y : x);
    case INTRINSIC_SADD_SAT: return plain(saturating(OP_ADD, true, x, y, bits));
    case INTRINSIC_UADD_SAT: return plain(saturating(OP_ADD, false, x, y, bits));
    case INTRINSIC_SSUB_SAT: return plain(saturating(OP_SUB, true, x, y, bits));
    case INTRINSIC_USUB_SAT: return plain(saturating(OP_SUB, false, x, y, bits));
    case INTRINSIC_SCMP: return plain(three_way(order(x, y, bits, true)));
    case INTRINSIC_UCMP: return plain(three_way(order(x, y, bits, false)));
    case INTRINSIC_CTPOP: return plain(wide_ones(x));
    case INTRINSIC_BSWAP: return plain(reverse(x, bits, 8));
    case INTRINSIC_BITREVERSE: return plain(reverse(x, bits, 1));
    case INTRINSIC_ABS: return (Number){is_negative(x, bits) ? -x : x, .poison = y & 1 && x == sign_bit(bits)};
    case INTRINSIC_CTLZ: return (Number){bits - significant_bits(x), .poison = y & 1 && !x};
    case INTRINSIC_CTTZ: return (Number){wide_ones(~x & (x - 1) & wide_mask(bits)), .poison = y & 1 && !x};
    case INTRINSIC_FSHL: return plain(funnel(true, x, y, z, bits));
    case INTRINSIC_FSHR: return plain(funnel(false, x, y, z, bits));
    case INTRINSIC_SADD_OVERFLOW: return plain(with_overflow(operation, OP_ADD, FLAG_NSW, x, y));
    case INTRINSIC_UADD_OVERFLOW: return plain(with_overflow(operation, OP_ADD, FLAG_NUW, x, y));
    case INTRINSIC_SSUB_OVERFLOW: return plain(with_overflow(operation, OP_SUB, FLAG_NSW, x, y));
    case INTRINSIC_USUB_OVERFLOW: return plain(with_overflow(operation, OP_SUB, FLAG_NUW, x, y));
    case INTRINSIC_SMUL_OVERFLOW: return plain(with_overflow(operation, OP_MUL, FLAG_NSW, x, y));
    case INTRINSIC_UMUL_OVERFLOW: return plain(with_overflow(operation, OP_MUL, FLAG_NUW, x, y));
    case INTRINSIC_EXPECT: return plain(x);
#define INTEGER(...)
#define INTRINSIC(id, ...) case INTRINSIC_##id:
#include "core/ir/intrinsics.def"
    case INTRINSIC_NONE:
    case INTRINSIC_UNKNOWN: break;
    }
    return (Number){.unsupported = true};
}

Number integer_compute(Operation operation, Wide x, Wide y, Wide z) {
    Number number = operation.intrinsic ? call_intrinsic(operation, x, y, z) : compute(operation, x, y);
    number.value &= wide_mask(operation.result_bits);
    return number;
}

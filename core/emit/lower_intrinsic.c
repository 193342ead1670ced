/* Intrinsics as plain arithmetic, with no branches. Never build twice in one argument list: C leaves the order open. */
#include "core/emit/lowering.h"

/* Integer operations at one width. */
typedef struct {
    Lowering *lowering;
    uint32_t bits;
} Width;

static Value *number(Width width, Wide value) { return lower_number(width.lowering, width.bits, value); }
static Value *apply(Width width, Op op, Value *a, Value *b) {
    return lower_binary(width.lowering, op, width.bits, a, b);
}
static Value *with(Width width, Op op, Value *a, Wide b) { return apply(width, op, a, number(width, b)); }
static Value *test(Width width, Predicate predicate, Value *a, Value *b) {
    return lower_compare(width.lowering, predicate, width.bits, a, b);
}
static Value *choose(Width width, Value *condition, Value *a, Value *b) {
    return build_select(&width.lowering->builder, condition, a, b);
}
static Value *is_negative(Width width, Value *x) { return test(width, ICMP_SLT, x, number(width, 0)); }
static Width padded(Width width) { return (Width){width.lowering, lower_power_of_two(width.bits)}; }
static Value *convert(Width from, Width to, Value *x) {
    return lower_resize(from.lowering, x, from.bits, to.bits, false);
}

/* Ones in every other group of this many bits, from the lowest. */
static Wide alternate_groups(uint32_t group) { return ~(Wide)0 / (((Wide)1 << group) + 1); }

static Value *count_ones(Width width, Value *x) {
    Width whole = padded(width);
    x = convert(width, whole, x);
    for (uint32_t group = 1; group < whole.bits; group *= 2) {
        Value *mask = number(whole, alternate_groups(group)), *low = apply(whole, OP_AND, x, mask);
        x = apply(whole, OP_ADD, low, apply(whole, OP_AND, with(whole, OP_LSHR, x, group), mask));
    }
    return convert(whole, width, x);
}

static Value *reverse(Width width, Value *x, uint32_t group) {
    Width whole = padded(width);
    for (x = convert(width, whole, x); group < whole.bits; group *= 2) {
        Value *mask = number(whole, alternate_groups(group));
        Value *raised = with(whole, OP_SHL, apply(whole, OP_AND, x, mask), group);
        x = apply(whole, OP_OR, raised, apply(whole, OP_AND, with(whole, OP_LSHR, x, group), mask));
    }
    return convert(whole, width, with(whole, OP_LSHR, x, whole.bits - width.bits));
}

static Value *count_leading_zeros(Width width, Value *x) {
    for (uint32_t distance = 1; distance < width.bits; distance *= 2)
        x = apply(width, OP_OR, x, with(width, OP_LSHR, x, distance));
    return count_ones(width, with(width, OP_XOR, x, ~(Wide)0));
}

static Value *count_trailing_zeros(Width width, Value *x) {
    Value *inverse = with(width, OP_XOR, x, ~(Wide)0);
    return count_ones(width, apply(width, OP_AND, inverse, with(width, OP_SUB, x, 1)));
}

static Value *magnitude(Width width, Value *x) {
    Value *negative = is_negative(width, x);
    return choose(width, negative, apply(width, OP_SUB, number(width, 0), x), x);
}

static Value *funnel(Width width, bool left, Value *x, Value *y, Value *amount) {
    Value *count = with(width, OP_UREM, amount, width.bits);
    Value *rest = apply(width, OP_SUB, number(width, width.bits), count);
    Value *high = apply(width, OP_SHL, x, left ? count : rest);
    Value *joined = apply(width, OP_OR, high, apply(width, OP_LSHR, y, left ? rest : count));
    return choose(width, test(width, ICMP_EQ, count, number(width, 0)), left ? x : y, joined);
}

/* Whether x * y exceeds `most`, as unsigned numbers. */
static Value *product_exceeds(Width width, Value *x, Value *y, Value *most) {
    Value *nonzero = test(width, ICMP_NE, x, number(width, 0));
    Value *bound = apply(width, OP_UDIV, most, choose(width, nonzero, x, number(width, 1)));
    return build_binary(&width.lowering->builder, OP_AND, nonzero, test(width, ICMP_UGT, y, bound));
}

static Value *overflows(Width width, Op op, bool is_signed, Value *x, Value *y, Value *result) {
    if (!is_signed && op == OP_MUL)
        return product_exceeds(width, x, y, number(width, ~(Wide)0));
    if (!is_signed)
        return op == OP_ADD ? test(width, ICMP_ULT, result, x) : test(width, ICMP_ULT, x, y);
    if (op != OP_MUL) {
        Value *changed = apply(width, OP_XOR, x, result);
        return is_negative(width, apply(width, OP_AND, changed, apply(width, OP_XOR, y, op == OP_ADD ? result : x)));
    }
    Value *most = with(width, OP_LSHR, apply(width, OP_XOR, x, y), width.bits - 1);
    most = with(width, OP_ADD, most, wide_mask(width.bits - 1));
    x = magnitude(width, x);
    return product_exceeds(width, x, magnitude(width, y), most);
}

static Value *saturate(Width width, Op op, bool is_signed, Value *x, Value *y) {
    Value *result = apply(width, op, x, y), *overflow = overflows(width, op, is_signed, x, y, result);
    Value *bound = is_signed ? with(width, OP_ADD, with(width, OP_LSHR, x, width.bits - 1), wide_mask(width.bits - 1))
                             : number(width, op == OP_ADD ? ~(Wide)0 : 0);
    return choose(width, overflow, bound, result);
}

static Value *three_way(Width width, Width result, bool is_signed, Value *x, Value *y) {
    Width bit = {width.lowering, 1};
    Value *greater = convert(bit, result, test(width, is_signed ? ICMP_SGT : ICMP_UGT, x, y));
    return apply(result, OP_SUB, greater, convert(bit, result, test(width, is_signed ? ICMP_SLT : ICMP_ULT, x, y)));
}

static Value *lower_lane(Lowering *lowering, Intrinsic intrinsic, const Type *from, uint32_t to_bits,
                         Value *const *operands) {
    Width width = {lowering, from->bits};
    Value *x = operands[0], *y = operands[1];
    switch (intrinsic) {
    case INTRINSIC_SMIN: return choose(width, test(width, ICMP_SLT, x, y), x, y);
    case INTRINSIC_SMAX: return choose(width, test(width, ICMP_SGT, x, y), x, y);
    case INTRINSIC_UMIN: return choose(width, test(width, ICMP_ULT, x, y), x, y);
    case INTRINSIC_UMAX: return choose(width, test(width, ICMP_UGT, x, y), x, y);
    case INTRINSIC_SADD_SAT: return saturate(width, OP_ADD, true, x, y);
    case INTRINSIC_UADD_SAT: return saturate(width, OP_ADD, false, x, y);
    case INTRINSIC_SSUB_SAT: return saturate(width, OP_SUB, true, x, y);
    case INTRINSIC_USUB_SAT: return saturate(width, OP_SUB, false, x, y);
    case INTRINSIC_SCMP: return three_way(width, (Width){lowering, to_bits}, true, x, y);
    case INTRINSIC_UCMP: return three_way(width, (Width){lowering, to_bits}, false, x, y);
    case INTRINSIC_CTPOP: return count_ones(width, x);
    case INTRINSIC_BSWAP: return reverse(width, x, 8);
    case INTRINSIC_BITREVERSE: return reverse(width, x, 1);
    case INTRINSIC_ABS: return magnitude(width, x);
    case INTRINSIC_CTLZ: return count_leading_zeros(width, x);
    case INTRINSIC_CTTZ: return count_trailing_zeros(width, x);
    case INTRINSIC_FSHL: return funnel(width, true, x, y, operands[2]);
    case INTRINSIC_FSHR: return funnel(width, false, x, y, operands[2]);
    case INTRINSIC_FABS: return lower_copy_sign(lowering, from, x, NULL);
    case INTRINSIC_COPYSIGN: return lower_copy_sign(lowering, from, x, y);
    case INTRINSIC_FPTOSI_SAT: return lower_to_integer(lowering, from, x, to_bits, true, true);
    case INTRINSIC_FPTOUI_SAT: return lower_to_integer(lowering, from, x, to_bits, false, true);
    default: return x; /* expect */
    }
}

static void lower_with_overflow(Width width, Intrinsic intrinsic, Value *const *operands, Value **value, Value **flag) {
    static const struct {
        Op op;
        bool is_signed;
    } meanings[INTRINSIC_UNKNOWN] = {
        [INTRINSIC_SADD_OVERFLOW] = {OP_ADD, true}, [INTRINSIC_UADD_OVERFLOW] = {OP_ADD, false},
        [INTRINSIC_SSUB_OVERFLOW] = {OP_SUB, true}, [INTRINSIC_USUB_OVERFLOW] = {OP_SUB, false},
        [INTRINSIC_SMUL_OVERFLOW] = {OP_MUL, true}, [INTRINSIC_UMUL_OVERFLOW] = {OP_MUL, false},
    };
    *value = apply(width, meanings[intrinsic].op, operands[0], operands[1]);
    *flag = overflows(width, meanings[intrinsic].op, meanings[intrinsic].is_signed, operands[0], operands[1], *value);
}

static Value *lower_reduction(Lowering *lowering, Reducer reducer, const Value *vector) {
    Value **lanes = lower_leaves(lowering, vector), *result = lanes[0];
    const Type *leaf = vector->type->element;
    for (uint32_t i = 1; i < vector->type->count; i++)
        result = reducer.intrinsic
                     ? lower_lane(lowering, reducer.intrinsic, leaf, 0, (Value *[]){result, lanes[i], NULL})
                     : lower_binary(lowering, reducer.op, leaf->bits, result, lanes[i]);
    return result;
}

static void lower_transfer(Lowering *lowering, const Instruction *call) {
    Value *to = lower_operand(lowering, call, 1)[0], *from = lower_operand(lowering, call, 2)[0];
    Value *length = lower_operand(lowering, call, 3)[0];
    length = lower_resize(lowering, length, instruction_operand(call, 3)->type->bits, 64, false);
    (model_intrinsic(call) == INTRINSIC_MEMSET ? lower_fill : lower_copy)(lowering, to, from, length);
}

static void lower_lanewise(Lowering *lowering, const Instruction *call, Value **result) {
    Intrinsic intrinsic = model_intrinsic(call);
    IntrinsicSignature signature = intrinsic_table[intrinsic].signature;
    Type *type = instruction_operand(call, 1)->type, *leaf = type_scalar(type);
    uint32_t count = signature == SIGNATURE_INT_AND_FLAG ? 1 : call->argument_count;
    uint32_t lanes = lower_leaf_count(lowering, type);
    Value **arguments[3] = {0}, *operands[3] = {0};
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = lower_operand(lowering, call, i + 1);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        for (uint32_t i = 0; i < count; i++)
            operands[i] = arguments[i][lane];
        if (signature == SIGNATURE_OVERFLOW)
            lower_with_overflow((Width){lowering, leaf->bits}, intrinsic, operands, &result[lane],
                                &result[lanes + lane]);
        else
            result[lane] = lower_lane(lowering, intrinsic, leaf, type_scalar(call->value.type)->bits, operands);
    }
}

void lower_intrinsic(Lowering *lowering, const Instruction *call, Value **result) {
    Intrinsic intrinsic = model_intrinsic(call);
    IntrinsicSignature signature = intrinsic_table[intrinsic].signature;
    if (intrinsic == INTRINSIC_MEMSET || intrinsic == INTRINSIC_MEMCPY || intrinsic == INTRINSIC_MEMMOVE)
        lower_transfer(lowering, call);
    else if (signature == SIGNATURE_REDUCE)
        *result = lower_reduction(lowering, model_reducer(intrinsic), instruction_operand(call, 1));
    else if (signature != SIGNATURE_OTHER)
        lower_lanewise(lowering, call, result);
}

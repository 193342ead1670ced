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

static Value *with_overflow(Width width, Op op, bool is_signed, Value *x, Value *y, Value **overflow) {
    Value *result = apply(width, op, x, y);
    *overflow = overflows(width, op, is_signed, x, y, result);
    return result;
}

static Value *saturate(Width width, Op op, bool is_signed, Value *x, Value *y) {
    Value *overflow, *result = with_overflow(width, op, is_signed, x, y, &overflow);
    Value *bound = is_signed ? with(width, OP_ADD, with(width, OP_LSHR, x, width.bits - 1), wide_mask(width.bits - 1))
                             : number(width, op == OP_ADD ? ~(Wide)0 : 0);
    return choose(width, overflow, bound, result);
}

static Value *three_way(Width width, Width result, bool is_signed, Value *x, Value *y) {
    Width bit = {width.lowering, 1};
    Value *greater = convert(bit, result, test(width, is_signed ? ICMP_SGT : ICMP_UGT, x, y));
    return apply(result, OP_SUB, greater, convert(bit, result, test(width, is_signed ? ICMP_SLT : ICMP_ULT, x, y)));
}

/* One lane of an INTEGER or FLOAT row. If it has two results, the other goes to `second`. */
static Value *lower_lane(Lowering *lowering, Intrinsic intrinsic, const Type *from, const Type *to,
                         Value *const *operands, Value **second) {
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
    case INTRINSIC_SCMP: return three_way(width, (Width){lowering, to->bits}, true, x, y);
    case INTRINSIC_UCMP: return three_way(width, (Width){lowering, to->bits}, false, x, y);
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
    case INTRINSIC_FPTOSI_SAT: return lower_to_integer(lowering, from, x, to->bits, true, true);
    case INTRINSIC_FPTOUI_SAT: return lower_to_integer(lowering, from, x, to->bits, false, true);
    case INTRINSIC_SADD_OVERFLOW: return with_overflow(width, OP_ADD, true, x, y, second);
    case INTRINSIC_UADD_OVERFLOW: return with_overflow(width, OP_ADD, false, x, y, second);
    case INTRINSIC_SSUB_OVERFLOW: return with_overflow(width, OP_SUB, true, x, y, second);
    case INTRINSIC_USUB_OVERFLOW: return with_overflow(width, OP_SUB, false, x, y, second);
    case INTRINSIC_SMUL_OVERFLOW: return with_overflow(width, OP_MUL, true, x, y, second);
    case INTRINSIC_UMUL_OVERFLOW: return with_overflow(width, OP_MUL, false, x, y, second);
    case INTRINSIC_EXPECT: return x;
#define INTEGER(...)
#define FLOAT(...)
#define INTRINSIC(id, ...) case INTRINSIC_##id:
#include "core/ir/intrinsics.def"
    case INTRINSIC_NONE:
    case INTRINSIC_UNKNOWN: break;
    }
    return lower_unsupported(lowering, to);
}

static Value *lower_reduction(Lowering *lowering, RepeatedOp repeated, const Value *vector) {
    Value **lanes = lower_leaves(lowering, vector), *result = lanes[0], *unused;
    const Type *leaf = vector->type->element;
    for (uint32_t i = 1; i < vector->type->count; i++)
        result = repeated.intrinsic ? lower_lane(lowering, repeated.intrinsic, leaf, leaf,
                                                 (Value *[]){result, lanes[i], NULL}, &unused)
                                    : lower_binary(lowering, repeated.op, leaf->bits, result, lanes[i]);
    return result;
}

static void lower_lanewise(Lowering *lowering, const Instruction *call, Value **result) {
    Type *type = instruction_operand(call, 1)->type;
    const Type *to = lower_leaf_type(lowering, call->value.type, 0);
    uint32_t count = call->argument_count, lanes = lower_leaf_count(lowering, type);
    bool gives_pair = call->value.type->kind == TYPE_STRUCT;
    Value **arguments[INTRINSIC_MOST_PARAMETERS], *operands[INTRINSIC_MOST_PARAMETERS] = {0}, *second = NULL;
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = lower_operand(lowering, call, i + 1);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        for (uint32_t i = 0; i < count; i++)
            operands[i] = arguments[i][instruction_operand(call, i + 1)->type->kind == TYPE_VECTOR ? lane : 0];
        result[lane] = lower_lane(lowering, instruction_intrinsic(call), type_scalar(type), to, operands, &second);
        if (gives_pair)
            result[lanes + lane] = second;
    }
}

static void lower_transfer(Lowering *lowering, const Instruction *call,
                           void (*transfer)(Lowering *, Value *, Value *, Value *)) {
    Value *to = lower_operand(lowering, call, 1)[0], *from = lower_operand(lowering, call, 2)[0];
    Value *length = lower_operand(lowering, call, 3)[0];
    length = lower_resize(lowering, length, instruction_operand(call, 3)->type->bits, 64, false);
    transfer(lowering, to, from, length);
}

static void lower_effect(Lowering *lowering, const Instruction *call) {
    switch (instruction_intrinsic(call)) {
    case INTRINSIC_MEMSET: lower_transfer(lowering, call, lower_fill); return;
    case INTRINSIC_MEMCPY:
    case INTRINSIC_MEMMOVE: lower_transfer(lowering, call, lower_copy); return;
    case INTRINSIC_ASSUME:
    case INTRINSIC_LIFETIME_START:
    case INTRINSIC_LIFETIME_END:
    case INTRINSIC_DONOTHING: return; /* a defined program means the same without these */
#define EFFECT(...)
#define INTRINSIC(id, ...) case INTRINSIC_##id:
#include "core/ir/intrinsics.def"
    case INTRINSIC_NONE:
    case INTRINSIC_UNKNOWN: break;
    }
    lowering->objection = MODEL_UNKNOWN_OPERATION;
}

void lower_intrinsic(Lowering *lowering, const Instruction *call, Value **result) {
    const IntrinsicInfo *row = &intrinsic_table[instruction_intrinsic(call)];
    switch (row->kind) {
    case CALL_INTEGER:
    case CALL_FLOAT: lower_lanewise(lowering, call, result); break;
    case CALL_REDUCTION: *result = lower_reduction(lowering, row->repeats, instruction_operand(call, 1)); break;
    case CALL_EFFECT: lower_effect(lowering, call); break;
    case CALL_UNMODELLED: lowering->objection = MODEL_UNKNOWN_OPERATION; break;
    }
}

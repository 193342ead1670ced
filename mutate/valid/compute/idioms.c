#include "mutate/valid/compute/idioms.h"

typedef struct {
    Builder *at;
    Choice *choice;
    Value *a, *b;
    uint32_t bits;
    bool is_signed;
} Operands;

static Value *with_bits(Builder *at, Op op, Value *value, Wide bits) {
    return build_binary(at, op, value, constant_bits(builder_module(at), value->type, bits));
}

static Op shift_right(const Operands *in) { return in->is_signed ? OP_ASHR : OP_LSHR; }

static Value *widened(const Operands *in, Op op) {
    TypeTable *types = &builder_module(in->at)->types;
    Type *wide = type_shaped_like(types, type_int(types, 2 * in->bits), in->a->type);
    Value *left = build_resize(in->at, in->a, wide, in->is_signed);
    return build_binary(in->at, op, left, build_resize(in->at, in->b, wide, in->is_signed));
}

static Value *narrowed(const Operands *in, Value *value) { return build_resize(in->at, value, in->a->type, false); }

static Value *extreme(Builder *at, Predicate predicate, Value *value, Value *other) {
    return build_select(at, build_compare(at, predicate, value, other), value, other);
}

static Value *average(const Operands *in) {
    Value *sum = widened(in, OP_ADD);
    if (choice_percent(in->choice, 50))
        sum = with_bits(in->at, OP_ADD, sum, 1);
    return narrowed(in, with_bits(in->at, shift_right(in), sum, 1));
}

static Value *high_product(const Operands *in) {
    Value *product = widened(in, OP_MUL);
    uint32_t shift = in->bits - choice_below(in->choice, 2);
    if (choice_percent(in->choice, 30))
        product = with_bits(in->at, OP_ADD, product, (Wide)1 << (shift - 1));
    return narrowed(in, with_bits(in->at, shift_right(in), product, shift));
}

static Value *saturated(const Operands *in) {
    static const Op ops[] = {OP_ADD, OP_SUB, OP_MUL};
    Module *module = builder_module(in->at);
    Value *value = widened(in, CHOICE_OF(in->choice, ops));
    Wide highest = wide_mask(in->bits - in->is_signed - (choice_percent(in->choice, 25) ? in->bits / 2 : 0));
    value = extreme(in->at, ICMP_SGT, value, constant_bits(module, value->type, in->is_signed ? ~highest : 0));
    return narrowed(in, extreme(in->at, ICMP_SLT, value, constant_bits(module, value->type, highest)));
}

static Value *difference(const Operands *in) {
    Value *greater = build_compare(in->at, in->is_signed ? ICMP_SGT : ICMP_UGT, in->a, in->b);
    Value *forward = build_binary(in->at, OP_SUB, in->a, in->b);
    if (choice_percent(in->choice, 30))
        return build_select(in->at, greater, forward, constant_zero(builder_module(in->at), in->a->type));
    return build_select(in->at, greater, forward, build_binary(in->at, OP_SUB, in->b, in->a));
}

static Value *funnel(const Operands *in) {
    uint32_t shift = choice_percent(in->choice, 30) ? in->bits / 2 : choice_between(in->choice, 1, in->bits - 1);
    Value *high = with_bits(in->at, OP_SHL, in->a, shift);
    Value *low = with_bits(in->at, OP_LSHR, choice_percent(in->choice, 50) ? in->a : in->b, in->bits - shift);
    return build_binary(in->at, OP_OR, high, low);
}

static Value *field_inserted(const Operands *in) {
    uint32_t start = choice_below(in->choice, in->bits - 1);
    Wide mask = wide_mask(choice_between(in->choice, 1, in->bits - 1 - start)) << start;
    Value *kept = with_bits(in->at, OP_AND, in->a, ~mask);
    return build_binary(in->at, OP_OR, kept, with_bits(in->at, OP_AND, with_bits(in->at, OP_SHL, in->b, start), mask));
}

static Value *field_extracted(const Operands *in) {
    uint32_t left = choice_below(in->choice, in->bits - 1);
    uint32_t right = choice_percent(in->choice, 50) ? left : choice_between(in->choice, left, in->bits - 1);
    Value *field = with_bits(in->at, shift_right(in), with_bits(in->at, OP_SHL, in->a, left), right);
    return build_binary(in->at, OP_ADD, field, in->b);
}

static Value *bits_chosen(const Operands *in) {
    Value *mask = choice_percent(in->choice, 50) ? with_bits(in->at, OP_ASHR, in->b, in->bits - 1)
                                                 : with_bits(in->at, OP_ADD, in->b, 1);
    Value *from_a = build_binary(in->at, OP_AND, in->a, mask);
    Value *from_b = build_binary(in->at, OP_AND, in->b, with_bits(in->at, OP_XOR, mask, ~(Wide)0));
    return build_binary(in->at, OP_OR, from_a, from_b);
}

static Value *lowest_bit(const Operands *in) {
    Value *other = choice_percent(in->choice, 30)
                       ? build_binary(in->at, OP_SUB, constant_zero(builder_module(in->at), in->a->type), in->a)
                       : with_bits(in->at, OP_ADD, in->a, in->is_signed ? ~(Wide)0 : 1);
    Value *bit = build_binary(in->at, choice_between(in->choice, OP_AND, OP_XOR), in->a, other);
    return build_binary(in->at, OP_ADD, bit, in->b);
}

static Value *one_bit_changed(const Operands *in) {
    Value *place = with_bits(in->at, OP_AND, in->b, mask_below(in->bits));
    Value *bit = build_binary(in->at, OP_SHL, constant_bits(builder_module(in->at), in->a->type, 1), place);
    Op op = choice_between(in->choice, OP_AND, OP_XOR);
    if (op == OP_AND)
        bit = with_bits(in->at, in->is_signed ? OP_XOR : OP_ADD, bit, ~(Wide)0);
    return build_binary(in->at, op, in->a, bit);
}

static Value *carried(const Operands *in) {
    Value *sum = build_binary(in->at, OP_ADD, in->a, in->b);
    Value *carry = build_resize(in->at, build_compare(in->at, ICMP_ULT, sum, in->a), sum->type, in->is_signed);
    return build_binary(in->at, in->is_signed ? OP_OR : OP_ADD, sum, carry);
}

static Value *negated_by_sign(const Operands *in) {
    Value *sign = with_bits(in->at, OP_ASHR, choice_percent(in->choice, 50) ? in->a : in->b, in->bits - 1);
    return build_binary(in->at, OP_SUB, build_binary(in->at, OP_XOR, in->a, sign), sign);
}

static Value *scaled_sum(const Operands *in) {
    Value *scaled = choice_percent(in->choice, 60)
                        ? with_bits(in->at, OP_SHL, in->b, choice_between(in->choice, 1, 3))
                        : build_binary(in->at, OP_MUL, in->b, with_bits(in->at, shift_right(in), in->a, in->bits / 2));
    return build_binary(in->at, in->is_signed ? OP_SUB : OP_ADD, in->a, scaled);
}

Value *build_idiom(Builder *builder, Choice *choice, Value *a, Value *b, uint32_t most_bits) {
    static Value *(*const widening[])(const Operands *) = {average, high_product, saturated};
    static Value *(*const others[])(const Operands *) = {difference,      funnel,     field_inserted,  field_extracted,
                                                         bits_chosen,     lowest_bit, one_bit_changed, carried,
                                                         negated_by_sign, scaled_sum};
    Operands in = {builder, choice, a, b, type_scalar(a->type)->bits, choice_percent(choice, 50)};
    if (2 * in.bits <= most_bits && choice_percent(choice, 35))
        return CHOICE_OF(choice, widening)(&in);
    return CHOICE_OF(choice, others)(&in);
}

/* Operations that are calls of intrinsics. */
#include "gen/code/code.h"

static Value *call_on(Gen *gen, Intrinsic intrinsic, Value *first, Value *second, Value *third) {
    Value *arguments[] = {first, second, third};
    return build_intrinsic(&gen->at, intrinsic, first->type, arguments, third ? 3 : second ? 2 : 1);
}

static Value *rearrange_bits(Gen *gen, Value *value, uint32_t depth) {
    uint32_t bits = type_scalar(value->type)->bits;
    if (gen_percent(gen, 30))
        return call_on(gen, bits % 16 || gen_percent(gen, 30) ? INTRINSIC_BITREVERSE : INTRINSIC_BSWAP, value, NULL,
                       NULL);
    Value *other = gen_percent(gen, 50) ? value : code_operand(gen, value->type, depth);
    bool is_variable = bits <= 64 && (bits & (bits - 1)) == 0 && gen_percent(gen, 30); /* else it takes a division */
    Value *amount = is_variable ? code_pick(gen, value->type) : gen_int(gen, value->type, gen_below(gen, bits));
    return call_on(gen, gen_percent(gen, 50) ? INTRINSIC_FSHL : INTRINSIC_FSHR, value, other, amount);
}

static Value *count_bits(Gen *gen, Value *value) {
    static const Intrinsic counters[] = {INTRINSIC_CTPOP, INTRINSIC_CTLZ, INTRINSIC_CTTZ};
    Intrinsic counter = GEN_OF(gen, counters);
    Value *count = call_on(gen, counter, value, counter == INTRINSIC_CTPOP ? NULL : gen_int(gen, gen->i1, 0), NULL);
    return build_binary(&gen->at, OP_ADD, count, code_pick(gen, value->type));
}

/* Tells the compiler something that holds whatever the value is. */
static Value *assume_range(Gen *gen, Value *value) {
    uint32_t mask = (1u << gen_between(gen, 1, value->type->bits > 8 ? 7 : value->type->bits - 1)) - 1;
    Value *low = build_binary_int(&gen->at, OP_AND, value, mask);
    Value *holds = build_compare_int(&gen->at, ICMP_ULE, low, mask);
    build_intrinsic(&gen->at, INTRINSIC_ASSUME, NULL, &holds, 1);
    return build_binary(&gen->at, OP_ADD, value, low);
}

static Value *three_way(Gen *gen, Value *value, uint32_t depth) {
    Value *arguments[] = {value, code_operand(gen, value->type, depth)};
    Value *order =
        build_intrinsic(&gen->at, gen_percent(gen, 50) ? INTRINSIC_SCMP : INTRINSIC_UCMP, value->type, arguments, 2);
    return build_binary(&gen->at, OP_ADD, value, order);
}

Value *code_int_intrinsic(Gen *gen, Value *value, uint32_t depth) {
    uint32_t kind = gen_below(gen, 20);
    bool is_scalar = type_is_int(value->type);
    if (kind < 4)
        return rearrange_bits(gen, value, depth);
    if (kind < 6)
        return count_bits(gen, value);
    if (kind < 8)
        return call_on(gen, INTRINSIC_ABS, value, gen_int(gen, gen->i1, 0), NULL);
    if (kind == 8 && is_scalar)
        return gen_percent(gen, 50) ? assume_range(gen, value)
                                    : call_on(gen, INTRINSIC_EXPECT, value, code_constant(gen, value->type), NULL);
    if (kind == 9 && gen_has(gen, FEATURE_NEW_FLAGS))
        return three_way(gen, value, depth);
    Intrinsic intrinsic = gen_between(gen, INTRINSIC_SMIN, kind < 15 ? INTRINSIC_UMAX : INTRINSIC_USUB_SAT);
    return call_on(gen, intrinsic, value, code_operand(gen, value->type, depth), NULL);
}

Value *code_overflow(Gen *gen, Value *value, uint32_t depth) {
    if (!type_is_int(value->type))
        return code_int_intrinsic(gen, value, depth);
    Intrinsic last = value->type->bits > 32 ? INTRINSIC_USUB_OVERFLOW : INTRINSIC_UMUL_OVERFLOW;
    Value *arguments[] = {value, code_operand(gen, value->type, depth)};
    Type *pair = type_struct(&gen->module->types, (Type *[]){value->type, gen->i1}, 2);
    Value *both = build_intrinsic(&gen->at, gen_between(gen, INTRINSIC_SADD_OVERFLOW, last), pair, arguments, 2);
    Value *result = build_extract(&gen->at, both, 0);
    Value *overflowed = build_extract(&gen->at, both, 1);
    if (gen_percent(gen, 50))
        return build_select(&gen->at, overflowed, code_constant(gen, value->type), result);
    return build_binary(&gen->at, OP_ADD, result, build_resize(&gen->at, overflowed, value->type, false));
}

/* The sign comes from an integer, since that of a NaN differs between targets. */
Value *code_float_intrinsic(Gen *gen, Value *value, uint32_t depth) {
    (void)depth;
    if (gen_percent(gen, 60))
        return call_on(gen, INTRINSIC_FABS, value, NULL, NULL);
    Value *sign = code_pick(gen, type_shaped_like(&gen->module->types, gen->i16, value->type));
    return call_on(gen, INTRINSIC_COPYSIGN, value, build_unary(&gen->at, OP_SITOFP, sign, value->type), NULL);
}

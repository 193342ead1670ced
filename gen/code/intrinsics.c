/* Operations that are calls of intrinsics. They are drawn from the groups that core/ir/intrinsics.def names. */
#include "gen/code/code.h"

#include <assert.h>

Intrinsic code_draw_intrinsic(Gen *gen, IntrinsicGroup groups) {
    Intrinsic members[INTRINSIC_UNKNOWN];
    uint32_t count = 0;
    FOR_INTRINSICS (id)
        if (intrinsic_table[id].group & groups && (!intrinsic_is_recent(id) || gen_has(gen, FEATURE_NEW_FLAGS)))
            members[count++] = id;
    assert(count);
    return members[count > 1 ? gen_below(gen, count) : 0];
}

/* A float that comes from an integer. It is never a NaN, whose sign differs between targets. */
static Value *ordinary_float(Gen *gen, Type *type) {
    Value *integer = code_pick(gen, type_shaped_like(&gen->module->types, gen->i16, type));
    return build_unary(&gen->at, OP_SITOFP, integer, type);
}

/* Calls a member of the groups with `value` as its first argument, and with any poison flag false. */
static Value *call_one_of(Gen *gen, IntrinsicGroup groups, Value *value, uint32_t depth) {
    Intrinsic intrinsic = code_draw_intrinsic(gen, groups);
    Span letters = signature_parameters(intrinsic_table[intrinsic].signature);
    Value *arguments[INTRINSIC_MOST_PARAMETERS] = {value};
    for (size_t i = 1; i < letters.length; i++) {
        assert(letters.data[i] == 'T' || letters.data[i] == 'f');
        arguments[i] = letters.data[i] == 'f'                  ? gen_int(gen, gen->i1, 0)
                       : type_is_int(type_scalar(value->type)) ? code_operand(gen, value->type, depth)
                                                               : ordinary_float(gen, value->type);
    }
    return build_intrinsic(&gen->at, intrinsic, value->type, arguments, (uint32_t)letters.length);
}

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
    /* At other widths, a back end needs a division to reduce a variable amount. */
    bool is_variable = bits <= 64 && (bits & (bits - 1)) == 0 && gen_percent(gen, 30);
    Value *amount = is_variable ? code_pick(gen, value->type) : gen_int(gen, value->type, gen_below(gen, bits));
    return call_on(gen, code_draw_intrinsic(gen, GROUP_FUNNEL), value, other, amount);
}

static Value *count_bits(Gen *gen, Value *value, uint32_t depth) {
    Value *count = call_one_of(gen, GROUP_BIT_COUNT, value, depth);
    return build_binary(&gen->at, OP_ADD, count, code_pick(gen, value->type));
}

/* Calls llvm.assume on a condition that holds whatever the value is. */
static Value *assume_range(Gen *gen, Value *value) {
    uint32_t mask = (1u << gen_between(gen, 1, value->type->bits > 8 ? 7 : value->type->bits - 1)) - 1;
    Value *low = build_binary_int(&gen->at, OP_AND, value, mask);
    Value *holds = build_compare_int(&gen->at, ICMP_ULE, low, mask);
    build_intrinsic(&gen->at, INTRINSIC_ASSUME, NULL, &holds, 1);
    return build_binary(&gen->at, OP_ADD, value, low);
}

static Value *three_way(Gen *gen, Value *value, uint32_t depth) {
    Value *arguments[] = {value, code_operand(gen, value->type, depth)};
    Value *order = build_intrinsic(&gen->at, code_draw_intrinsic(gen, GROUP_THREE_WAY), value->type, arguments, 2);
    return build_binary(&gen->at, OP_ADD, value, order);
}

Value *code_int_intrinsic(Gen *gen, Value *value, uint32_t depth) {
    uint32_t kind = gen_below(gen, 20);
    bool is_scalar = type_is_int(value->type);
    if (kind < 4)
        return rearrange_bits(gen, value, depth);
    if (kind < 6)
        return count_bits(gen, value, depth);
    if (kind < 8)
        return call_one_of(gen, GROUP_UNARY, value, depth);
    if (kind == 8 && is_scalar)
        return gen_percent(gen, 50) ? assume_range(gen, value)
                                    : call_on(gen, INTRINSIC_EXPECT, value, code_constant(gen, value->type), NULL);
    if (kind == 9 && gen_has(gen, FEATURE_NEW_FLAGS))
        return three_way(gen, value, depth);
    return call_one_of(gen, kind < 15 ? GROUP_MIN_MAX : GROUP_MIN_MAX | GROUP_ARITHMETIC, value, depth);
}

Value *code_overflow(Gen *gen, Value *value, uint32_t depth) {
    if (!type_is_int(value->type))
        return code_int_intrinsic(gen, value, depth);
    IntrinsicGroup groups = value->type->bits > 32 ? GROUP_OVERFLOW : GROUP_OVERFLOW | GROUP_NARROW_OVERFLOW;
    Value *arguments[] = {value, code_operand(gen, value->type, depth)};
    Type *pair = type_struct(&gen->module->types, (Type *[]){value->type, gen->i1}, 2);
    Value *both = build_intrinsic(&gen->at, code_draw_intrinsic(gen, groups), pair, arguments, 2);
    Value *result = build_extract(&gen->at, both, 0);
    Value *overflowed = build_extract(&gen->at, both, 1);
    if (gen_percent(gen, 50))
        return build_select(&gen->at, overflowed, code_constant(gen, value->type), result);
    return build_binary(&gen->at, OP_ADD, result, build_resize(&gen->at, overflowed, value->type, false));
}

Value *code_float_intrinsic(Gen *gen, Value *value, uint32_t depth) {
    return call_one_of(gen, gen_percent(gen, 60) ? GROUP_FLOAT_UNARY : GROUP_FLOAT_BINARY, value, depth);
}

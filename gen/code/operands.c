/* Choosing operands and conditions. */
#include "gen/code/code.h"

/* Operands come from this many of the latest values in the pool. That keeps live ranges short, and the cost of a choice
 * constant. */
enum { POOL_WINDOW = 20 };

Value *code_keep(Gen *gen, Value *value) {
    if (value_is_local(value))
        VECTOR_PUSH(gen->arena, gen->pool, value);
    return value;
}

static uint32_t window(const Gen *gen) { return gen->pool.count < POOL_WINDOW ? gen->pool.count : POOL_WINDOW; }

Value *code_recent(Gen *gen) { return gen->pool.items[gen->pool.count - 1 - gen_skewed(gen, 0, window(gen) - 1)]; }

Value *code_pick(Gen *gen, Type *type) {
    uint32_t size = window(gen), start = gen_skewed(gen, 0, size - 1);
    for (uint32_t i = 0, tries = gen_percent(gen, 88) ? size : 1; i < tries; i++) {
        Value *value = gen->pool.items[gen->pool.count - 1 - (start + i < size ? start + i : start + i - size)];
        if (value->type == type)
            return value;
    }
    return code_keep(gen, code_convert(gen, code_recent(gen), type));
}

Value *code_operand(Gen *gen, Type *type, uint32_t depth) {
    if (gen_percent(gen, gen->style.constant_percent))
        return code_constant(gen, type);
    Value *value = code_pick(gen, type);
    return depth && gen_percent(gen, 50) ? code_derive(gen, value, depth - 1) : value;
}

/* Inside a loop, a recent value makes it vary from trip to trip too. */
static Value *varying_word(Gen *gen) {
    Value *other = gen->weight > 1 && gen_percent(gen, 70) ? code_recent(gen) : NULL;
    if (!other || other == gen->entropy || !type_is_int(other->type))
        return gen->entropy;
    other = build_resize(&gen->at, other, gen->i32, false);
    if (gen_percent(gen, 50))
        return build_binary(&gen->at, OP_LSHR, gen->entropy, build_binary_int(&gen->at, OP_AND, other, 7));
    return build_binary(&gen->at, OP_ADD, gen->entropy, build_binary_int(&gen->at, OP_MUL, other, 0x2f0b4c47));
}

/* Successive calls use different bits, so that nested branches do not agree with each other. */
static uint32_t next_bit(Gen *gen) { return gen->entropy_bit = (gen->entropy_bit + 7) % 24; }

Value *code_entropy(Gen *gen) {
    Value *word = varying_word(gen);
    return build_binary_int(&gen->at, OP_LSHR, word, next_bit(gen) % 16 + 1);
}

Value *code_compare(Gen *gen, Value *value, uint32_t depth) {
    const Type *scalar = type_scalar(value->type);
    if (type_is_bool(scalar))
        return value;
    if (!type_is_int(scalar) && !type_is_computable_float(scalar) && scalar->kind != TYPE_POINTER) {
        value = code_convert(gen, value, gen->i32);
        scalar = gen->i32;
    }
    Value *other = code_operand(gen, value->type, depth);
    if (other == value)
        other = code_constant(gen, value->type);
    Predicate predicate = type_is_float(scalar)          ? gen_between(gen, FCMP_OEQ, FCMP_UNE)
                          : scalar->kind == TYPE_POINTER ? gen_between(gen, ICMP_EQ, ICMP_NE)
                                                         : gen_between(gen, ICMP_EQ, ICMP_SLE);
    return build_compare(&gen->at, predicate, value, other);
}

static Value *natural_condition(Gen *gen) {
    Value *value = code_recent(gen);
    if (value->type->kind == TYPE_VECTOR)
        value = build_extract(&gen->at, value, gen_below(gen, (uint32_t)value->type->count));
    Value *condition = code_compare(gen, value, 1);
    return gen_has(gen, FEATURE_BOOLS) && gen_percent(gen, 25) ? code_derive(gen, condition, 0) : condition;
}

Value *code_condition(Gen *gen) {
    if (gen_percent(gen, gen->style.natural_percent))
        return code_keep(gen, natural_condition(gen));
    Value *word = varying_word(gen);
    uint32_t bit = next_bit(gen);
    if (gen_percent(gen, 25))
        return build_compare_int(&gen->at, ICMP_SLT, build_binary_int(&gen->at, OP_SHL, word, 31 - bit), 0);
    Value *masked = build_binary_int(&gen->at, OP_AND, word, INT64_C(1) << bit);
    return build_compare_int(&gen->at, gen_percent(gen, 50) ? ICMP_EQ : ICMP_NE, masked, 0);
}

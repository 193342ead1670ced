/* Steps that treat every lane alike. */
#include "mutate/valid/compute/chain.h"
#include "mutate/valid/compute/idioms.h"

static Value *apply(Chain *chain, Op op, Value *value, Value *other) {
    bool swapped = chain_percent(chain, as_constant(other) ? 10 : 40);
    return build_binary(&chain->at, op, swapped ? other : value, swapped ? value : other);
}

static Value *shift(Chain *chain, Value *value) {
    uint32_t bits = type_lane_bits(value->type);
    Value *amount = chain_number(chain, value->type, chain_percent(chain, 20) ? bits - 1 : chain_below(chain, bits));
    if (chain_percent(chain, 40)) {
        Value *any = chain_operand(chain, value->type);
        amount = build_binary(&chain->at, OP_AND, any, chain_number(chain, any->type, mask_below(bits)));
    }
    return build_binary(&chain->at, choice_between(chain->choice, OP_SHL, OP_ASHR), value, amount);
}

/* Divides by a positive number. Beyond 64 bits only some targets have the library routines, so those are left out. */
static Value *divide(Chain *chain, Value *value) {
    Type *type = value->type;
    if (type_lane_bits(type) < 8 || type_lane_bits(type) > 64)
        return NULL;
    Value *divisor = chain_number(chain, type, choice_skewed(chain->choice, 2, 127));
    if (chain_percent(chain, 40)) {
        Value *small = build_binary(&chain->at, OP_AND, chain_operand(chain, type), divisor);
        divisor = build_binary(&chain->at, OP_OR, small, chain_number(chain, type, 1));
    }
    return build_binary(&chain->at, choice_between(chain->choice, OP_UDIV, OP_SREM), value, divisor);
}

static Value *compute_floats(Chain *chain, Value *value) {
    static const Op ops[] = {OP_FADD, OP_FADD, OP_FSUB, OP_FMUL, OP_FMUL, OP_FDIV};
    Op op = chain->draw_type == draw_float_type && chain_percent(chain, 5) ? OP_FREM : CHAIN_OF(chain, ops);
    Value *result = chain_is_modern(chain) && chain_percent(chain, 15)
                        ? build_unary(&chain->at, OP_FNEG, value, value->type)
                        : apply(chain, op, value, chain_operand(chain, value->type));
    if (chain->draw_type == draw_float_type && chain_percent(chain, 40))
        as_instruction(result)->flags =
            FLAGS_FAST_MATH & (chain_percent(chain, 60) ? ~0u : (uint32_t)choice_bits(chain->choice));
    return result;
}

Value *step_arithmetic(Chain *chain, Value *value) {
    static const Op ops[] = {OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_AND, OP_OR, OP_XOR};
    if (lanes_are_floats(value->type))
        return compute_floats(chain, value);
    if (!lanes_are_ints(value->type))
        return NULL;
    if (type_lane_bits(value->type) <= 64 && chain_is_reckless(chain)) {
        Op any = choice_between(chain->choice, OP_ADD, OP_XOR);
        return apply(chain, any, value, chain_operand(chain, value->type));
    }
    uint32_t kind = chain_below(chain, 10);
    if (kind < 3)
        return kind ? shift(chain, value) : divide(chain, value);
    Op op = CHAIN_OF(chain, ops);
    return apply(chain, op, value, chain_operand(chain, value->type));
}

Value *step_any_binary(Chain *chain, Value *value) {
    if (!type_lane_bits(value->type))
        return NULL;
    Op op = lanes_are_ints(value->type) ? choice_between(chain->choice, OP_ADD, OP_XOR)
                                        : choice_between(chain->choice, OP_FADD, OP_FREM);
    return apply(chain, op, value, any_value(chain->mutator, chain->scope, value->type));
}

Value *step_any_select(Chain *chain, Value *value) {
    Value *condition = chain_mask(chain, chain_int(chain, 32));
    return build_select(&chain->at, condition, value, any_value(chain->mutator, chain->scope, value->type));
}

Value *step_frozen(Chain *chain, Value *value) {
    return chain_is_modern(chain) ? build_unary(&chain->at, OP_FREEZE, value, value->type) : NULL;
}

Value *step_choice(Chain *chain, Value *value) {
    Type *type = value->type;
    Value *mask = chain_mask(chain, chain_percent(chain, 80) ? type : chain_int(chain, 32));
    if (chain_percent(chain, 25)) {
        Op op = choice_between(chain->choice, OP_AND, OP_XOR);
        mask = build_binary(&chain->at, op, mask, chain_mask(chain, mask->type));
    }
    if (lanes_are_ints(type) && mask->type->count == type->count && chain_percent(chain, 30)) {
        Value *spread = chain_convert(chain, mask, type);
        return apply(chain, chain_percent(chain, 50) ? OP_ADD : OP_AND, value, spread);
    }
    Value *other = chain_percent(chain, 30) ? step_arithmetic(chain, value) : NULL;
    other = other ? other : chain_operand(chain, type);
    bool swapped = chain_percent(chain, 50);
    return build_select(&chain->at, mask, swapped ? other : value, swapped ? value : other);
}

Value *step_idiom(Chain *chain, Value *value) {
    Type *type = value->type;
    if (!lanes_are_ints(type) || type->scalable || type_lane_bits(type) < 4 || type_lane_bits(type) > WIDE_BITS)
        return NULL;
    return build_idiom(&chain->at, chain->choice, value, chain_operand(chain, type), WIDE_BITS);
}

/* Converts to another of the theme's types, mostly with as many lanes, computes there, and converts back. */
Value *step_detour(Chain *chain, Value *value) {
    Type *type = chain->draw_type(chain);
    if (chain_percent(chain, 75) && value->type->count * type_lane_bits(type) <= 2048)
        type = chain_shaped_like(chain, type_scalar(type), value->type);
    Value *there = chain_keep(chain, chain_convert(chain, value, type));
    Value *changed = chain_percent(chain, 40) ? chain->draw_step(chain, there) : step_arithmetic(chain, there);
    return chain_convert(chain, changed ? chain_keep(chain, changed) : there, value->type);
}

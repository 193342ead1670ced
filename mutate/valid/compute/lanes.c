/* Steps that move values between the lanes of a vector. */
#include "mutate/valid/compute/chain.h"

enum { PATTERNS = 14 };

/* Random masks alone would seldom meet the patterns that back ends match. `n` is drawn once for the mask. */
static uint32_t draw_lane(Chain *chain, uint32_t pattern, uint32_t lane, uint32_t count, uint32_t n) {
    uint32_t group = 2u << n % 3;
    switch (pattern) {
    case 0: return count - 1 - lane;
    case 1: return lane + n;
    case 2: return (lane + n) % count;
    case 3: return lane / 2 + n % 2 * (count / 2) + lane % 2 * count;
    case 4: return 2 * lane + n % 2;
    case 5: return lane + chain_below(chain, 2) * count;
    case 6: return n;
    case 7: return lane ^ (group - 1);
    case 8: return (lane & ~1u) + n % 2 + lane % 2 * count;
    case 9: return lane / group;
    case 10: return lane % group ? count : lane / group;
    case 11: return lane - lane % group + (lane + 1) % group;
    case 12: return chain_below(chain, count);
    default: return chain_below(chain, 2 * count);
    }
}

Value *step_shuffle(Chain *chain, Value *value) {
    if (!type_is_fixed_vector(value->type))
        return NULL;
    uint32_t count = (uint32_t)value->type->count, pattern = chain_below(chain, PATTERNS);
    uint32_t n = chain_below(chain, count), holes = chain_percent(chain, 20) ? 25 : 0;
    int32_t lanes[MOST_LANES];
    for (uint32_t lane = 0; lane < count; lane++)
        lanes[lane] =
            chain_percent(chain, holes) ? -1 : (int32_t)(draw_lane(chain, pattern, lane, count, n) % (2 * count));
    Value *other = chain_percent(chain, 15) ? constant_zero(chain->mutator->module, value->type)
                                            : chain_operand(chain, value->type);
    return chain_shuffle(chain, value, other, lanes, count);
}

/* Before LLVM 3.5 an index had to be an i32. */
static Value *draw_index(Chain *chain, const Type *vector) {
    Type *type =
        chain_int(chain, !chain_is_modern(chain) || chain_percent(chain, 80) ? 32 : 8u << chain_below(chain, 4));
    uint32_t count = (uint32_t)vector->count;
    if (chain_is_reckless(chain))
        return chain_operand(chain, type);
    if (chain_percent(chain, 65))
        return chain_number(chain, type, chain_below(chain, count));
    return build_binary_int(&chain->at, OP_AND, chain_operand(chain, type), mask_below(count));
}

Value *step_lane(Chain *chain, Value *value) {
    Type *type = value->type;
    if (type->kind != TYPE_VECTOR)
        return NULL;
    for (uint32_t left = choice_skewed(chain->choice, 1, 4); left; left--) {
        Value *source = chain_percent(chain, 60) ? value : chain_operand(chain, type);
        Value *operands[] = {source, draw_index(chain, type), NULL};
        Value *lane = chain_keep(chain, &build(&chain->at, OP_EXTRACTELEMENT, type->element, operands, 2)->value);
        Value *changed = chain_percent(chain, 50) ? step_arithmetic(chain, lane) : NULL;
        operands[0] = value;
        operands[1] = changed ? changed : lane;
        operands[2] = draw_index(chain, type);
        value = &build(&chain->at, OP_INSERTELEMENT, type, operands, 3)->value;
    }
    return value;
}

/* Computes with a scalar as one lane of a short vector. */
Value *step_as_lane(Chain *chain, Value *value) {
    if (value->type->kind == TYPE_VECTOR)
        return step_lane(chain, value);
    uint32_t count = choice_between(chain->choice, 1, 8), lane = chain_below(chain, count);
    Value *others = any_value(chain->mutator, chain->scope, chain_with_lanes(chain, value->type, count));
    Value *changed = step_any_binary(chain, build_insert(&chain->at, others, value, lane));
    return build_extract(&chain->at, changed, lane);
}

/* Every `stride`th lane from `first` on. */
static Value *take(Chain *chain, Value *value, Value *more, uint32_t first, uint32_t stride, uint64_t count) {
    int32_t lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = (int32_t)(first + i * stride);
    return chain_shuffle(chain, value, more ? more : chain_poison(chain, value->type), lanes, count);
}

/* Splits the vector, into halves or into even and odd lanes, computes with the parts, and joins them again. */
Value *step_halves(Chain *chain, Value *value) {
    uint32_t half = (uint32_t)value->type->count / 2, stride = 1 + chain_below(chain, 2);
    if (!type_is_fixed_vector(value->type) || value->type->count % 2)
        return NULL;
    Value *first = chain_keep(chain, take(chain, value, NULL, 0, stride, half));
    Value *second = chain_keep(chain, take(chain, value, NULL, stride == 1 ? half : 1, stride, half));
    Value *changed = chain->draw_step(chain, first);
    if (!changed && type_lane_bits(value->type))
        changed = build_binary(&chain->at, lanes_are_ints(value->type) ? OP_ADD : OP_FADD, first, second);
    return take(chain, changed ? changed : first, second, 0, 1, value->type->count);
}

/* The same bits as lanes of another width. */
Value *step_regroup(Chain *chain, Value *value) {
    static const uint32_t widths[] = {1, 8, 8, 16, 16, 32, 32, 64, 64, 128};
    uint32_t width = CHAIN_OF(chain, widths);
    uint64_t bits = (type_is_fixed_vector(value->type) ? value->type->count : 1) * type_lane_bits(value->type);
    if (value->type->scalable || !bits || bits % width || bits / width > MOST_LANES / 2)
        return NULL;
    Type *type = chain_with_lanes(chain, chain_int(chain, width), bits / width);
    Value *there = chain_keep(chain, build_unary(&chain->at, OP_BITCAST, value, type));
    Value *changed = chain->draw_step(chain, there);
    return build_unary(&chain->at, OP_BITCAST, changed ? changed : there, value->type);
}

/* Widened products, summed over all lanes. */
Value *step_dot_product(Chain *chain, Value *value) {
    Type *type = value->type;
    if (type->kind != TYPE_VECTOR || !lanes_are_ints(type) || type_lane_bits(type) > 32)
        return NULL;
    Type *wide = chain_shaped_like(
        chain, chain_int(chain, type_lane_bits(type) < 32 && chain_percent(chain, 80) ? 32 : 64), type);
    Value *terms = chain_convert(chain, value, wide);
    if (chain_percent(chain, 75)) {
        Value *other = chain_convert(chain, chain_operand(chain, type), wide);
        terms = build_binary(&chain->at, chain_percent(chain, 70) ? OP_MUL : OP_SUB, terms, other);
        if (as_instruction(terms)->op == OP_SUB)
            terms = chain_intrinsic(chain, INTRINSIC_ABS, terms);
    }
    Value *sum = chain_convert(chain, chain_intrinsic(chain, INTRINSIC_REDUCE_ADD, terms), type->element);
    return build_insert(&chain->at, value, sum, 0);
}

/* Converting a chain's value from any number to any other. */
#include "mutate/valid/compute/chain.h"

static Value *convert_lanewise(Chain *chain, Value *value, Type *type) {
    Builder *at = &chain->at;
    Type *from = value->type, *words = chain_shaped_like(chain, chain_int(chain, 64), type);
    bool is_signed = chain_percent(chain, 50);
    if (type_scalar(from)->kind == TYPE_POINTER)
        return chain_convert(chain, build_unary(at, OP_PTRTOINT, value, words), type);
    if (type_scalar(type)->kind == TYPE_POINTER)
        return build_unary(at, OP_INTTOPTR, chain_convert(chain, value, words), type);
    if (lanes_are_ints(from) && lanes_are_ints(type))
        return build_resize(at, value, type, is_signed);
    bool both_floats = lanes_are_floats(from) && lanes_are_floats(type);
    if (type_lane_bits(from) == type_lane_bits(type) && (both_floats || chain_percent(chain, 40)))
        return build_unary(at, OP_BITCAST, value, type);
    if (both_floats)
        return build_unary(at, type_lane_bits(from) < type_lane_bits(type) ? OP_FPEXT : OP_FPTRUNC, value, type);
    /* Only some targets have routines for the wider integers. */
    if (type_lane_bits(lanes_are_ints(from) ? from : type) > 64)
        return chain_convert(chain, chain_convert(chain, value, words), type);
    if (lanes_are_ints(from))
        return build_unary(at, is_signed ? OP_SITOFP : OP_UITOFP, value, type);
    return build_unary(at, is_signed ? OP_FPTOSI : OP_FPTOUI, value, type);
}

static Value *convert_to_scalar(Chain *chain, Value *value, Type *type) {
    Type *from = value->type;
    uint64_t bits = from->count * type_lane_bits(from);
    Value *scalar = NULL;
    if (!from->scalable && bits && bits <= WIDE_BITS && chain_percent(chain, type_lane_bits(from) == 1 ? 60 : 15))
        scalar = build_unary(&chain->at, OP_BITCAST, value, chain_int(chain, (uint32_t)bits));
    else if (lanes_are_ints(from) && chain_is_modern(chain) && chain_percent(chain, 60))
        scalar = chain_reduction(chain, value);
    else
        scalar = build_extract(&chain->at, value, chain_below(chain, (uint32_t)from->count));
    return chain_convert(chain, scalar, type);
}

static Value *convert_to_vector(Chain *chain, Value *value, Type *type) {
    uint64_t bits = type->count * type_lane_bits(type);
    if (!type->scalable && bits && bits <= WIDE_BITS && chain_percent(chain, type_lane_bits(type) == 1 ? 60 : 10))
        return build_unary(&chain->at, OP_BITCAST, chain_convert(chain, value, chain_int(chain, (uint32_t)bits)), type);
    Value *lane = chain_convert(chain, value, type->element);
    uint32_t place = chain_below(chain, (uint32_t)type->count);
    /* Starts from a volatile load, since only a load or an argument hides a whole vector from the optimiser. */
    if (chain_may_use_memory(chain) && type_lane_bits(type) >= 8 && type_lane_bits(type) % 8 == 0 &&
        chain_percent(chain, 45)) {
        Value *loaded = build_load(&chain->at, type, chain_memory(chain), 16);
        as_instruction(loaded)->flags = FLAG_VOLATILE;
        return build_insert(&chain->at, chain_keep(chain, loaded), lane, place);
    }
    if (chain_percent(chain, 30))
        return build_insert(&chain->at, chain_constant(chain, type), lane, place);
    Value *spread = chain_splat(chain, lane, type);
    if (!lanes_are_ints(type) || type_lane_bits(type) < 8 || chain_percent(chain, 30))
        return spread;
    Value *steps = type->scalable ? chain_intrinsic(chain, INTRINSIC_STEPVECTOR, spread) : chain_constant(chain, type);
    return build_binary(&chain->at, OP_ADD, spread, steps);
}

Value *chain_convert(Chain *chain, Value *value, Type *type) {
    Type *from = value->type;
    if (from == type)
        return value;
    if (type_is_aggregate(from) || type_is_aggregate(type))
        return convert_aggregate(chain, value, type);
    bool from_vector = from->kind == TYPE_VECTOR, to_vector = type->kind == TYPE_VECTOR;
    if (from_vector == to_vector && from->count == type->count && from->scalable == type->scalable)
        return convert_lanewise(chain, value, type);
    if (!from_vector || !to_vector)
        return from_vector ? convert_to_scalar(chain, value, type) : convert_to_vector(chain, value, type);
    if (from->scalable == type->scalable && type_lane_bits(from) > 1 && type_lane_bits(type) > 1 &&
        from->count * type_lane_bits(from) == type->count * type_lane_bits(type))
        return build_unary(&chain->at, OP_BITCAST, value, type);
    if (from->scalable || type->scalable)
        return convert_to_vector(chain, convert_to_scalar(chain, value, from->element), type);
    int32_t lanes[MOST_LANES];
    uint32_t first = chain_percent(chain, 60) ? 0 : (uint32_t)from->count / 2;
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = (int32_t)((first + i) % from->count);
    return chain_convert(chain, chain_shuffle(chain, value, chain_poison(chain, from), lanes, type->count), type);
}

/* Operands for a chain's steps, and conversions from any number to any other. */
#include "mutate/valid/compute/chain.h"

enum { MEMORY_BYTES = 4096 };

static Module *module_of(const Chain *chain) { return chain->mutator->module; }

Value *chain_keep(Chain *chain, Value *value) {
    if (value_is_local(value))
        VECTOR_PUSH(&chain->mutator->scratch, chain->scope, value);
    return value;
}

Value *chain_poison(Chain *chain, Type *type) {
    return (chain_is_modern(chain) ? constant_poison : constant_undef)(module_of(chain), type);
}

Value *chain_shuffle(Chain *chain, Value *first, Value *second, const int32_t *lanes, uint64_t count) {
    Type *index = chain_int(chain, 32), *type = chain_with_lanes(chain, first->type, count);
    Type *mask_type = chain_shaped_like(chain, index, type);
    Value *indices[MOST_LANES];
    for (uint64_t i = 0; lanes && i < count; i++)
        indices[i] = lanes[i] < 0 ? chain_poison(chain, index) : chain_number(chain, index, lanes[i]);
    Value *mask =
        lanes ? constant_aggregate(module_of(chain), mask_type, indices) : constant_zero(module_of(chain), mask_type);
    return &build(&chain->at, OP_SHUFFLEVECTOR, type, (Value *[]){first, second, mask}, 3)->value;
}

static Value *splat(Chain *chain, Value *lane, Type *type) {
    Value *nothing = chain_poison(chain, type);
    return chain_shuffle(chain, build_insert(&chain->at, nothing, lane, 0), nothing, NULL, type->count);
}

/* The IR holds no constant of a scalable vector but zero, so those are computed. */
Value *chain_number(Chain *chain, Type *type, int64_t number) {
    if (type->scalable)
        return splat(chain, chain_number(chain, type->element, number), type);
    return constant_int(module_of(chain), type, number);
}

static Value *draw_scalar_constant(Chain *chain, Type *type) {
    Value *constant;
    do
        constant = any_constant(chain->mutator, type);
    while (constant->kind == CONSTANT_UNDEF || constant->kind == CONSTANT_POISON);
    return constant;
}

/* An address is a constant that no pass can fold, wherever a number is expected. */
static Value *draw_unfoldable(Chain *chain, Type *type) {
    Value *address = chain_memory(chain);
    if (type->kind == TYPE_POINTER)
        return address;
    Module *module = module_of(chain);
    Type *word = chain_int(chain, lane_bits(type));
    Value *number = constant_expression(module, instruction_new(module, NULL, OP_PTRTOINT, word, &address, 1));
    return type == word ? number
                        : constant_expression(module, instruction_new(module, NULL, OP_BITCAST, type, &number, 1));
}

static Value *draw_undefined(Chain *chain, Type *type) {
    return chain_percent(chain, 60) ? constant_undef(module_of(chain), type) : chain_poison(chain, type);
}

static Value *draw_part(Chain *chain, Type *type) {
    return chain_is_reckless(chain) ? draw_undefined(chain, type) : chain_constant(chain, type);
}

Value *chain_constant(Chain *chain, Type *type) {
    if (type->scalable)
        return splat(chain, draw_scalar_constant(chain, type->element), type);
    if (type->kind != TYPE_VECTOR && !type_is_aggregate(type))
        return chain_is_reckless(chain) && chain_percent(chain, 20) ? draw_unfoldable(chain, type)
                                                                    : draw_scalar_constant(chain, type);
    if (type->count == 0)
        return constant_zero(module_of(chain), type);
    Value *parts[MOST_LANES];
    uint64_t period = type->kind != TYPE_VECTOR  ? type->count
                      : chain_percent(chain, 55) ? 1
                      : chain_percent(chain, 30) ? 2
                                                 : type->count;
    for (uint64_t i = 0; i < type->count; i++)
        parts[i] = i < period ? draw_part(chain, type_member(type, i)) : parts[i - period];
    return constant_aggregate(module_of(chain), type, parts);
}

Value *chain_memory(Chain *chain) {
    Module *module = module_of(chain);
    Global *global = as_global(module_find(module, SPAN("new.memory")));
    if (!global || global->value.type != chain_pointer_type(chain)) {
        Type *type = type_array(&module->types, chain_int(chain, 8), MEMORY_BYTES);
        global = module_add_global(module, module_unused_name(module, SPAN("new.memory")), type,
                                   constant_zero(module, type));
        global->alignment = 64;
    }
    return &global->value;
}

Value *chain_operand(Chain *chain, Type *type) {
    if (chain_is_reckless(chain))
        return draw_undefined(chain, type);
    Value *value = chain_percent(chain, 30) ? NULL : scope_pick_type(chain->mutator, chain->scope, type);
    if (!value && chain_percent(chain, 50) && (value = scope_pick(chain->mutator, chain->scope, type_is_number)))
        return chain_keep(chain, chain_convert(chain, value, type));
    return value ? value : chain_constant(chain, type);
}

Value *chain_mask(Chain *chain, Type *model) {
    Type *lane = chain_int(chain, 8u << chain_below(chain, 4));
    Type *type = lane_bits(model) > 1 && chain_percent(chain, 75) ? model : chain_shaped_like(chain, lane, model);
    Value *left = scope_pick_type(chain->mutator, chain->scope, type),
          *source = left ? NULL : scope_pick(chain->mutator, chain->scope, type_is_number);
    if (!left)
        left = source ? chain_keep(chain, chain_convert(chain, source, type)) : chain_constant(chain, type);
    Value *right = chain_operand(chain, type);
    Predicate predicate = lanes_are_floats(type) ? choice_between(chain->choice, FCMP_OEQ, FCMP_UNE)
                                                 : choice_between(chain->choice, ICMP_EQ, ICMP_SLE);
    return chain_keep(chain,
                      build_compare(&chain->at, predicate, left, right == left ? chain_constant(chain, type) : right));
}

Value *chain_address(Chain *chain, const Type *model) {
    static const int64_t offsets[] = {1, 2, 3, 4, 8, 16, 63, 64, 255, 256, 511};
    Type *pointer = chain_pointer_type(chain), *index_type = chain_int(chain, chain_percent(chain, 60) ? 64 : 32);
    Value *base = chain_percent(chain, 60) ? scope_pick_type(chain->mutator, chain->scope, pointer) : NULL;
    base = base ? base : chain_memory(chain);
    if (chain_is_reckless(chain))
        base = build_element_pointer(&chain->at, chain_int(chain, 32), base, any_constant(chain->mutator, index_type));
    else if (chain_is_reckless(chain))
        base = any_constant(chain->mutator, pointer);
    bool is_vector = model && model->kind == TYPE_VECTOR;
    if (!is_vector && chain_percent(chain, 30))
        return base;
    Value *index = is_vector                  ? chain_operand(chain, chain_shaped_like(chain, index_type, model))
                   : chain_percent(chain, 50) ? chain_operand(chain, index_type)
                                              : chain_number(chain, index_type, CHAIN_OF(chain, offsets));
    Value *address = build_element_pointer(&chain->at, chain_int(chain, 8u << chain_below(chain, 4)), base, index);
    address->type = chain_shaped_like(chain, pointer, index->type);
    return chain_keep(chain, address);
}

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
    if (lane_bits(from) == lane_bits(type) && (both_floats || chain_percent(chain, 40)))
        return build_unary(at, OP_BITCAST, value, type);
    if (both_floats)
        return build_unary(at, lane_bits(from) < lane_bits(type) ? OP_FPEXT : OP_FPTRUNC, value, type);
    /* Only some targets have routines for the wider integers. */
    if (lane_bits(lanes_are_ints(from) ? from : type) > 64)
        return chain_convert(chain, chain_convert(chain, value, words), type);
    if (lanes_are_ints(from))
        return build_unary(at, is_signed ? OP_SITOFP : OP_UITOFP, value, type);
    return build_unary(at, is_signed ? OP_FPTOSI : OP_FPTOUI, value, type);
}

static Value *convert_to_scalar(Chain *chain, Value *value, Type *type) {
    Type *from = value->type;
    uint64_t bits = from->count * lane_bits(from);
    Value *scalar = NULL;
    if (!from->scalable && bits && bits <= WIDE_BITS && chain_percent(chain, lane_bits(from) == 1 ? 60 : 15))
        scalar = build_unary(&chain->at, OP_BITCAST, value, chain_int(chain, (uint32_t)bits));
    else if (lanes_are_ints(from) && chain_is_modern(chain) && chain_percent(chain, 60))
        scalar = chain_reduction(chain, value);
    else
        scalar = build_extract(&chain->at, value, chain_below(chain, (uint32_t)from->count));
    return chain_convert(chain, scalar, type);
}

static Value *convert_to_vector(Chain *chain, Value *value, Type *type) {
    uint64_t bits = type->count * lane_bits(type);
    if (!type->scalable && bits && bits <= WIDE_BITS && chain_percent(chain, lane_bits(type) == 1 ? 60 : 10))
        return build_unary(&chain->at, OP_BITCAST, chain_convert(chain, value, chain_int(chain, (uint32_t)bits)), type);
    Value *lane = chain_convert(chain, value, type->element);
    uint32_t place = chain_below(chain, (uint32_t)type->count);
    /* Nothing but a load or an argument hides a whole vector from the optimiser. */
    if (chain_is_modern(chain) && lane_bits(type) >= 8 && lane_bits(type) % 8 == 0 && chain_percent(chain, 45)) {
        Value *loaded = build_load(&chain->at, type, chain_memory(chain), 16);
        as_instruction(loaded)->flags = FLAG_VOLATILE;
        return build_insert(&chain->at, chain_keep(chain, loaded), lane, place);
    }
    if (chain_percent(chain, 30))
        return build_insert(&chain->at, chain_constant(chain, type), lane, place);
    Value *spread = splat(chain, lane, type);
    if (!lanes_are_ints(type) || lane_bits(type) < 8 || chain_percent(chain, 30))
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
    if (from->scalable == type->scalable && lane_bits(from) > 1 && lane_bits(type) > 1 &&
        from->count * lane_bits(from) == type->count * lane_bits(type))
        return build_unary(&chain->at, OP_BITCAST, value, type);
    if (from->scalable || type->scalable)
        return convert_to_vector(chain, convert_to_scalar(chain, value, from->element), type);
    int32_t lanes[MOST_LANES];
    uint32_t first = chain_percent(chain, 60) ? 0 : (uint32_t)from->count / 2;
    for (uint32_t i = 0; i < type->count; i++)
        lanes[i] = (int32_t)((first + i) % from->count);
    return chain_convert(chain, chain_shuffle(chain, value, chain_poison(chain, from), lanes, type->count), type);
}

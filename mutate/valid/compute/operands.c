/* Operands for a chain's steps: constants, masks, addresses and values in scope. */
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

Value *chain_splat(Chain *chain, Value *lane, Type *type) {
    Value *nothing = chain_poison(chain, type);
    return chain_shuffle(chain, build_insert(&chain->at, nothing, lane, 0), nothing, NULL, type->count);
}

/* The IR holds no constant of a scalable vector but zero, so those are computed. */
Value *chain_number(Chain *chain, Type *type, int64_t number) {
    if (type->scalable)
        return chain_splat(chain, chain_number(chain, type->element, number), type);
    return constant_int(module_of(chain), type, number);
}

static Value *draw_scalar_constant(Chain *chain, Type *type) {
    Value *constant;
    do
        constant = any_constant(chain->mutator, type);
    while (constant->kind == CONSTANT_UNDEF || constant->kind == CONSTANT_POISON);
    return constant;
}

/* A constant that no pass can fold: the address of a global, cast to the type. */
static Value *draw_unfoldable(Chain *chain, Type *type) {
    Value *address = chain_memory(chain);
    if (type->kind == TYPE_POINTER)
        return address;
    Module *module = module_of(chain);
    Type *word = chain_int(chain, type_lane_bits(type));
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
        return chain_splat(chain, draw_scalar_constant(chain, type->element), type);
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
    Type *type = type_lane_bits(model) > 1 && chain_percent(chain, 75) ? model : chain_shaped_like(chain, lane, model);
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

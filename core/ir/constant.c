#include "core/ir/constant.h"

Constant *constant_new(Module *module, ValueKind kind, Type *type) {
    Constant *constant = ARENA_NEW(module->arena, Constant);
    constant->value.kind = kind;
    constant->value.type = type;
    return constant;
}

static Constant *new_aggregate(Module *module, Type *type) {
    Constant *constant = constant_new(module, CONSTANT_AGGREGATE, type);
    constant->elements = ARENA_ARRAY(module->arena, Value *, type->count);
    return constant;
}

Value *constant_bits(Module *module, Type *type, Wide bits) {
    Type *scalar = type_scalar(type);
    Constant *lane = constant_new(module, type_is_int(scalar) ? CONSTANT_INT : CONSTANT_FLOAT, scalar);
    lane->bits = bits & wide_mask(scalar->bits);
    if (type == scalar)
        return &lane->value;
    Constant *vector = new_aggregate(module, type);
    for (uint64_t i = 0; i < type->count; i++)
        vector->elements[i] = &lane->value;
    return &vector->value;
}

Value *constant_int(Module *module, Type *type, int64_t number) {
    if (type_is_float(type_scalar(type)))
        return constant_float(module, type, (double)number);
    return constant_bits(module, type, (Wide)number);
}

/* Exact for zero and for what is a normal number in half. */
static uint32_t half_from_single(uint32_t single) {
    uint32_t sign = single >> 16 & 0x8000, magnitude = single & 0x7fffffff;
    return magnitude ? sign | (magnitude - ((127u - 15u) << 23)) >> 13 : sign;
}

Value *constant_float(Module *module, Type *type, double number) {
    float narrow = (float)number;
    uint64_t bits;
    uint32_t single;
    memcpy(&bits, &number, sizeof bits);
    memcpy(&single, &narrow, sizeof single);
    switch (type_scalar(type)->kind) {
    case TYPE_HALF: return constant_bits(module, type, half_from_single(single));
    case TYPE_BFLOAT: return constant_bits(module, type, single >> 16);
    case TYPE_FLOAT: return constant_bits(module, type, single);
    default: return constant_bits(module, type, bits);
    }
}

Value *constant_zero(Module *module, Type *type) {
    if (type_is_int(type) || type_is_float(type))
        return constant_bits(module, type, 0);
    return &constant_new(module, CONSTANT_ZERO, type)->value;
}

Value *constant_undef(Module *module, Type *type) { return &constant_new(module, CONSTANT_UNDEF, type)->value; }

Value *constant_poison(Module *module, Type *type) { return &constant_new(module, CONSTANT_POISON, type)->value; }

Value *constant_aggregate(Module *module, Type *type, Value *const *elements) {
    Constant *constant = new_aggregate(module, type);
    for (uint64_t i = 0; i < type->count; i++)
        constant->elements[i] = elements[i];
    return &constant->value;
}

Value *constant_expression(Module *module, Instruction *expression) {
    Constant *constant = constant_new(module, CONSTANT_EXPRESSION, expression->value.type);
    constant->expression = expression;
    return &constant->value;
}

Value *constant_block_address(Block *block) {
    Module *module = block->function->module;
    Type pointer = {.kind = TYPE_POINTER,
                    .element = module->dialect == DIALECT_PTR ? NULL : type_int(&module->types, 8)};
    Constant *constant = constant_new(module, CONSTANT_BLOCK_ADDRESS, type_intern(&module->types, pointer));
    constant->block = block;
    block->address_taken = true;
    return &constant->value;
}

static bool all_equal(Value *const *a, Value *const *b, uint64_t count) {
    for (uint64_t i = 0; i < count; i++)
        if (!value_equal(a[i], b[i]))
            return false;
    return true;
}

static bool expressions_equal(const Instruction *a, const Instruction *b) {
    return a->op == b->op && a->flags == b->flags && a->predicate == b->predicate && a->access_type == b->access_type &&
           !a->opaque && !b->opaque && a->operands.count == b->operands.count &&
           all_equal(a->operands.items, b->operands.items, a->operands.count);
}

bool value_equal(const Value *a, const Value *b) {
    if (a == b)
        return true;
    const Constant *first = as_constant(a), *second = as_constant(b);
    if (!first || !second || a->kind != b->kind || a->type != b->type)
        return false;
    switch (a->kind) {
    case CONSTANT_INT:
    case CONSTANT_FLOAT: return first->bits == second->bits;
    case CONSTANT_AGGREGATE: return all_equal(first->elements, second->elements, a->type->count);
    case CONSTANT_EXPRESSION: return expressions_equal(first->expression, second->expression);
    case CONSTANT_BLOCK_ADDRESS: return first->block == second->block;
    case CONSTANT_ASM:
    case CONSTANT_TEXT: return span_equal(a->name, b->name);
    default: return true;
    }
}

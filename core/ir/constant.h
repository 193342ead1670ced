/* Making and comparing constants. */
#pragma once

#include "core/ir/ir.h"

static inline Wide wide_mask(uint32_t bits) { return bits >= WIDE_BITS ? ~(Wide)0 : ((Wide)1 << bits) - 1; }

static inline uint32_t wide_ones(Wide bits) {
    return (uint32_t)(__builtin_popcountll((uint64_t)bits) + __builtin_popcountll((uint64_t)(bits >> 64)));
}

__extension__ typedef __int128 SignedWide;

static inline SignedWide wide_signed(Wide value, uint32_t bits) {
    return (SignedWide)(value << (WIDE_BITS - bits)) >> (WIDE_BITS - bits);
}

/* The largest mask that leaves only numbers below `bound`, which is not 0. */
static inline uint32_t mask_below(uint32_t bound) { return (1u << (31 - __builtin_clz(bound))) - 1; }

/* For kinds that need nothing but a type (undef, poison), or whose payload the caller fills in. */
Constant *constant_new(Module *module, ValueKind kind, Type *type);

/* An integer, truncated to its type, or a float given by its bits. For a vector type, that in every lane. */
Value *constant_bits(Module *module, Type *type, Wide bits);

/* The same for a small signed number, which a float type must be able to hold exactly. */
Value *constant_int(Module *module, Type *type, int64_t number);

/* The float of this type with the value of `number`, which it must be able to hold exactly. */
Value *constant_float(Module *module, Type *type, double number);

Value *constant_zero(Module *module, Type *type);
Value *constant_undef(Module *module, Type *type);
Value *constant_poison(Module *module, Type *type);

/* Copies type->count elements. */
Value *constant_aggregate(Module *module, Type *type, Value *const *elements);

/* `expression` was made by instruction_new with no function, from constant operands. */
Value *constant_expression(Module *module, Instruction *expression);

/* Marks the block's address as taken. */
Value *constant_block_address(Block *block);

/* The same value, or constants that are plainly equal. False may also mean that we cannot tell. */
bool value_equal(const Value *a, const Value *b);

/* True for a CONSTANT_INT, whose zero-extended bits it then stores. */
static inline bool value_as_int(const Value *value, Wide *bits) {
    if (value->kind == CONSTANT_INT)
        *bits = ((const Constant *)value)->bits;
    return value->kind == CONSTANT_INT;
}

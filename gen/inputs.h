/* What a case computes on: parameters that @main fills from its table, and global arrays. */
#pragma once

#include "gen/state.h"

/* A parameter that may be anything: random bits, or small and edge values. */
Value *input_any(Gen *gen, const char *name, Type *type, bool random_bits);

/* An integer in [low, high]. It is usually a parameter. In a function that @main does not call, and now and then in
 * others, it is computed from values in the pool. */
Value *input_between(Gen *gen, const char *name, Type *type, uint32_t low, uint32_t high);

/* An i32 that takes each of `numbers` (or of 0 to count - 1, if that is NULL) in some row, as far as rows allow. */
Value *input_selector(Gen *gen, const char *name, const uint32_t *numbers, uint32_t count);

/* A new global array, with arbitrary contents or zeros. */
Array *array_new(Gen *gen, const char *name, Type *element, uint32_t length, bool zeroed);

/* One of the case's general arrays of this element, which are gen->array_length long. */
Array *array_of(Gen *gen, Type *element);

/* The array's address: the global, or a parameter, about which the compiler knows nothing. */
Value *array_base(Gen *gen, const Array *array, const char *name);

/* A mask for indices into the general arrays. Four more elements after any masked index are still in bounds. */
static inline uint32_t array_mask(const Gen *gen) { return gen->array_length - 5; }

static inline uint32_t alignment_of(Type *type) { return type_scalar(type)->bits / 8; }

/* An address, a load and a store, which is noted so that the checksum covers it. */
Value *array_address(Gen *gen, const Array *array, Value *base, Value *index);
Value *array_load(Gen *gen, const Array *array, Value *address);
void array_store(Gen *gen, Array *array, Value *value, Value *address);

/* The address of an element, as a constant expression. */
Value *array_constant_address(Gen *gen, const Array *array, uint32_t index);

/* A chain of new instructions at one place: a value goes in, passes through steps of one theme, and comes out. themes.c
 * has the mutations that build chains.
 *
 * The values in a chain are numbers, which here means integers, floats and plain pointers, and vectors of them. One
 * theme also has aggregates of those. */
#pragma once

#include "mutate/engine/values.h"

typedef struct Chain Chain;

/* Computes a value of the same type from `value`. NULL, with nothing built, if it cannot take that type. */
typedef Value *ChainStep(Chain *chain, Value *value);

struct Chain {
    Mutator *mutator;
    Choice *choice;
    Builder at;
    Values scope;
    uint32_t reckless_percent; /* of operands, lanes and addresses that are undefined or out of bounds */
    bool avoids_memory;
    Type *(*draw_type)(Chain *chain);
    Value *(*draw_step)(Chain *chain, Value *value); /* a ChainStep that draws among the theme's */
};

static inline bool chain_percent(Chain *chain, uint32_t percent) { return choice_percent(chain->choice, percent); }
static inline uint32_t chain_below(Chain *chain, uint32_t bound) { return choice_below(chain->choice, bound); }
static inline bool chain_is_reckless(Chain *chain) { return chain_percent(chain, chain->reckless_percent); }
static inline bool chain_is_modern(const Chain *chain) { return mutator_is_modern(chain->mutator); }
static inline bool chain_may_use_memory(const Chain *chain) { return chain_is_modern(chain) && !chain->avoids_memory; }
#define CHAIN_OF(chain, array) CHOICE_OF((chain)->choice, array)

/* types.c */

enum { MOST_LANES = 128 };

bool type_is_number(const Type *type);

/* Of a number, or of each of its lanes. fp128 and x86_fp80 count as floats. */
bool lanes_are_floats(Type *type);
static inline bool lanes_are_ints(Type *type) { return type_is_int(type_scalar(type)); }

static inline bool type_is_fixed_vector(const Type *type) { return type->kind == TYPE_VECTOR && !type->scalable; }

/* A scalable vector of i1 lives only in predicate registers. */
static inline bool type_is_storable(Type *type) { return !type->scalable || type_lane_bits(type) > 1; }

const char *chain_type_name(Chain *chain, const Type *type);
Type *chain_int(Chain *chain, uint32_t bits);
Type *chain_pointer_type(Chain *chain);
Type *chain_shaped_like(Chain *chain, Type *scalar, const Type *model);
Type *chain_with_lanes(Chain *chain, Type *vector, uint64_t lanes);

/* The themes' types. Scalable vectors are only those that fit one register, or half or twice that. */
Type *draw_integer_type(Chain *chain);
Type *draw_scalar_type(Chain *chain);
Type *draw_vector_type(Chain *chain);
Type *draw_float_type(Chain *chain);
Type *draw_x87_type(Chain *chain);
Type *draw_scalable_type(Chain *chain);
Type *draw_mixed_type(Chain *chain);
Type *draw_passed_type(Chain *chain);
Type *draw_any_width_type(Chain *chain);

/* operands.c */

/* Puts the value in the scope, and returns it. */
Value *chain_keep(Chain *chain, Value *value);

/* A constant, a value of the scope, or one converted from such. */
Value *chain_operand(Chain *chain, Type *type);

/* Poison, or undef in a dialect that has none. */
Value *chain_poison(Chain *chain, Type *type);

/* A constant that is never undef or poison as a whole, since that would fold the rest of the chain away. */
Value *chain_constant(Chain *chain, Type *type);

/* `number` in every lane of an integer type. */
Value *chain_number(Chain *chain, Type *type, int64_t number);

/* A compare with as many lanes as `model`. */
Value *chain_mask(Chain *chain, Type *model);

/* A global of a few kilobytes that all chains share. */
Value *chain_memory(Chain *chain);

/* An address, or a vector of as many as `model` has lanes. */
Value *chain_address(Chain *chain, const Type *model);

Value *chain_shuffle(Chain *chain, Value *first, Value *second, const int32_t *lanes, uint64_t count); /* -1: poison */
Value *chain_splat(Chain *chain, Value *lane, Type *type);

/* convert.c */

/* A value of `type` that depends on `value`. */
Value *chain_convert(Chain *chain, Value *value, Type *type);

/* arithmetic.c, lanes.c and memory.c */

/* These three take any type that the module has, not only a chain's. The first may divide by zero or make poison. */
ChainStep step_any_binary, step_any_select, step_frozen;

ChainStep step_arithmetic, step_choice, step_idiom, step_detour;
ChainStep step_shuffle, step_lane, step_as_lane, step_halves, step_regroup, step_dot_product;
ChainStep step_access, step_atomic, step_stack, step_thread_local;

/* calls.c */

ChainStep step_call, step_indirect_call, step_assembly;

/* Calls a new function. */
Value *chain_call(Chain *chain, Type *result, Value *const *arguments, uint32_t count);

/* aggregates.c */

Type *draw_aggregate_type(Chain *chain);
ChainStep step_members;

/* chain_convert, where either type is an aggregate that draw_aggregate_type gave. */
Value *convert_aggregate(Chain *chain, Value *value, Type *type);

/* intrinsics.c */

ChainStep step_basic_intrinsic, step_rare_intrinsic, step_memory_intrinsic, step_hint;

/* Calls the intrinsic with the value's type as the T of its signature, and draws the other arguments. */
Value *chain_intrinsic(Chain *chain, Intrinsic intrinsic, Value *value);

/* Reduces a vector of integers to one lane with any of the vector.reduce intrinsics. */
Value *chain_reduction(Chain *chain, Value *vector);

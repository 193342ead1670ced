/* The ordinary code around the phis. All of it is free of undefined behaviour by construction, whatever its operands.
 *
 * A pointer in the pool or in a variable always points at an element of an i32 array. */
#pragma once

#include "gen/state.h"

enum { CODE_MOST_LANES = 32 };

/* types.c */

/* Chooses the types that the case uses, from its features. */
void code_draw_palette(Gen *gen);

/* One of them. */
Type *code_type(Gen *gen);

/* The type that a feature is about; NULL if it is not about a type. */
Type *code_feature_type(Gen *gen, Feature feature);

/* i8, i16, i32 or i64; or, if `floats` and the case has them, float or double. */
Type *code_element_type(Gen *gen, bool floats);

static inline bool type_is_computable_float(const Type *type) {
    return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE;
}

/* constants.c */

Value *code_constant(Gen *gen, Type *type);

/* convert.c */

/* An i32 that changes with the value, on every target alike. All NaNs give one digest. */
Value *code_digest(Gen *gen, Value *value);

/* A value of `type` that depends on `value`. */
Value *code_convert(Gen *gen, Value *value, Type *type);

/* Folds an i32 into a checksum, so that a change of either changes the result. */
Value *code_mix(Gen *gen, Value *sum, Value *word);

/* operands.c */

/* Adds a value to the pool, and returns it. */
Value *code_keep(Gen *gen, Value *value);

/* A recent value of the pool, of any type; and one of this type, converted if need be. */
Value *code_recent(Gen *gen);
Value *code_pick(Gen *gen, Type *type);

/* A constant, a value at hand, or an expression of up to `depth` levels. */
Value *code_operand(Gen *gen, Type *type, uint32_t depth);

/* An i32 that differs from one row of inputs to the next. */
Value *code_entropy(Gen *gen);

/* A compare of `value` with something; a vector of i1 for a vector. Its outcome may be the same on every run. */
Value *code_compare(Gen *gen, Value *value, uint32_t depth);

/* An i1 for a branch. Unless the style says otherwise, it is true about half the time. */
Value *code_condition(Gen *gen);

/* operations.c */

void code_draw_style(Gen *gen, bool plain);

/* A new value of the same type, computed from `value` and operands of up to `depth` levels. */
Value *code_derive(Gen *gen, Value *value, uint32_t depth);

/* The same by a single operation that keeps different values different, where the type has one. */
Value *code_nudge(Gen *gen, Value *value);

/* Builds and observes one operation for each feature that --with requires and that has not appeared yet. */
void code_show_unseen(Gen *gen);

/* intrinsics.c */

/* Any member of the groups that the case's features allow. */
Intrinsic code_draw_intrinsic(Gen *gen, IntrinsicGroup groups);

/* intrinsics.c, lanes.c and memory.c: operations with code_derive's contract. */

Value *code_int_intrinsic(Gen *gen, Value *value, uint32_t depth);
Value *code_overflow(Gen *gen, Value *value, uint32_t depth);
Value *code_float_intrinsic(Gen *gen, Value *value, uint32_t depth);
Value *code_lanes(Gen *gen, Value *value, uint32_t depth);
Value *code_member(Gen *gen, Value *value, uint32_t depth);
Value *code_load(Gen *gen, Value *value, uint32_t depth);

/* A pointer that depends on the i32 `word`. */
Value *code_pointer(Gen *gen, Value *word);

/* Stores something to an array, through a pointer or to a stack slot. */
void code_store(Gen *gen);

/* statements.c */

/* Makes the checksum depend on the values. */
void code_observe(Gen *gen, Value *value);
void code_observe_all(Gen *gen, Value *const *values, uint32_t count);

/* Gives up to `count` of the frame's variables new values. */
void code_assign(Gen *gen, uint32_t count);

/* Filler code, for wherever a shape has room for any. A plain case gets none. Others get statements and, in a mixed
 * case, whole regions, so the current block may change. */
void code_filler(Gen *gen);

/* Operands for a mutation to use: values in scope, constants, and opaque predicates. */
#pragma once

#include "mutate/engine/site.h"

/* A scope: the nearest free values (site.h) that dominate `place`, at most a few dozen. `place` must have existed when
 * mutator_tree was built. */
Values scope_before(Mutator *mutator, const Instruction *place);

/* One that `fits`, or NULL. */
Value *scope_pick(Mutator *mutator, Values scope, bool (*fits)(const Type *));

/* One of this type, or NULL. */
Value *scope_pick_type(Mutator *mutator, Values scope, const Type *type);

/* Mostly a value of the scope, if it has one of this plain type; otherwise a constant. */
Value *any_value(Mutator *mutator, Values scope, Type *type);

/* A constant of a plain type, often an extreme one, and now and then undef or poison. */
Value *any_constant(Mutator *mutator, Type *type);

/* Gives each phi in a new edge's target any value of the scope. */
void fill_entries(Mutator *mutator, Values scope, const Edge *edge);

/* Keeps a new value alive: it replaces a free operand of its type in `from` or soon after it in the same block. False
 * if there is no such operand. */
bool feed_user(Mutator *mutator, Instruction *from, Value *value);

/* An opaque predicate: an i1 that is `truth` on every run and never undef or poison, but that a compiler usually cannot
 * fold. */
Value *build_truth(Mutator *mutator, Builder *builder, Values scope, bool truth);

/* An i32 that is `number` on every run, though a compiler usually cannot tell. */
Value *build_disguised(Mutator *mutator, Builder *builder, Values scope, int64_t number);

static inline Type *mutator_i32(const Mutator *mutator) { return type_int(mutator_types(mutator), 32); }
static inline Value *number_i32(const Mutator *mutator, int64_t number) {
    return constant_int(mutator->module, mutator_i32(mutator), number);
}

/* What the probing edits share with each other and with the generator of bare functions. */
#pragma once

#include "mutate/engine/values.h"

/* The instruction before which an operand must be available: its user, or for a phi the end of the predecessor. */
static inline Instruction *place_of_use(Use use) { return use.user->op == OP_PHI ? use_block(use)->last : use.user; }

/* operands.c */

/* A constant of this plain type. An integer is mostly one of the function's own constants or a neighbour of one, and
 * otherwise small or a limit of the type. O(function). */
Value *near_constant(Mutator *mutator, Type *type);

/* instructions.c */

/* The flags that the instruction may carry in the mutator's version of LLVM. */
uint32_t legal_flags(const Mutator *mutator, const Instruction *instruction);

/* Whether it could stand anywhere that its operands reach. */
bool can_move(Mutator *mutator, Instruction *instruction);

/* attributes.c */

/* Adds a random attribute that suits the parameter, or drops it if it is there. False if none suits. */
bool toggle_parameter_attribute(Mutator *mutator, uint32_t index);

/* Gives a parameter these attributes instead of its own. */
void set_parameter_attributes(Function *function, uint32_t index, Span attributes);

/* Adds a random attribute to a call that has none. False if it is not a plain call. */
bool add_call_attribute(Mutator *mutator, Instruction *call);

/* metadata.c */

/* From `low` up to but not including `high`, which may wrap around. Both are signed. */
typedef struct {
    long long low, high;
} Range;

/* One that is neither empty nor full, for integers of 3 to 64 bits. */
Range draw_range(Mutator *mutator, uint32_t bits);

/* Adds a random kind of metadata that suits the instruction, or drops it if it is there. False if none suits. */
bool toggle_attachment(Mutator *mutator, Instruction *instruction);

/* Gives a load or store one of a few type tags, or of a few alias scopes, which say that it does not overlap accesses
 * with another. Does nothing if it has such metadata already. */
void attach_type_tag(Mutator *mutator, Instruction *access);
void attach_alias_scopes(Mutator *mutator, Instruction *access);

/* Starts those scopes afresh, so that they promise nothing about earlier accesses. */
void declare_alias_scopes(Builder *builder);

/* unknown_calls.c */

/* A family of declarations, one for each type of argument and of result. */
typedef struct {
    const char *name;
    const char *attributes, *attributes_before_16;
    bool has_result;
    uint32_t weight;
} UnknownFunction;

/* Each in turn; NULL past the last. */
const UnknownFunction *unknown_function_at(size_t index);

/* Declares it and calls it. Both types satisfy intrinsic_has_suffix; `result` counts only if the row has one. */
Value *build_unknown_call(Mutator *mutator, Builder *builder, const UnknownFunction *callee, Value *argument,
                          Type *result);

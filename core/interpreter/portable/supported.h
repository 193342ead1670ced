/* The model: the part of the IR that the interpreter and the writers of other languages understand. An objection is a
 * message that says why something lies outside it. */
#pragma once

#include "core/interpreter/portable/layout.h"

enum {
    MODEL_STACK_BYTES = 1 << 21,
    MODEL_MEMORY_BYTES = 1 << 26,

    /* Attributes that change what a call does, and so cannot be ignored as the others can. */
    MODEL_UNKNOWN_TRAITS = TRAIT_NAKED | TRAIT_RETURNS_TWICE | TRAIT_SWIFTERROR | TRAIT_INALLOCA | TRAIT_BYVAL |
                           TRAIT_BUNDLES | TRAIT_METADATA,
};

#define MODEL_ASSEMBLY_NOT_EMPTY "inline assembly is not empty"
#define MODEL_PHI_IN_ENTRY "a phi in the entry block has no value"
#define MODEL_UNKNOWN_CONSTANT "a constant is not modelled"
#define MODEL_UNKNOWN_OPERATION "this instruction is not modelled"

/* Why the instruction, which may be a constant expression, is not understood; NULL if it is. In that case all of its
 * values have modelled types that fit the operation, so callers need check nothing. A phi's entries and the insides of
 * constants are not looked at. O(operands). */
const char *model_objection(Layouts *layouts, const Instruction *instruction);

/* Whether a constant expression is within the model and works on scalars. */
bool model_folds(Layouts *layouts, const Instruction *expression);

bool model_assembly_is_empty(const Value *assembly);

/* For a call of assembly. With no instructions it does nothing, and an output tied to the first input gives that back.
 */
const char *model_assembly_objection(const Instruction *call);

/* Whether the types are equal, counting all pointer types as one. */
bool model_types_alike(const Type *a, const Type *b);

static inline bool model_is_constructor_list(const Global *global) {
    Span name = global->value.name;
    return !global->removed && (span_is(name, "llvm.global_ctors") || span_is(name, "llvm.global_dtors"));
}

static inline bool intrinsic_marks_lifetime(Intrinsic intrinsic) {
    return intrinsic == INTRINSIC_LIFETIME_START || intrinsic == INTRINSIC_LIFETIME_END;
}

static inline bool model_is_lifetime_marker(const Instruction *instruction) {
    return intrinsic_marks_lifetime(instruction_intrinsic(instruction));
}

/* The alloca that a lifetime marker names, or NULL. */
const Instruction *model_marked_slot(const Instruction *marker);

/* The lane of a shufflevector's two inputs that goes to `lane`, or UINT32_MAX for poison. */
uint32_t model_shuffled_lane(const Instruction *shuffle, uint32_t lane);

/* Says where an instruction is and what it is, in a few words: "@f, block %loop: %sum = add". */
void model_describe(const Instruction *instruction, char *text, size_t size);

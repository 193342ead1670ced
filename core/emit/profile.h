/* What one run of @main shows to be safe for another language to assume.
 *
 * LLVM makes poison where C has undefined behaviour, and its memory has no types. So a flag or a type in the IR cannot
 * simply be carried over. But a case has only one run, and whatever holds throughout that run may be promised. Code
 * that never runs breaks no promise. */
#pragma once

#include "core/interpreter/portable/layout.h"

typedef struct Profile Profile;

/* Whether the type that C declares an object with is kept, if it is an alloca. */
typedef bool SlotFilter(void *context, const Instruction *alloca);

/* NULL if the interpreter does not run the module to its end. O(module + the run). */
Profile *profile_run(Layouts *layouts, const Module *module, SlotFilter *keeps_type, void *context);

/* The instructions that ran. */
uint64_t profile_steps(const Profile *profile);

/* The queries take a NULL profile, and then promise nothing. */

/* Those of `flags` that hold whenever the instruction runs. It must have them, but for a getelementptr's inbounds. */
uint32_t profile_flags(const Profile *profile, const Instruction *instruction, uint32_t flags);

/* Whether each scalar that the load or store moves always meets one of its own type, in an object that has types. */
bool profile_is_typed(const Profile *profile, const Instruction *access);

/* Whether the function reaches whatever the pointer parameter leads to through that parameter alone. */
bool profile_is_restrict(const Profile *profile, const Function *function, uint32_t parameter);

enum { TYPED_MOST_MEMBERS = 64 };

/* i8 to i64, float or double. A pointer's size is not the same everywhere. */
static inline bool type_is_c_scalar(const Type *type) {
    return type->kind == TYPE_FLOAT || type->kind == TYPE_DOUBLE ||
           (type_is_int(type) && type->bits >= 8 && type->bits <= 64 && !(type->bits & (type->bits - 1)));
}

/* The one scalar type of which an object of this layout is an array with no gaps; NULL if there is none. */
const Type *typed_element(const TypeLayout *layout);

/* Whether it is instead a few such scalars, each at its natural alignment, which can be a struct's members. */
bool typed_as_struct(Layouts *layouts, const TypeLayout *layout);

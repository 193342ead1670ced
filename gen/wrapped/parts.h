/* What the files that implement gen/wrapped.h share. */
#pragma once

#include "gen/bare/builder.h"
#include "gen/flow/counted.h"
#include "gen/wrapped.h"

/* A function's pointers lead this far into their arrays, so that it may also look back. */
enum { ARRAY_LENGTH = 48, ARRAY_LEAD = 4 };

/* A row of @main's table: which function to call, a bit for each array to fill before it and to hash after it, and then
 * a WrappedCall. */
enum { COLUMN_FUNCTION, COLUMN_FILLED, COLUMN_HASHED, COLUMN_CONTENTS, COLUMN_ARGUMENTS };
enum { COLUMN_COUNT = COLUMN_ARGUMENTS + WRAPPED_ARGUMENTS };

/* With G and H, and six types of element, the arrays then have a bit each. */
enum { MOST_POINTED_ARRAYS = 6 };

/* In `contents`: the low bits scatter the elements, and the bits from here on shift them to the left. */
enum { CONTENTS_SHIFT = 16 };

/* A bare function that has been made fit to run. */
typedef struct {
    Function *function;
    Type *element;   /* of its arrays */
    Values arrays;   /* the globals that it uses or is passed */
    Values pointers; /* what is passed for each of its pointer parameters: one of those, and an index into it */
    Numbers leads;
    bool stores;
} Runnable;

/* runnable.c */
Runnable runnable_build(Gen *gen, BareBuilder *builder, BareCase *wanted);

/* runtime.c. Each gives a symbol of the module, which is added on first use. */

/* An i32 into which the functions that were unknown mix their arguments. */
Value *runtime_trace(Gen *gen);

/* What stands for a function that was only declared. */
Value *runtime_stand_in(Gen *gen, const Function *declared);

Value *runtime_array(Gen *gen, const char *name, Type *element);

/* i32 (ptr array, i64 wanted, i64 contents): unless `wanted` is 0, one fills the array and the other gives its hash. */
Function *runtime_filler(Gen *gen, Type *element);
Function *runtime_hasher(Gen *gen, Type *element);

/* Starts a function that is never inlined, and builds in its entry block. */
Function *runtime_begin(Gen *gen, Span name, Type *result, Type *const *parameters, uint32_t count);

/* program.c. Adds @main to the module that has the functions, and gives the elements of its table. */
Value **program_build(Gen *gen, const WrappedFunction *functions, const Runnable *runnables, uint32_t count);
void program_set_call(Gen *gen, Value **row, const WrappedCall *call);

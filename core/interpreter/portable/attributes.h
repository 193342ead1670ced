/* What attributes, linkage, calling conventions and attachments mean for a run. Only listed words are understood. */
#pragma once

#include "core/text/unmodelled.h"

/* Of a function, a call, a global or an instruction's attachments. Each Span is one such word, or is empty. */
typedef struct {
    Span unknown;      /* it may do anything, even if the code that has it never runs */
    Span unmodelled;   /* it matters only if that code runs */
    Span promise;      /* a compiler may rely on it, and the interpreter does not check it */
    Span convention;   /* empty for C's */
    bool speculatable; /* the promise holds even where the function is not called */
    bool *noundef;     /* for the result, and then for each parameter; NULL if it is stated nowhere */

    /* Hashes of what decides where values are passed. A call and its callee must agree on the first. The others are
     * the caller's and the callee's own, and matter for floats and vectors. */
    uint64_t passing, processor, vector_width;
} Attributes;

Attributes attributes_of_function(Arena *arena, const Outline *outline, const Function *function);
Attributes attributes_of_global(const Outline *outline, const Global *global);
Attributes attributes_of_attachments(const Instruction *instruction);

/* The call has no bundles and no metadata arguments. */
Attributes attributes_of_call(Arena *arena, const Outline *outline, const Instruction *call);

/* The words of a function's linkage that its calls must repeat. */
Span attributes_passing_words(Arena *arena, Span linkage);

/* How many direct calls differ from their callee in type, convention or ABI attributes. O(module). */
uint32_t attributes_count_disagreements(Arena *arena, const Module *module);

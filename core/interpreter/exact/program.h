/* The interpreter's exact mode, for running code by itself: under the module's own data layout, with attributes and
 * metadata checked. Globals start as their initializers say, and a call of an unknown function ends the run. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

typedef struct Program Program;

typedef enum {
    END_RETURNED,
    END_EXITED,    /* by exit */
    END_UNWOUND,   /* an exception left the function */
    END_STOPPED,   /* in a call that does not return, such as abort */
    END_ENDLESS,   /* it provably loops for ever */
    END_UNDEFINED, /* surely */
    END_OUT_OF_FUEL,
    END_UNKNOWN, /* something is not modelled, or the run depends on a choice that the compiler is free to make */
} EndKind;

typedef struct {
    EndKind ending;
    bool is_known;      /* what it returned or gave to exit is one number in each scalar: no poison, no choice */
    bool is_poison;     /* some scalar of it surely is poison or undef */
    const Wide *result; /* one for each scalar; valid until the next call */
    uint32_t result_count;
    Span output; /* what it printed; likewise */
    uint64_t steps;
    const Instruction *at; /* where it ended; may be NULL */
    const char *reason;    /* and why, unless it returned or exited; valid until the next call */
} CallResult;

/* The module is in the ptr dialect. Functions are decoded when they are first called. */
Program *program_new(Arena *arena, Module *module);

/* `arguments` has the bits of each scalar of each argument. With NULL, and for a pointer, they are not known. */
CallResult program_call(Program *program, const Function *function, const Wide *arguments, uint64_t fuel);

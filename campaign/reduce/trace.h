/* The values that a self-checking case computed in our interpreter, so that an edit can replace an instruction with its
 * result.
 *
 * A trace is indexed by ids, so it describes every module that is read from the same text. */
#pragma once

#include "core/ir/ir.h"

/* How many iterations (trips) of a loop in @main are recorded. */
enum { TRACE_TRIPS = 64 };

typedef struct {
    uint64_t visits;
    bool known;  /* its last result was a defined integer or float */
    Wide bits;   /* that result */
    Wide *trips; /* in @main, its first TRACE_TRIPS results */
} Observation;

typedef struct Trace Trace;

/* The program must be known to end. */
Trace *trace_record(Arena *arena, Module *module);

/* NULL for what is not an instruction of the traced text, and for any value if `trace` is NULL. */
const Observation *trace_find(const Trace *trace, const Function *function, const Value *value);

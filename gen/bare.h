/* Bare functions: small and dense, with external linkage, free arguments and flags that need not hold. They have no
 * known answer, so they are judged by comparing each with what a pass made of it (core/refinement/compare.h).
 *
 * Each is drawn from a pattern that makes a transformation fire, and then takes a few probing edits (mutate/probe.h).
 * It depends on its BareCase and on the version of LLVM alone, so a batch of one gives the same function again. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/diagnostic.h"

typedef struct {
    uint64_t seed;
    const char *name; /* of the function, without its @: letters, digits and underscores, unique in the batch */

    /* What `opt -passes=` will be given. Patterns that aim at a pass named there are preferred. If none does, those
     * for any pass over phis are; with NULL or a default pipeline, all are drawn from alike. */
    const char *passes;

    const char *pattern; /* NULL lets the seed choose. bare_write sets it, and setting it so changes nothing. */
} BareCase;

/* Appends a module, with no triple or data layout, that defines each case's function and declares the globals, unknown
 * functions and metadata that they share. A function may have internal helpers, named NAME.SOMETHING. `llvm_version` is
 * the major version that must read it, from 14 (with opaque pointers) on; 0 for the newest. Working memory comes from
 * `arena`. Costs some tens of microseconds a function. False only for an unknown pattern. */
bool bare_write(Arena *arena, BareCase *cases, uint32_t count, uint32_t llvm_version, Buffer *out,
                Diagnostic *diagnostic);

typedef struct {
    const char *name, *summary;
    const char *passes; /* those that it aims at, separated by spaces */
} BarePatternInfo;

/* True for NULL. */
bool bare_pattern_exists(const char *name, Diagnostic *diagnostic);

/* Each pattern in turn; NULL past the last. */
const BarePatternInfo *bare_pattern_at(size_t index);

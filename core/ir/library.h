/* The names that mean something to a compiler, a linker or the C library, whatever a module defines under them.
 *
 * A compiler may fold a call of @abs without looking at its body, and may call @memcpy or @__truncsfbf2 where the IR
 * has no call at all. */
#pragma once

#include "core/ir/ir.h"

/* The routine that truncates to bfloat. Generated cases define it, since many run-time libraries lack it. */
#define LIBRARY_BFLOAT_ROUTINE "__truncsfbf2"

typedef enum {
    LIBRARY_NONE,
    LIBRARY_KNOWN,   /* a compiler knows what a function of this name does */
    LIBRARY_RUNTIME, /* and it may be used by a program that never names it, so even a variable must not take it */
} LibraryRole;

enum { LIBRARY_ANY_PARAMETERS = INT32_MAX };

LibraryRole library_role(Span name, uint32_t parameter_count);

static inline bool library_claims(const Function *function) {
    return library_role(function->value.name, function->arguments.count) != LIBRARY_NONE;
}

/* Which functions may run without a call in the IR, by id: those with a library's name, and personality routines.
 * O(functions). */
bool *library_find_routines(Arena *arena, const Module *module);

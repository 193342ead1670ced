/* The verifier: control flow, dominance, phis and exception-handling pads, as LLVM judges them.
 *
 * Pointers of one address space count as one type, and an unknown type matches any. It does not check attributes,
 * metadata or intrinsics' signatures. O(function * log blocks). */
#pragma once

#include "core/ir/ir.h"

typedef struct {
    const Function *function;
    const Instruction *at; /* NULL if the fault is not in one instruction */
    Diagnostic diagnostic; /* does not name the function; text_fault_line gives the line */
} Fault;

/* True for a declaration, and for a frozen function that is not marked invalid. */
bool verify_function(const Function *function, Fault *fault);

/* Stops at the first fault. */
bool verify_module(const Module *module, Fault *fault);

/* Whether LLVM could take the two for one type. */
bool types_compatible(const Type *a, const Type *b);

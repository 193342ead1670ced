/* Lowering a module to the small part of the IR that every output language has. Blocks and phis stay as they are,
 * except that a vector or an aggregate gets a phi for each of its scalars, and unreachable blocks are dropped.
 *
 * In the result:
 *   - Values are i1, i8 to i128 in powers of two, float, double or ptr.
 *   - Constants are null, integers of at most 64 bits, floats that are normal or +0, and globals of integers.
 *   - Nothing is undef or poison, and nothing traps or is out of range unless it was undefined before. No flag is left
 *     but volatile, and inbounds on a getelementptr that is certain to stay in its object.
 *   - An i1 meets only and, or, xor, icmp eq and ne, zext, select, phis, calls and branches.
 *   - fcmp is oeq, une, olt, ole, ogt or oge, and pointers are compared only with eq and ne. There is no frem.
 *   - Conversions to and from floats take integers of 32 bits or more; those to and from pointers take i64.
 *   - A getelementptr adds one i64 of bytes, in the wide layout of core/interpreter/portable/layout.h.
 *     Accesses state an alignment of 1.
 *   - An alloca is an array of i8 in the entry block. Calls are direct, and there are no intrinsics.
 *   - A block ends in ret, br, or a switch that has cases and a selector of 8 to 64 bits.
 *
 * The options `wrap_flags`, `typed_memory` and `vectors` each give the compiler more to reason from. */
#pragma once

#include "core/ir/ir.h"

typedef struct {
    uint32_t most_bits;    /* 64 or 128: wider integers are refused */
    bool any_width;        /* integers keep their widths, and constants may be wide */
    bool no_allocas;       /* the stack is a global too */
    bool strict_addresses; /* an address that may leave its object is computed as an integer */
    bool dense_switches;   /* every switch could be a jump table */
    bool narrow_switches;  /* none has a selector of over 32 bits */
    bool profiles;         /* the module is run, as the next two need; see core/emit/profile.h */
    bool wrap_flags;       /* add, sub, mul and shl keep the nsw and nuw that hold whenever they run */

    /* A global or an alloca may be an array of floats or wider integers, or a struct of scalars with no gaps. An access
     * that states no alignment meets a scalar of its own type there. In place of its address it may have two operands:
     * such an object, and an i64 that picks the element or member. A pointer parameter may be "noalias". */
    bool typed_memory;

    /* Vectors of 2 to 16 such scalars stay whole in phis, selects and most arithmetic. They are never constants. An
     * insertvalue builds one from an operand for each lane, and an extractelement has a constant index. */
    bool vectors;
} LowerOptions;

typedef struct {
    Module *module;
    Function *start;         /* takes nothing, and returns what @main does; NULL if there is no @main */
    uint32_t code_addresses; /* the addresses of functions and blocks are numbers from 1 to this */
    uint64_t steps;          /* of the run, if it was profiled and returned; otherwise 0 */
} Lowered;

/* The module must pass the verifier. A lowered function's linkage is "internal" or empty, and its attributes are
 * "noinline" or empty; names may repeat. If the whole cannot be lowered, what @main does not need is left out.
 * O(module), beside the lanes of its vectors and the run for a profile. */
bool lower_module(Arena *arena, const Module *module, LowerOptions options, Lowered *lowered, Diagnostic *diagnostic);

/* The interpreter: runs @main, tracking undef and poison, and stops at undefined behaviour.
 *
 * A program that "returned" has that one result under every correct compiler, on every target. So it runs only what
 * it knows: any other attribute, convention, layout or name is unsupported. */
#pragma once

#include "core/ir/ir.h"

typedef enum { RUN_RETURNED, RUN_UNDEFINED, RUN_OUT_OF_FUEL, RUN_UNSUPPORTED } RunEnd;

/* How the reason ends when `trust_promises` would have let the run go on. */
#define RUN_UNCHECKED_PROMISE "makes a promise that is not checked"

typedef struct {
    uint64_t fuel; /* the instructions that may run; 0 for a default that grows with the module's size */

    /* For the generator, which sets flags before it knows whether they hold: a flag that would make a result poison
     * (nsw, nuw, exact, disjoint, nneg, samesign, inbounds, nusw, nnan, ninf) is cleared from its instruction
     * instead. */
    bool clear_broken_flags;

    /* Assumes that attributes and metadata are true instead of stopping at them. Never set it for a mutant, which may
     * violate them: a compiler would then be free to give another result. */
    bool trust_promises;

    /* If not NULL, called for each instruction that runs, at the cost of one more unit of fuel. `bits` is its result if
     * that is a known integer or float, and NULL otherwise and for a terminator. */
    void (*observe)(void *context, const Instruction *instruction, const Wide *bits);

    /* If not NULL, called when an instruction runs and these flags may not hold: they are broken, or an operand is not
     * known. A getelementptr is asked about inbounds whether it has that flag or not. */
    void (*observe_doubt)(void *context, const Instruction *instruction, uint32_t flags);

    /* If not NULL, called for each load and store. `object` is a global or an alloca; the offset is the wide layout's.
     */
    void (*observe_access)(void *context, const Instruction *access, const Value *object, int32_t offset);

    void *context;
} RunOptions;

typedef struct {
    RunEnd end;
    int32_t status;        /* what @main returned */
    bool has_checksum;     /* the check of core/ir/answer.h ran */
    uint64_t checksum;     /* the value that it compared */
    uint64_t steps;        /* instructions run; one on a vector, an aggregate or a range of memory counts as several */
    const Instruction *at; /* where it stopped, if it did not return; may be NULL */
    Diagnostic reason;     /* and why */

    /* Why it is unsupported, for two reasons that the exact mode does not look for. */
    bool depends_on_layout; /* targets differ in sizes and alignments */
    bool breaks_abi;        /* a call and its callee pass values differently */
} RunResult;

/* `scratch` holds the working memory; the result does not point into it. */
RunResult run_module(Arena *scratch, Module *module, RunOptions options);

uint64_t run_default_fuel(const Module *module);

/* False, with the reason, if the module has something that can change a program without being executed: a constructor,
 * assembly, a definition under a library's name, an unknown attribute. Its data layout may be any. O(module). */
bool run_admits(Arena *scratch, Module *module, RunOptions options, Diagnostic *reason);

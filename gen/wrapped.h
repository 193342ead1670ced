/* Wrapped functions: bare functions (gen/bare.h) in one self-checking program (core/ir/answer.h), whose @main calls
 * each on inputs for which it is defined. One run of a compiler then checks hundreds of them.
 *
 * They lose their attributes and metadata, and the functions that they only declared get bodies. No function's run
 * depends on another's, so any of them make a program too. */
#pragma once

#include "core/ir/ir.h"
#include "gen/bare.h"

enum { WRAPPED_ARGUMENTS = 5, WRAPPED_MOST_CALLS = 6 };

/* The inputs of one call. */
typedef struct {
    uint64_t arguments[WRAPPED_ARGUMENTS]; /* for the parameters that are not pointers */
    uint64_t contents;                     /* decides what the function's arrays hold */
} WrappedCall;

typedef struct {
    BareCase bare;
    WrappedCall calls[WRAPPED_MOST_CALLS];
    uint32_t call_count;
} WrappedFunction;

typedef struct Wrapper Wrapper;

/* `llvm_version` is as for bare_write. */
Wrapper *wrapper_new(Arena *arena, uint32_t llvm_version);

/* Is shown a module of a function and its callees, before any time goes into it. */
typedef struct {
    bool (*accepts)(const void *context, const Module *module);
    const void *context;
} WrappedFilter;

/* Searches for calls of function->bare, whose pattern must be NULL or exist. It prefers those on which every nsw holds,
 * and that come near the limits. False if the function is large or filtered out, or no call is defined, as for about
 * one in five. Costs some hundreds of microseconds. */
bool wrapper_search(Wrapper *wrapper, WrappedFunction *function, WrappedFilter filter);

/* A program of functions that have calls, with its answer. */
Module *wrapper_program(Wrapper *wrapper, Arena *arena, WrappedFunction *functions, uint32_t count,
                        Diagnostic *diagnostic);

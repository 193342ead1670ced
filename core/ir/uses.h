/* Use lists, built on demand. They describe the function as it was: edits do not update them. */
#pragma once

#include "core/ir/ir.h"

typedef struct {
    Instruction *user;
    uint32_t index; /* of the operand */
} Use;

typedef struct {
    const Use *items;
    uint32_t count;
} UseList;

typedef struct {
    Use *all;
    uint32_t *start; /* by value id */
    uint32_t value_count;
} Uses;

/* O(function). */
Uses uses_build(Arena *arena, const Function *function);

/* In program order. Empty for a value that is not local or is newer than the lists. */
UseList uses_of(const Uses *uses, const Value *value);

/* Where the value must be available: in the user's block, or for a phi at the end of the predecessor. */
static inline Block *use_block(Use use) {
    return use.user->op == OP_PHI ? use.user->block->predecessors.items[use.index]->from : use.user->block;
}

/* Needs no lists. O(function). */
void function_replace_uses(Function *function, const Value *old, Value *replacement);

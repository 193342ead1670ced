/* The functions and globals that a run of @main can reach. */
#pragma once

#include "core/ir/ir.h"

/* A flag for each, by id. */
typedef struct {
    bool *functions, *globals;
} Needed;

/* Follows every mention in code and in initializers, from `root`. O(module). */
Needed needed_by(Arena *arena, const Module *module, Value *root);

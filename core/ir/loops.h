/* Natural loops, nested as LLVM's LoopInfo nests them: one loop to a header. Near-linear however deep the nest.
 *
 * It describes the function as it was when `tree` was built. */
#pragma once

#include "core/ir/dominators.h"

typedef struct Loop Loop;
struct Loop {
    Block *header;
    Loop *parent;
    uint32_t depth; /* 1 for an outermost loop */
};

typedef struct {
    VECTOR(Loop *) all; /* each after those within it */
    Loop **innermost;   /* by block id; NULL outside every loop */
    uint32_t max_depth;
    bool irreducible; /* some reachable cycle has more than one entry */
} Loops;

Loops loops_find(Arena *arena, const Dominators *tree);

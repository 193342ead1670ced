/* Natural loops, nested as LLVM's LoopInfo nests them: one loop to a header. Near-linear however deep the nest.
 *
 * It describes the function as it was when `tree` was built. */
#pragma once

#include "ir/dominators.h"

typedef struct Loop Loop;
struct Loop {
    Block *header;
    Loop *parent;
    uint32_t depth;       /* 1 for an outermost loop */
    uint32_t block_count; /* those of inner loops included */
    uint32_t first, last; /* the loop and those within it are this range of the forest's preorder */
};

typedef struct {
    VECTOR(Loop *) all; /* each after those within it */
    Loop **innermost;   /* by block id; NULL outside every loop */
    uint32_t block_count;
    uint32_t max_depth;
    bool irreducible; /* some reachable cycle has more than one entry */
} Loops;

Loops loops_find(Arena *arena, const Dominators *tree);

/* The innermost loop that holds the block, or NULL. */
static inline Loop *loops_around(const Loops *loops, const Block *block) {
    return block->id < loops->block_count ? loops->innermost[block->id] : NULL;
}

/* O(1). */
static inline bool loop_contains(const Loops *loops, const Loop *loop, const Block *block) {
    const Loop *inner = loops_around(loops, block);
    return inner && loop->first <= inner->first && inner->first <= loop->last;
}

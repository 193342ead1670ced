/* The dominator tree, by Lengauer and Tarjan's method, with explicit stacks. O(edges * log blocks).
 *
 * It describes the function as it was: blocks made later count as unreachable. */
#pragma once

#include "core/ir/uses.h"

typedef struct {
    Block *parent;        /* the immediate dominator; NULL for the entry */
    uint32_t first, last; /* the block's subtree is this range of the tree's preorder, counted from 1; 0: unreachable */
    uint32_t visit, last_visit; /* the same for the depth-first search of the control-flow graph */
} DominatorNode;

typedef struct {
    Blocks order;         /* the reachable blocks in depth-first preorder, so each comes after its dominators */
    DominatorNode *nodes; /* by block id */
    uint32_t block_count;
    uint32_t *position; /* of each instruction in its block, by value id */
} Dominators;

/* The function must have a body. */
Dominators dominators_build(Arena *arena, const Function *function);

static inline bool dominators_reach(const Dominators *tree, const Block *block) {
    return block->id < tree->block_count && tree->nodes[block->id].first != 0;
}

/* A block dominates itself. As in LLVM, anything dominates an unreachable block. O(1). */
bool block_dominates(const Dominators *tree, const Block *above, const Block *below);

/* Whether the edge closes a cycle in the depth-first search. It is a natural loop's back edge if its target also
 * dominates its source; otherwise the graph is irreducible. O(1). */
bool edge_retreats(const Dominators *tree, const Edge *edge);

/* Whether `value` is available at that use, by LLVM's rule: an invoke's result exists only along its normal edge. O(1),
 * but O(predecessors of the normal destination) for such a result. The value and the user must have existed when the
 * tree was built. */
bool value_dominates_use(const Dominators *tree, const Value *value, Use use);

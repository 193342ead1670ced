#include "core/ir/loops.h"

typedef struct {
    Arena *arena;
    const Dominators *tree;
    Loops *loops;
    Block **merged_into; /* by id: a union-find forest, whose roots are the headers of the outermost loops so far */
    Blocks pending;
} Finder;

static Block *root_of(Finder *finder, Block *block) {
    Block *root = block;
    while (finder->merged_into[root->id])
        root = finder->merged_into[root->id];
    while (block != root) {
        Block *next = finder->merged_into[block->id];
        finder->merged_into[block->id] = root;
        block = next;
    }
    return root;
}

static void push_latches(Finder *finder, const Block *header) {
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        const Edge *edge = header->predecessors.items[i];
        if (!edge_retreats(finder->tree, edge))
            continue;
        if (block_dominates(finder->tree, header, edge->from))
            VECTOR_PUSH(finder->arena, finder->pending, edge->from);
        else
            finder->loops->irreducible = true;
    }
}

/* An inner loop is taken in whole, through its header, so each block's predecessors are walked once in all. */
static void take_in(Finder *finder, Loop *loop, Block *root) {
    Loop *inner = finder->loops->innermost[root->id];
    if (inner)
        inner->parent = loop;
    else
        finder->loops->innermost[root->id] = loop;
    finder->merged_into[root->id] = loop->header;
    for (uint32_t i = 0; i < root->predecessors.count; i++)
        if (dominators_reach(finder->tree, root->predecessors.items[i]->from))
            VECTOR_PUSH(finder->arena, finder->pending, root->predecessors.items[i]->from);
}

static void find_loop(Finder *finder, Block *header) {
    push_latches(finder, header);
    if (!finder->pending.count)
        return;
    Loop *loop = ARENA_NEW(finder->arena, Loop);
    loop->header = header;
    finder->loops->innermost[header->id] = loop;
    VECTOR_PUSH(finder->arena, finder->loops->all, loop);
    while (finder->pending.count) {
        Block *root = root_of(finder, VECTOR_POP(finder->pending));
        if (root != header)
            take_in(finder, loop, root);
    }
}

static void set_depths(Loops *loops) {
    for (uint32_t i = loops->all.count; i-- > 0;) {
        Loop *loop = loops->all.items[i];
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        if (loop->depth > loops->max_depth)
            loops->max_depth = loop->depth;
    }
}

Loops loops_find(Arena *arena, const Dominators *tree) {
    Loops loops = {.innermost = ARENA_ARRAY(arena, Loop *, tree->block_count)};
    Finder finder = {arena, tree, &loops, ARENA_ARRAY(arena, Block *, tree->block_count), {0}};
    for (uint32_t i = tree->order.count; i-- > 0;)
        find_loop(&finder, tree->order.items[i]);
    set_depths(&loops);
    return loops;
}

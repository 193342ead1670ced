#include "core/ir/dominators.h"

/* A block in Lengauer and Tarjan's method. Links are depth-first numbers, counted from 1. */
typedef struct {
    uint32_t parent, semi, dominator;
    uint32_t ancestor, best;         /* the forest with path compression */
    uint32_t bucket, next_in_bucket; /* those whose semidominator this is */
    uint32_t size, next_free;        /* for numbering the finished tree */
} Vertex;

typedef struct {
    Block *block;
    uint32_t next_successor;
} Visit;

static void search(Arena *arena, Dominators *tree, Vertex *vertices, Block *entry) {
    Visit *stack = ARENA_ARRAY(arena, Visit, tree->block_count);
    uint32_t depth = 0;
    for (Block *found = entry; found || depth;) {
        if (found) {
            tree->order.items[tree->order.count++] = found;
            uint32_t number = tree->nodes[found->id].visit = tree->order.count;
            uint32_t parent = depth ? tree->nodes[stack[depth - 1].block->id].visit : 0;
            vertices[number] = (Vertex){.parent = parent, .semi = number, .best = number, .size = 1};
            stack[depth++] = (Visit){found, 0};
        }
        Visit *top = &stack[depth - 1];
        Edges edges = block_successors(top->block);
        for (found = NULL; !found && top->next_successor < edges.count;) {
            Block *to = edges.items[top->next_successor++]->to;
            found = tree->nodes[to->id].visit ? NULL : to;
        }
        if (!found)
            tree->nodes[stack[--depth].block->id].last_visit = tree->order.count;
    }
}

/* The vertex with the least semidominator on the way from `start` up to its root in the forest. */
static uint32_t evaluate(Vertex *vertices, uint32_t *path, uint32_t start) {
    uint32_t length = 0;
    for (uint32_t at = start; vertices[vertices[at].ancestor].ancestor; at = vertices[at].ancestor)
        path[length++] = at;
    while (length) {
        Vertex *vertex = &vertices[path[--length]];
        const Vertex *above = &vertices[vertex->ancestor];
        if (vertices[above->best].semi < vertices[vertex->best].semi)
            vertex->best = above->best;
        vertex->ancestor = above->ancestor;
    }
    return vertices[start].best;
}

static void find_dominators(Arena *arena, const Dominators *tree, Vertex *vertices) {
    uint32_t *path = ARENA_ARRAY(arena, uint32_t, tree->order.count);
    for (uint32_t number = tree->order.count; number > 1; number--) {
        Vertex *vertex = &vertices[number];
        Edges edges = tree->order.items[number - 1]->predecessors;
        for (uint32_t i = 0; i < edges.count; i++) {
            uint32_t from = tree->nodes[edges.items[i]->from->id].visit;
            uint32_t semi = from ? vertices[evaluate(vertices, path, from)].semi : number;
            if (semi < vertex->semi)
                vertex->semi = semi;
        }
        vertex->next_in_bucket = vertices[vertex->semi].bucket;
        vertices[vertex->semi].bucket = number;
        vertex->ancestor = vertex->parent;
        for (uint32_t at = vertices[vertex->parent].bucket; at; at = vertices[at].next_in_bucket) {
            uint32_t best = evaluate(vertices, path, at);
            vertices[at].dominator = vertices[best].semi < vertices[at].semi ? best : vertex->parent;
        }
        vertices[vertex->parent].bucket = 0;
    }
    for (uint32_t number = 2; number <= tree->order.count; number++)
        if (vertices[number].dominator != vertices[number].semi)
            vertices[number].dominator = vertices[vertices[number].dominator].dominator;
}

/* Dominators come first in depth-first order, so subtree sizes give the ranges without walking the tree. */
static void number_tree(Dominators *tree, Vertex *vertices) {
    for (uint32_t number = tree->order.count; number > 1; number--)
        vertices[vertices[number].dominator].size += vertices[number].size;
    vertices[0].next_free = 1;
    for (uint32_t number = 1; number <= tree->order.count; number++) {
        Vertex *vertex = &vertices[number], *above = &vertices[vertex->dominator];
        DominatorNode *node = &tree->nodes[tree->order.items[number - 1]->id];
        node->parent = vertex->dominator ? tree->order.items[vertex->dominator - 1] : NULL;
        node->first = above->next_free;
        node->last = node->first + vertex->size - 1;
        above->next_free += vertex->size;
        vertex->next_free = node->first + 1;
    }
}

Dominators dominators_build(Arena *arena, const Function *function) {
    Dominators tree = {.block_count = function->block_count};
    tree.order = (Blocks){ARENA_ARRAY(arena, Block *, tree.block_count), .capacity = tree.block_count};
    tree.nodes = ARENA_ARRAY(arena, DominatorNode, tree.block_count);
    tree.position = ARENA_ARRAY(arena, uint32_t, function->value_count);
    Vertex *vertices = ARENA_ARRAY(arena, Vertex, (size_t)tree.block_count + 1);
    search(arena, &tree, vertices, function->first);
    find_dominators(arena, &tree, vertices);
    number_tree(&tree, vertices);
    FOR_BLOCKS (block, function) {
        uint32_t position = 0;
        FOR_INSTRUCTIONS (instruction, block)
            tree.position[instruction->value.id] = position++;
    }
    return tree;
}

bool block_dominates(const Dominators *tree, const Block *above, const Block *below) {
    if (!dominators_reach(tree, below))
        return true;
    uint32_t place = tree->nodes[below->id].first;
    return dominators_reach(tree, above) && tree->nodes[above->id].first <= place &&
           place <= tree->nodes[above->id].last;
}

bool edge_retreats(const Dominators *tree, const Edge *edge) {
    if (!dominators_reach(tree, edge->from) || !dominators_reach(tree, edge->to))
        return false;
    uint32_t visit = tree->nodes[edge->from->id].visit;
    return tree->nodes[edge->to->id].visit <= visit && visit <= tree->nodes[edge->to->id].last_visit;
}

static bool edge_dominates_use(const Dominators *tree, const Edge *edge, Use use) {
    if (use.user->op == OP_PHI && use.user->block->predecessors.items[use.index] == edge)
        return true;
    if (edge->count > 1 || !block_dominates(tree, edge->to, use_block(use)))
        return false;
    Edges others = edge->to->predecessors;
    for (uint32_t i = 0; i < others.count; i++)
        if (others.items[i] != edge && !block_dominates(tree, edge->to, others.items[i]->from))
            return false;
    return true;
}

bool value_dominates_use(const Dominators *tree, const Value *value, Use use) {
    const Instruction *definition = as_instruction(value);
    const Block *where = use_block(use);
    if (!definition || !dominators_reach(tree, where))
        return true;
    if (definition->op == OP_INVOKE && definition->successors.count)
        return dominators_reach(tree, definition->block) &&
               edge_dominates_use(tree, definition->successors.items[0], use);
    if (definition->block != where)
        return block_dominates(tree, definition->block, where);
    return use.user->op == OP_PHI || tree->position[value->id] < tree->position[use.user->value.id];
}

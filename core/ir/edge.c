#include "core/ir/edge.h"

Edge *edge_find(const Block *from, const Block *to) {
    Edges out = block_successors(from), in = to->predecessors;
    for (uint32_t i = 0; i < in.count && i < out.count; i++) {
        if (in.items[in.count - 1 - i]->from == from)
            return in.items[in.count - 1 - i];
        if (out.items[i]->to == to)
            return out.items[i];
    }
    return NULL;
}

static void predecessors_changed(Block *block) {
    block->edge_epoch++;
    block->function->edited = true;
}

static void attach(Edge *edge, Block *to) {
    Arena *arena = to->function->module->arena;
    edge->to = to;
    edge->slot = to->predecessors.count;
    VECTOR_PUSH(arena, to->predecessors, edge);
    FOR_PHIS (phi, to)
        VECTOR_PUSH(arena, phi->operands, NULL);
    predecessors_changed(to);
}

/* Fills the gap with the last predecessor. Shifting the rest down would keep their order, but make emptying a wide
 * join quadratic. */
static void detach(const Edge *edge) {
    Block *to = edge->to;
    Edge *last = VECTOR_POP(to->predecessors);
    FOR_PHIS (phi, to) {
        Value *moved = VECTOR_POP(phi->operands);
        phi->operands.items[edge->slot] = moved;
    }
    last->slot = edge->slot;
    to->predecessors.items[last->slot] = last;
    predecessors_changed(to);
}

static Edge *acquire(Block *from, Block *to) {
    Edge *edge = edge_find(from, to);
    if (!edge) {
        edge = ARENA_NEW(from->function->module->arena, Edge);
        edge->from = from;
        attach(edge, to);
    }
    edge->count++;
    predecessors_changed(to);
    return edge;
}

void edge_release(Edge *edge) {
    predecessors_changed(edge->to);
    if (--edge->count == 0)
        detach(edge);
}

/* Drops the branch weights, since LLVM wants one for each label. They may be written in place, as !{...}. */
static void labels_changed(Instruction *terminator) {
    if (terminator->op != OP_SWITCH && terminator->op != OP_INDIRECTBR)
        return; /* the others have a fixed number of labels, and are just being built */
    instruction_changed(terminator);
    Span trailer = terminator->trailer;
    const char *weights = span_find(trailer, "!prof");
    if (!weights)
        return;
    size_t start = (size_t)(weights - trailer.data), end = start;
    while (start > 0 && trailer.data[start] != ',')
        start--;
    for (int depth = 0; end < trailer.length && (depth || trailer.data[end] != ','); end++)
        depth += (trailer.data[end] == '{') - (trailer.data[end] == '}');
    terminator->trailer = arena_concat(terminator->block->function->module->arena, span_slice(trailer, 0, start),
                                       span_slice(trailer, end, trailer.length));
}

Edge *edge_add(Instruction *terminator, Block *to) {
    Edge *edge = acquire(terminator->block, to);
    VECTOR_PUSH(to->function->module->arena, terminator->successors, edge);
    labels_changed(terminator);
    return edge;
}

Edge *edge_add_case(Instruction *terminator, Value *constant, Block *to) {
    VECTOR_PUSH(to->function->module->arena, terminator->operands, constant);
    return edge_add(terminator, to);
}

Edge *edge_retarget(Instruction *terminator, uint32_t index, Block *to) {
    Edge *old = terminator->successors.items[index];
    Edge *edge = acquire(terminator->block, to);
    terminator->successors.items[index] = edge;
    edge_release(old);
    return edge;
}

void edge_remove_label(Instruction *terminator, uint32_t index) {
    Edge *edge = terminator->successors.items[index];
    Edge *last = VECTOR_POP(terminator->successors);
    terminator->successors.items[index] = last;
    if (terminator->op == OP_SWITCH) {
        Value *last_case = VECTOR_POP(terminator->operands);
        terminator->operands.items[index] = last_case;
    }
    edge_release(edge);
    labels_changed(terminator);
}

void edge_move(Edge *edge, Block *to) {
    detach(edge);
    attach(edge, to);
}

static Instruction *append_branch(Block *block) {
    Module *module = block->function->module;
    Instruction *branch =
        instruction_new(module, block->function, OP_BR, type_plain(&module->types, TYPE_VOID), NULL, 0);
    instruction_insert(branch, block, NULL);
    return branch;
}

Block *edge_split(Edge *edge, Span name) {
    Block *to = edge->to;
    Arena *arena = to->function->module->arena;
    Block *middle = block_new(to->function, name, edge->from);
    Edge *onward = ARENA_NEW(arena, Edge);
    *onward = (Edge){.from = middle, .to = to, .slot = edge->slot, .count = 1};
    to->predecessors.items[edge->slot] = onward;
    predecessors_changed(to);
    Instruction *branch = append_branch(middle);
    VECTOR_PUSH(arena, branch->successors, onward);
    attach(edge, middle);
    return middle;
}

bool edge_can_split(const Edge *edge) {
    Op op = edge->from->last->op;
    if (op == OP_BR || op == OP_SWITCH)
        return true;
    return op != OP_INDIRECTBR && op != OP_CALLBR && !block_is_pad(edge->to);
}

Edge *block_branch_to(Block *block, Block *to) { return edge_add(append_branch(block), to); }

void function_mark_reachable(Arena *arena, const Function *function, bool *reached) {
    Blocks pending = {0};
    reached[function->first->id] = true;
    FOR_BLOCKS (block, function)
        if (reached[block->id])
            VECTOR_PUSH(arena, pending, block);
    while (pending.count) {
        Edges edges = block_successors(VECTOR_POP(pending));
        for (uint32_t i = 0; i < edges.count; i++) {
            Block *to = edges.items[i]->to;
            if (!reached[to->id])
                VECTOR_PUSH(arena, pending, to);
            reached[to->id] = true;
        }
    }
}

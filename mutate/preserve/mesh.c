#include "mutate/preserve/mesh.h"

#include "core/ir/builder.h"
#include "core/ir/dominators.h"
#include "core/ir/ssa.h"

/* The opaque chain is a constant in each block, computed from its predecessor's. The constants share their top bits, so
 * that no join's mask is zero and a wrong phi entry changes the result. A visitor is a predecessor of a mesh block. */
enum { CHAIN_BASE = 0x300, CHAIN_SPREAD = 0x100, MOST_VISITORS = 64, CANDIDATES_TRIED = 8, WINDOW = 1024 };

/* A block's link of the opaque chain: a value that is always `number`. */
typedef struct {
    Value *value;
    uint32_t number;
    bool needed;      /* some key depends on it */
    Instruction *phi; /* in a join: merges the predecessors' links */
} Link;

typedef struct {
    Arena scratch;
    Function *function;
    Choice *choice;
    MeshOptions options;
    Type *word;
    Blocks meshes;
    Link *links; /* by block id */
} Mesh;

static Value *number_value(const Mesh *mesh, uint32_t number) {
    return constant_int(mesh->function->module, mesh->word, (int32_t)number);
}

/* A funclet's blocks cannot be shared with another's. */
static bool has_funclets(const Function *function) {
    FOR_BLOCKS (block, function)
        if (block_is_pad(block) && block_first_non_phi(block)->op != OP_LANDINGPAD)
            return true;
    return false;
}

static bool must_stay_in_place(const Instruction *instruction) {
    return (instruction->value.type->kind != TYPE_VOID && !ssa_can_merge(&instruction->value)) ||
           instruction->flags & FLAG_MUSTTAIL || intrinsic_is_unmodelled(instruction_intrinsic(instruction));
}

static void fragment(Mesh *mesh, Block *block) {
    Instruction *cut = NULL;
    uint32_t seen = 0;
    FOR_INSTRUCTIONS (instruction, block) {
        if (must_stay_in_place(instruction))
            return;
        bool may_start = instruction->op != OP_PHI && op_table[instruction->op].class != CLASS_PAD;
        if (may_start && instruction->previous && choice_below(mesh->choice, ++seen) == 0)
            cut = instruction;
    }
    if (cut)
        block_split(cut, arena_concat(mesh->function->module->arena, block->name, SPAN(".fragment")));
}

static void fragment_blocks(Mesh *mesh) {
    for (Block *block = mesh->function->first, *next; block; block = next) {
        next = block->next;
        if (choice_percent(mesh->choice, mesh->options.fragment_percent))
            fragment(mesh, block);
    }
}

/* The edges that can be meshed. A duplicate edge cannot: it would leave the mesh block as a single edge, and so lower
 * its target's fan-in. */
static Edges find_candidates(Mesh *mesh) {
    Edges edges = {0};
    Dominators tree = dominators_build(&mesh->scratch, mesh->function);
    for (uint32_t i = 0; i < tree.order.count; i++) {
        const Instruction *terminator = tree.order.items[i]->last;
        for (uint32_t k = 0; k < terminator->successors.count; k++)
            if ((terminator->op == OP_BR || terminator->op == OP_SWITCH) && terminator->successors.items[k]->count == 1)
                VECTOR_PUSH(&mesh->scratch, edges, terminator->successors.items[k]);
    }
    return edges;
}

static bool is_unrelated(const Edge *edge, Edge *const *group, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (group[i]->from == edge->from || group[i]->to == edge->to)
            return false;
    return true;
}

static bool any_two_unrelated(Edges edges) {
    bool sources_differ = false, targets_differ = false;
    for (uint32_t i = 1; i < edges.count; i++) {
        sources_differ |= edges.items[i]->from != edges.items[0]->from;
        targets_differ |= edges.items[i]->to != edges.items[0]->to;
    }
    return sources_differ && targets_differ;
}

/* Takes up to `wanted` edges with distinct sources and targets off the end of the list. */
static uint32_t take_group(Edges *edges, Edge **group, uint32_t wanted, uint32_t patience) {
    uint32_t count = 0;
    for (uint32_t i = edges->count; i-- > 0 && count < wanted && patience;) {
        if (!is_unrelated(edges->items[i], group, count)) {
            patience--;
            continue;
        }
        group[count++] = edges->items[i];
        Edge *last = VECTOR_POP(*edges);
        edges->items[i] = last;
    }
    return count;
}

/* Routes the edges through a new mesh block. edge_split passes each edge's slot, and so its phi operands, to a new
 * onward edge; the mesh block then replaces the block that the split made. build_keys sets the terminator's operands
 * later. */
static void route(Mesh *mesh, Edge *const *group, uint32_t count) {
    Block *shared = block_new(mesh->function, SPAN("meshBB"), NULL);
    Builder builder = builder_at_end(shared);
    Instruction *dispatch = build(&builder, count == 2 ? OP_BR : OP_SWITCH, NULL, NULL, count == 2 ? 1 : count);
    for (uint32_t i = 0; i < count; i++) {
        Block *middle = edge_split(group[i], (Span){0});
        Edge *onward = VECTOR_POP(middle->last->successors);
        onward->from = shared;
        VECTOR_PUSH(mesh->function->module->arena, dispatch->successors, onward);
        edge_move(group[i], shared);
        block_remove(middle);
    }
    VECTOR_PUSH(&mesh->scratch, mesh->meshes, shared);
}

/* Edges are paired within a window. Pairing across a whole huge function would make every later walk of the graph, ours
 * and the compiler's, miss the cache at each step, and cost would grow faster than size. */
static void route_edges(Mesh *mesh) {
    Edges edges = find_candidates(mesh);
    uint32_t total = edges.count, routed = 0;
    for (uint32_t start = 0; start < total; start += WINDOW)
        choice_shuffle(mesh->choice, edges.items + start, total - start < WINDOW ? total - start : WINDOW,
                       sizeof *edges.items);
    uint32_t most = mesh->options.most_edges < MOST_VISITORS ? mesh->options.most_edges : MOST_VISITORS;
    while (edges.count >= 2) {
        if (routed && (uint64_t)routed * 100 >= (uint64_t)(total - edges.count) * mesh->options.edge_percent) {
            edges.count--;
            continue;
        }
        Edge *group[MOST_VISITORS];
        uint32_t wanted = choice_skewed(mesh->choice, 2, most);
        uint32_t count = take_group(&edges, group, wanted, routed ? CANDIDATES_TRIED : UINT32_MAX);
        if (count >= 2) {
            route(mesh, group, count);
            routed += count;
        }
    }
}

/* One step of the chain: a value that is always `to`, from one that is always `from`. */
static Value *calculate(Mesh *mesh, Builder *builder, Value *value, uint32_t from, uint32_t to) {
    static const Op ops[] = {OP_ADD, OP_SUB, OP_XOR};
    Op op = CHOICE_OF(mesh->choice, ops);
    uint32_t operand = op == OP_ADD ? to - from : op == OP_SUB ? from - to : from ^ to;
    return named(build_binary(builder, op, value, number_value(mesh, operand)), "Opq.sa.calc");
}

static Builder builder_at_top(Block *block) {
    Instruction *first = block_first_non_phi(block);
    while (first->op == OP_ALLOCA || first->op == OP_LANDINGPAD)
        first = first->next;
    return builder_before(first);
}

static void build_link(Mesh *mesh, Block *block) {
    Link *link = &mesh->links[block->id];
    Builder builder = builder_at_top(block);
    Edges edges = block->predecessors;
    Link from = edges.count ? mesh->links[edges.items[0]->from->id] : (Link){.value = number_value(mesh, 0)};
    if (edges.count > 1 && !link->needed) {
        from = (Link){.value = number_value(mesh, 0)};
    } else if (edges.count > 1) {
        for (uint32_t i = 1; i < edges.count; i++)
            from.number &= mesh->links[edges.items[i]->from->id].number;
        link->phi = phi_new(block, NULL, mesh->word, SPAN("Opq.link.SV.phi"));
        from.value = named(build_binary_int(&builder, OP_AND, &link->phi->value, from.number), "Opq.link.mask");
    }
    link->value = calculate(mesh, &builder, from.value, from.number, link->number);
}

/* Marks the links that some key depends on. Only those get a phi, since a compiler could get any other wrong
 * unnoticed. */
static void mark_needed_links(Mesh *mesh) {
    Blocks pending = {0};
    for (uint32_t i = 0; i < mesh->meshes.count; i++)
        VECTOR_PUSH(&mesh->scratch, pending, mesh->meshes.items[i]);
    while (pending.count) {
        Edges edges = VECTOR_POP(pending)->predecessors;
        for (uint32_t i = 0; i < edges.count; i++) {
            Link *link = &mesh->links[edges.items[i]->from->id];
            if (!link->needed)
                VECTOR_PUSH(&mesh->scratch, pending, edges.items[i]->from);
            link->needed = true;
        }
    }
}

/* Drops the chain's phi entry for a visitor whose destination does not need the chain. */
static void drop_unneeded_entries(Mesh *mesh, const Block *shared) {
    Instruction *phi = mesh->links[shared->id].phi;
    for (uint32_t slot = 0; phi && mesh->options.undef && slot < shared->predecessors.count; slot++)
        if (!mesh->links[block_successors(shared).items[slot]->to->id].needed)
            instruction_set_operand(phi, slot, constant_undef(mesh->function->module, mesh->word));
}

/* In depth-first order, so that a block's only predecessor has its link already. Unreachable blocks keep a constant. */
static void build_chain(Mesh *mesh) {
    mesh->links = ARENA_ARRAY(&mesh->scratch, Link, mesh->function->block_count);
    FOR_BLOCKS (block, mesh->function) {
        uint32_t number = CHAIN_BASE + choice_below(mesh->choice, CHAIN_SPREAD);
        mesh->links[block->id] = (Link){.value = number_value(mesh, number), .number = number};
    }
    mark_needed_links(mesh);
    Blocks order = dominators_build(&mesh->scratch, mesh->function).order;
    for (uint32_t i = 0; i < order.count; i++)
        if (block_successors(order.items[i]).count)
            build_link(mesh, order.items[i]);
    FOR_BLOCKS (block, mesh->function) {
        Instruction *phi = mesh->links[block->id].phi;
        for (uint32_t slot = 0; phi && slot < block->predecessors.count; slot++)
            instruction_set_operand(phi, slot, mesh->links[block->predecessors.items[slot]->from->id].value);
    }
}

/* Visitor i brings the key that selects successor i. */
static void build_keys(Mesh *mesh, Block *shared) {
    Instruction *dispatch = shared->last;
    Instruction *keys = phi_new(shared, shared->first, mesh->word, SPAN("meshStackVariable.phi"));
    uint32_t key = choice_below(mesh->choice, 16), first_key = key;
    for (uint32_t i = 0; i < shared->predecessors.count; i++) {
        Block *visitor = shared->predecessors.items[i]->from;
        const Link *link = &mesh->links[visitor->id];
        Builder builder = builder_before(visitor->last);
        instruction_set_operand(keys, i, calculate(mesh, &builder, link->value, link->number, key));
        if (dispatch->op == OP_SWITCH)
            instruction_set_operand(dispatch, i, i ? number_value(mesh, key) : &keys->value);
        key += choice_between(mesh->choice, 1, 9);
    }
    Builder builder = builder_before(dispatch);
    if (dispatch->op == OP_BR)
        instruction_set_operand(dispatch, 0,
                                named(build_compare_int(&builder, ICMP_EQ, &keys->value, first_key), "meshCmp"));
}

static void rebuild_ssa(Mesh *mesh) {
    Crossing *crossings = ARENA_ARRAY(&mesh->scratch, Crossing, mesh->function->block_count);
    for (uint32_t i = 0; i < mesh->meshes.count; i++)
        crossings[mesh->meshes.items[i]->id].exits = block_successors(mesh->meshes.items[i]).items;
    ssa_repair_with(mesh->function, (RepairOptions){".SV.phi", crossings, .zero_for_undef = !mesh->options.undef});
}

uint32_t mesh_function(Function *function, Choice *choice, MeshOptions options) {
    if (has_funclets(function) || !ssa_can_repair(function))
        return 0;
    Mesh mesh = {.function = function, .choice = choice, .options = options};
    mesh.word = type_int(&function->module->types, 32);
    if (any_two_unrelated(find_candidates(&mesh))) {
        fragment_blocks(&mesh);
        route_edges(&mesh);
        build_chain(&mesh);
        for (uint32_t i = 0; i < mesh.meshes.count; i++) {
            drop_unneeded_entries(&mesh, mesh.meshes.items[i]);
            build_keys(&mesh, mesh.meshes.items[i]);
        }
        rebuild_ssa(&mesh);
    }
    arena_free(&mesh.scratch);
    return mesh.meshes.count;
}

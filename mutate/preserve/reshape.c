/* Preserving mutations that change the shape of the control-flow graph. */
#include "core/ir/ssa.h"
#include "mutate/engine/values.h"
#include "mutate/preserve/mesh.h"

enum { MESHED_EDGES = 160, MOST_STATES = 24, MOST_TRANSITIONS = 64, MOST_STATE_PHIS = 64 };

/* Each meshed edge can need a phi for every value that is live across it, so a large function gets a smaller share. */
bool mutate_mesh(Mutator *mutator) {
    Choice *choice = mutator->choice;
    MeshOptions options = {.most_edges = 2};
    if (mutator->roomy) {
        uint32_t most = 100 * MESHED_EDGES / (2 * mutator->function->block_count + MESHED_EDGES * 2);
        options.edge_percent = choice_skewed(choice, 0, most);
        options.fragment_percent = choice_below(choice, options.edge_percent + 1);
        options.most_edges = choice_skewed(choice, 2, 8);
    }
    options.undef = choice_percent(choice, 70);
    if (mesh_function(mutator->function, choice, options))
        return true;
    Instruction *cut = pick_cut(mutator, NULL);
    if (!cut || mutator->function->block_count > 8)
        return false;
    /* The function has too few edges, so it is given some. */
    for (uint32_t i = 0; i < 3; i++)
        cut_before(mutator, cut, "fragment");
    mesh_function(mutator->function, choice, options);
    return true;
}

/* A block of the state machine, and the edges into it that are to go by way of the dispatcher. */
typedef struct {
    Block *block;
    Edges arrivals;
} State;
typedef VECTOR(State) States;

/* Picks blocks that are adjacent in depth-first order, so that the state machine covers one region. */
static States pick_states(Mutator *mutator) {
    const Dominators *tree = mutator_tree(mutator);
    uint32_t wanted = choice_between(mutator->choice, 2, mutator->roomy ? MOST_STATES : 3);
    uint32_t start = choice_below(mutator->choice, tree->order.count), transitions = 0, phis = 0;
    States states = {0};
    for (uint32_t i = 0; i < tree->order.count && states.count < wanted && phis < MOST_STATE_PHIS; i++) {
        State state = {.block = tree->order.items[(start + i) % tree->order.count]};
        Edges edges = state.block->predecessors;
        for (uint32_t j = 0; j < edges.count && transitions + state.arrivals.count < MOST_TRANSITIONS; j++)
            if (dominators_reach(tree, edges.items[j]->from) && edge_can_split(edges.items[j]))
                VECTOR_PUSH(&mutator->scratch, state.arrivals, edges.items[j]);
        if (!state.arrivals.count)
            continue;
        transitions += state.arrivals.count;
        FOR_PHIS (phi, state.block)
            phis++;
        VECTOR_PUSH(&mutator->scratch, states, state);
    }
    return states;
}

static bool phis_are_plain(States states) {
    for (uint32_t i = 0; i < states.count; i++)
        FOR_PHIS (phi, states.items[i].block)
            if (!type_is_plain(phi->value.type))
                return false;
    return true;
}

/* Routes the edges into one state through the dispatcher, each by way of a new block. New phis in the dispatcher take
 * over the entries of the state's phis. They have an operand for the edges of every state, so those left NULL here are
 * filled in at the end. */
static void enter_state(Mutator *mutator, State state, Instruction *key, Value *number, Edge *onward) {
    Block *dispatcher = key->block;
    Instructions carriers = {0};
    FOR_PHIS (phi, state.block) {
        Instruction *carrier =
            phi_new(dispatcher, dispatcher->last, phi->value.type, derived_name(mutator, phi->value.name, "state"));
        phi_set(phi, onward, &carrier->value);
        VECTOR_PUSH(&mutator->scratch, carriers, carrier);
    }
    for (uint32_t i = 0; i < state.arrivals.count; i++) {
        Edge *edge = state.arrivals.items[i];
        if (edge->from->last->op != OP_BR || edge->from->last->successors.count > 1)
            edge = edge_split(edge, derived_name(mutator, edge->from->name, "leave"))->last->successors.items[0];
        Values entries = {0};
        FOR_PHIS (phi, state.block)
            VECTOR_PUSH(&mutator->scratch, entries, phi_incoming(phi, edge));
        edge_move(edge, dispatcher);
        phi_set(key, edge, number);
        for (uint32_t j = 0; j < entries.count && j < carriers.count; j++)
            phi_set(carriers.items[j], edge, entries.items[j]);
    }
}

bool mutate_flatten(Mutator *mutator) {
    States states = pick_states(mutator);
    if (!states.count || !phis_are_plain(states))
        return false;
    Block *dispatcher = block_new(mutator->function, SPAN("dispatch"), states.items[0].block->previous);
    Builder builder = builder_at_end(dispatcher);
    Instruction *key = phi_new(dispatcher, NULL, mutator_i32(mutator), SPAN("state"));
    Instruction *dispatch = build_switch(&builder, &key->value, states.items[0].block);
    Edges exits = {0}; /* where each of the dispatcher's predecessors is bound */
    uint32_t stride = choice_skewed(mutator->choice, 1, 1000);
    for (uint32_t i = 0; i < states.count; i++) {
        Value *number = number_i32(mutator, i * stride);
        Edge *onward = edge_add_case(dispatch, number, states.items[i].block);
        enter_state(mutator, states.items[i], key, number, onward);
        while (exits.count < dispatcher->predecessors.count)
            VECTOR_PUSH(&mutator->scratch, exits, onward);
    }
    FOR_PHIS (phi, dispatcher)
        for (uint32_t i = 0; i < phi->operands.count; i++)
            if (!instruction_operand(phi, i))
                instruction_set_operand(phi, i, constant_undef(mutator->module, phi->value.type));
    Crossing *crossings = ARENA_ARRAY(&mutator->scratch, Crossing, mutator->function->block_count);
    crossings[dispatcher->id].exits = exits.items;
    ssa_repair_with(mutator->function, (RepairOptions){.suffix = ".flat", .crossings = crossings});
    return true;
}

/* Makes the code from `start` on a loop whose back edge never runs, and returns that edge. */
static Edge *wrap_in_loop(Mutator *mutator, Instruction *start) {
    Values scope = scope_before(mutator, start);
    Edge *last = choice_percent(mutator->choice, 70) ? pick_edge_below(mutator, start->block) : NULL;
    Block *header = cut_before(mutator, start, "once");
    Edge *entering = header->predecessors.items[0];
    Builder outside = builder_before(entering->from->last);
    Value *trips = build_disguised(mutator, &outside, scope, 1);
    if (!last)
        last = cut_before(mutator, pick_cut(mutator, header), "after")->predecessors.items[0];
    Instruction *counter = phi_new(header, NULL, mutator_i32(mutator), SPAN("trip"));
    phi_set(counter, entering, number_i32(mutator, 0));
    Builder latch = builder_before(edge_split(last, derived_name(mutator, header->name, "latch"))->last);
    Value *next = named(build_binary_int(&latch, OP_ADD, &counter->value, 1), "trip.next");
    Edge *back = branch_aside(latch.before, named(build_compare(&latch, ICMP_UGE, next, trips), "trip.done"), header);
    phi_set(counter, back, next);
    return back;
}

bool mutate_one_trip_loop(Mutator *mutator) {
    Instruction *start = pick_cut(mutator, NULL);
    if (!start)
        return false;
    wrap_in_loop(mutator, start);
    return true;
}

/* A back edge of a natural loop, and an edge by which the loop is entered. */
static bool find_loop_edges(Mutator *mutator, const Block *header, Edge **back, Edge **entering) {
    const Dominators *tree = mutator_tree(mutator);
    *back = *entering = NULL;
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        Edge *edge = header->predecessors.items[i];
        if (dominators_reach(tree, edge->from) && edge_can_split(edge))
            *(block_dominates(tree, header, edge->from) ? back : entering) = edge;
    }
    return *back && *entering;
}

static bool is_loop_header(Mutator *mutator, Block *block) {
    Edge *back, *entering;
    return find_loop_edges(mutator, block, &back, &entering);
}

/* A block on the way from the header to the latch, or NULL. */
static Block *pick_inner_block(Mutator *mutator, const Edge *back) {
    Blocks inner = {0};
    for (Block *block = back->from; block != back->to; block = mutator_tree(mutator)->nodes[block->id].parent)
        if (!block_is_pad(block))
            VECTOR_PUSH(&mutator->scratch, inner, block);
    return inner.count ? CHOICE_IN(mutator->choice, inner) : NULL;
}

bool mutate_irreducible(Mutator *mutator) {
    Block *header = pick_block(mutator, is_loop_header), *inner;
    Edge *back, *entering;
    Values scope;
    if (header && find_loop_edges(mutator, header, &back, &entering)) {
        scope = scope_before(mutator, entering->from->last);
        inner = pick_inner_block(mutator, back);
        inner = inner ? inner : edge_split(back, derived_name(mutator, header->name, "side"));
    } else {
        Instruction *start = pick_cut(mutator, NULL);
        if (!start || !dominators_reach(mutator_tree(mutator), start->block))
            return false;
        scope = scope_before(mutator, start);
        back = wrap_in_loop(mutator, start);
        entering = back->to->predecessors.items[0];
        inner = back->from;
    }
    Builder guard = builder_before(edge_split(entering, derived_name(mutator, entering->to->name, "fork"))->last);
    Value *always = build_truth(mutator, &guard, scope, true);
    fill_entries(mutator, scope, branch_aside(guard.before, always, inner));
    ssa_repair(mutator->function, ".irr");
    return true;
}

/* random: any control-flow graph. The blocks stand in a row. Each backward edge decrements a counter, the fuel, which
 * is all that ends the cycles. Edges are short, so that each block runs often and the running time is linear. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { MOST_TARGETS = 4, REACH = 5, NO_NODE = UINT32_MAX };

typedef struct {
    Join join;
    uint32_t targets[MOST_TARGETS], target_count; /* forward; the first is the next block */
    uint32_t back;                                /* NO_NODE if it has no edge back */
    uint32_t dominator;
} Node;

typedef struct {
    Node *nodes;
    uint32_t count, fuel;
} Graph;

static void add_target(Graph *graph, uint32_t from, uint32_t to) {
    Node *nodes = graph->nodes;
    for (uint32_t i = 0; i < nodes[from].target_count; i++)
        if (nodes[from].targets[i] == to)
            return;
    nodes[from].targets[nodes[from].target_count++] = to;
    uint32_t other = nodes[to].dominator == NO_NODE ? from : nodes[to].dominator;
    while (other != from) {
        uint32_t *later = other > from ? &other : &from;
        *later = nodes[*later].dominator;
    }
    nodes[to].dominator = from;
}

/* An edge back to a dominator makes a natural loop; one to any other block may make the graph irreducible. */
static uint32_t draw_back_target(Gen *gen, const Graph *graph, uint32_t from) {
    uint32_t nearest = from > REACH ? from - REACH : 1, target = from;
    if (gen_has(gen, FEATURE_IRREDUCIBLE))
        return gen_between(gen, nearest, from);
    while (graph->nodes[target].dominator >= nearest && gen_percent(gen, 70))
        target = graph->nodes[target].dominator;
    return target;
}

static void draw_edges(Gen *gen, Graph *graph, uint32_t from) {
    Node *node = &graph->nodes[from];
    uint32_t kind = gen_below(gen, 10), farthest = graph->count - 1 - from < REACH ? graph->count - 1 : from + REACH;
    bool is_reached = graph->nodes[from + 1].dominator != NO_NODE;
    add_target(graph, from, is_reached && gen_percent(gen, 40) ? gen_between(gen, from + 1, farthest) : from + 1);
    if (from && kind < 3) {
        node->back = draw_back_target(gen, graph, from);
        graph->nodes[node->back].join.every_variable = true;
    } else if (kind < 8 && farthest > from + 1) {
        for (uint32_t count = kind == 7 ? MOST_TARGETS - 1 : 1; count; count--)
            add_target(graph, from, gen_between(gen, from + 2, farthest));
    }
}

/* Blocks 1 and 2 can each be entered first, and 2 goes back to 1. */
static void draw_two_entry_loop(Graph *graph) {
    add_target(graph, 0, 1);
    add_target(graph, 0, 2);
    add_target(graph, 1, 2);
    add_target(graph, 2, 3);
    graph->nodes[2].back = 1;
    graph->nodes[1].join.every_variable = true;
}

static void branch_back(Gen *gen, Graph *graph, const Node *node) {
    Join *header = &graph->nodes[node->back].join, *onward = &graph->nodes[node->targets[0]].join;
    Value **fuel = frame_variable(gen, graph->fuel);
    *fuel = named(build_binary_int(&gen->at, OP_ADD, *fuel, -1), "fuel.left");
    Value *again = build_compare_int(&gen->at, ICMP_SGT, *fuel, 0);
    if (graph->count > 8 || gen_percent(gen, 60)) {
        /* Tied to the fuel, so that no one cycle burns it all. */
        Value *turn = build_binary(&gen->at, OP_XOR, *fuel, code_entropy(gen));
        turn = build_compare_int(&gen->at, ICMP_EQ, build_binary_int(&gen->at, OP_AND, turn, 2), 0);
        again = build_binary(&gen->at, OP_AND, again, turn);
    }
    join_prepare_return(gen, header);
    join_arrive(gen, onward, join_jump_if(gen, header, again, true, onward->block));
}

static void branch_forward(Gen *gen, Graph *graph, const Node *node) {
    Join *first = &graph->nodes[node->targets[0]].join;
    if (node->target_count == 1) {
        join_jump(gen, first);
    } else if (node->target_count == 2) {
        Join *second = &graph->nodes[node->targets[1]].join;
        join_arrive(gen, second, join_jump_if(gen, first, code_condition(gen), true, second->block));
    } else {
        Value *selector = build_binary_int(&gen->at, OP_AND, code_entropy(gen), MOST_TARGETS - 1);
        Instruction *dispatch = build_switch(&gen->at, selector, first->block);
        join_arrive(gen, first, dispatch->successors.items[0]);
        for (uint32_t i = 1; i < node->target_count; i++) {
            Join *join = &graph->nodes[node->targets[i]].join;
            join_arrive(gen, join, edge_add_case(dispatch, gen_int(gen, gen->i32, i), join->block));
        }
    }
}

static uint32_t draw_graph(Gen *gen, Graph *graph) {
    for (uint32_t i = 0; i < graph->count; i++) {
        graph->nodes[i] = (Node){.back = NO_NODE, .dominator = i ? NO_NODE : 0};
        if (i)
            graph->nodes[i].join = join_new(gen, gen_name(gen, "b", ++gen->label_count, ""));
    }
    uint32_t from = 0, cycles = 0;
    if (graph->count >= 4 && gen_wants(gen, FEATURE_IRREDUCIBLE, 30)) {
        draw_two_entry_loop(graph);
        from = 3;
    }
    for (; from + 1 < graph->count; from++)
        draw_edges(gen, graph, from);
    for (uint32_t i = 0; i < graph->count; i++)
        cycles += graph->nodes[i].back != NO_NODE;
    return cycles;
}

static void build_random(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, !gen->requested || gen_percent(gen, 60));
    for (uint32_t i = 0; i < sizes.phis; i++)
        frame_add(gen, code_operand(gen, code_type(gen), 0), gen_name(gen, "v", i, "."), false);
    Graph graph = {ARENA_ARRAY(gen->arena, Node, sizes.blocks), .count = sizes.blocks};
    uint32_t cycles = draw_graph(gen, &graph), outer_weight = gen->weight;
    if (cycles) {
        graph.fuel = frame_add(gen, gen_int(gen, gen->i32, 3 * cycles + gen_between(gen, 1, 4)), "fuel", true);
        gen->weight *= 3;
    }
    for (uint32_t i = 0; i + 1 < graph.count; i++) {
        code_assign(gen, gen_between(gen, 1, 2));
        code_filler(gen);
        (graph.nodes[i].back == NO_NODE ? branch_forward : branch_back)(gen, &graph, &graph.nodes[i]);
        join_enter(gen, &graph.nodes[i + 1].join);
    }
    gen->weight = outer_weight;
    frame_close(gen);
}

const Shape shape_random = {
    .name = "random",
    .summary = "any control-flow graph, irreducible ones included",
    .sizes = {[SIZE_PHIS] = {0, 0, 3, 4}, [SIZE_BLOCKS] = {2, 2000000, 10, 36}},
    .native = FEATURE_SET(IRREDUCIBLE) | FEATURE_SET(CRITICAL_EDGES) | FEATURE_SET(PHI_CHAINS) |
              FEATURE_SET(CONSTANT_ENTRIES),
    .needs = FEATURE_SET(MULTI_EXIT),
    .rows = 31,
    .weight = 14,
    .heaviest = 14,
    .function_name = "wander",
    .build = build_random,
};

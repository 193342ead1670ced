/* A small part of mixed cases: branches that meet again, and then perhaps branch on which way they came. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { MOST_ARMS = 8 };

static Block *dead_end(Gen *gen) {
    Builder builder = builder_at_end(gen_block(gen, "impossible"));
    return build(&builder, OP_UNREACHABLE, NULL, NULL, 0)->block;
}

/* Leaves the function from the middle, on one run in four or so. */
static void return_early(Gen *gen) {
    Value *first = code_condition(gen);
    Value *leaves = build_binary(&gen->at, OP_AND, first, code_condition(gen));
    Block *out = gen_block(gen, "bail"), *onward = gen_block(gen, "stay");
    build_branch(&gen->at, leaves, out, onward);
    gen_move_to(gen, out);
    Value *word = code_digest(gen, code_recent(gen)), *sum = *frame_variable(gen, 0);
    build_return(&gen->at, code_mix(gen, sum, word));
    gen_move_to(gen, onward);
}

/* Each arm sets the variables to constants, which SimplifyCFG turns into tables, or arithmetic on the selector. */
static void assign_table_row(Gen *gen, uint32_t row, uint32_t step) {
    for (uint32_t i = 1; i < gen->frame->variables.count; i++) {
        Value **variable = frame_variable(gen, i);
        Type *type = (*variable)->type;
        *variable = type_is_int(type) && i % 2 ? gen_int(gen, type, (int64_t)row * step - 3) : code_constant(gen, type);
    }
}

/* `selector` is an i1 for two arms, and otherwise an integer below `arms`. One arm may go straight to the join. */
static Instruction *build_dispatch(Gen *gen, Value *selector, uint32_t arms, Join *join) {
    uint32_t direct = gen_has(gen, FEATURE_CRITICAL_EDGES) ? gen_below(gen, arms + 1) : arms;
    Block *targets[MOST_ARMS] = {0};
    for (uint32_t i = 0; i < arms; i++)
        targets[i] = i == direct ? join->block : gen_block(gen, arms > 2 ? "case" : i ? "else" : "then");
    if (selector->type == gen->i1)
        return build_branch(&gen->at, selector, targets[0], targets[1]);
    bool is_exhaustive = gen_requested(gen, FEATURE_UNREACHABLE) && gen_percent(gen, 50);
    Instruction *dispatch = build_switch(&gen->at, selector, is_exhaustive ? dead_end(gen) : targets[0]);
    for (uint32_t i = !is_exhaustive; i < arms; i++)
        edge_add_case(dispatch, gen_int(gen, selector->type, i), targets[i]);
    return dispatch;
}

static void build_arms(Gen *gen, Value *selector, uint32_t arms, Join *join, bool is_table) {
    Edges edges = build_dispatch(gen, selector, arms, join)->successors;
    Value **values = frame_save(gen);
    uint32_t table_step = is_table ? gen_skewed(gen, 1, 100) : 0;
    for (uint32_t i = 0; i < edges.count; i++) {
        if (edges.items[i]->to->first)
            continue;
        frame_restore(gen, values);
        gen->pool.count = join->pool_mark;
        if (edges.items[i]->to == join->block) {
            join_arrive(gen, join, edges.items[i]);
            continue;
        }
        gen_move_to(gen, edges.items[i]->to);
        if (is_table) {
            assign_table_row(gen, i, table_step);
        } else {
            code_assign(gen, gen_between(gen, 1, 2));
            code_filler(gen);
        }
        join_jump(gen, join);
    }
    join_enter(gen, join);
}

/* A phi that tells which way the join was reached, so that jump threading can send each way on directly. */
static Value *build_phi_selector(Gen *gen, const Join *join, uint32_t arms) {
    Type *type = arms == 2 && gen_has(gen, FEATURE_BOOLS) ? gen->i1 : code_element_type(gen, false);
    Instruction *phi = phi_new(join->block, NULL, type, SPAN("way"));
    uint32_t first = gen_below(gen, arms);
    for (uint32_t i = 0; i < join->arrivals.count; i++)
        phi_set(phi, join->arrivals.items[i].edge, gen_int(gen, type, (first + i) % arms));
    code_keep(gen, &phi->value);
    if (type == gen->i1 || arms > 2 || gen_percent(gen, 30))
        return &phi->value;
    return build_compare_int(&gen->at, gen_percent(gen, 50) ? ICMP_EQ : ICMP_SGT, &phi->value, 0);
}

static void build_branches(Gen *gen, Sizes sizes) {
    Frame frame;
    bool own_frame = gen->frame->variables.count == 1 || gen_percent(gen, 30);
    if (own_frame) {
        frame_open(gen, &frame, gen_percent(gen, 50));
        for (uint32_t i = 0; i < sizes.phis; i++)
            frame_add(gen, code_operand(gen, code_type(gen), 0), "merged", false);
    }
    uint32_t arms = sizes.fan_in;
    Value *selector = arms == 2 ? code_condition(gen) : input_selector(gen, "which", NULL, arms);
    for (uint32_t rounds = 3; selector; rounds--) {
        Join join = join_new(gen, "join");
        bool is_table = own_frame && rounds == 3 && arms > 2 && gen_wants(gen, FEATURE_CONSTANT_ENTRIES, 35);
        build_arms(gen, selector, arms, &join, is_table);
        arms = gen_between(gen, 2, arms);
        selector = rounds && gen_wants(gen, FEATURE_PHI_BRANCHES, 45) ? build_phi_selector(gen, &join, arms) : NULL;
    }
    if (own_frame)
        frame_close(gen);
    if (gen->is_subject && *frame_variable(gen, 0) && gen_has(gen, FEATURE_MULTI_EXIT) && gen_percent(gen, 10))
        return_early(gen);
}

const Shape shape_branches = {
    .name = "branches",
    .sizes = {[SIZE_FAN_IN] = {2, 0, 4, MOST_ARMS}, [SIZE_PHIS] = {1, 0, 3, 8}},
    .weight = 20,
    .function_name = "choose",
    .build = build_branches,
};

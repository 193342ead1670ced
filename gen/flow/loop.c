/* Counted loops. Only their counter ends them, so that scalar evolution can find their trip counts. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"

static Edge *enter_guarded(Gen *gen, CountedLoop *loop) {
    const LoopPlan *plan = &loop->plan;
    Value *enters = build_compare(&gen->at, plan->goes_on, plan->start, plan->limit);
    if (!plan->preheader && gen_has(gen, FEATURE_CRITICAL_EDGES))
        return join_jump_if(gen, &loop->exit, enters, false, loop->header.block);
    Block *preheader = gen_block(gen, plan->preheader ? plan->preheader : gen_suffixed(gen, plan->header, ".ph"));
    join_jump_if(gen, &loop->exit, enters, false, preheader);
    return block_branch_to(preheader, loop->header.block);
}

void loop_begin(Gen *gen, CountedLoop *loop, LoopPlan plan) {
    *loop = (CountedLoop){.plan = plan, .outer_weight = gen->weight};
    loop->header = join_new(gen, plan.header);
    loop->header.every_variable = true;
    loop->exit = join_new(gen, plan.exit);
    Edge *entry = plan.guarded ? enter_guarded(gen, loop) : block_branch_to(gen->at.block, loop->header.block);
    join_arrive(gen, &loop->header, entry);
    Instruction *counter = phi_new(loop->header.block, NULL, plan.start->type, span_of(plan.counter_name));
    phi_set(counter, entry, plan.start);
    gen->weight = gen->weight < 1 << 16 ? gen->weight * plan.trips : gen->weight;
    join_enter(gen, &loop->header);
    loop->counter = code_keep(gen, &counter->value);
}

static Predicate inverse(Predicate predicate) {
    static const Predicate inverses[] = {ICMP_NE,  ICMP_EQ,  ICMP_ULE, ICMP_ULT, ICMP_UGE,
                                         ICMP_UGT, ICMP_SLE, ICMP_SLT, ICMP_SGE, ICMP_SGT};
    return inverses[predicate - ICMP_EQ];
}

static void build_latch(Gen *gen, CountedLoop *loop) {
    const LoopPlan *plan = &loop->plan;
    join_prepare_return(gen, &loop->header);
    Value *next = named(build_binary_int(&gen->at, OP_ADD, loop->counter, plan->step), plan->next_name);
    if (plan->test)
        gen_step_to(gen, plan->test);
    bool when = plan->exit_edge || gen_percent(gen, 65);
    Value *test = build_compare(&gen->at, when ? plan->goes_on : inverse(plan->goes_on), next, plan->limit);
    Block *out = plan->exit_edge ? gen_block(gen, plan->exit_edge) : loop->exit.block;
    Edge *leaving = join_jump_if(gen, &loop->header, test, when, out);
    phi_set(as_instruction(loop->counter), gen->at.block->last->successors.items[!when], next);
    join_arrive(gen, &loop->exit, plan->exit_edge ? block_branch_to(out, loop->exit.block) : leaving);
}

static void add_latch(Gen *gen, CountedLoop *loop, Value *condition) {
    Block *again = gen_block(gen, "continue"), *onward = gen_block(gen, "cont");
    build_branch(&gen->at, condition, again, onward);
    Value **values = frame_save(gen);
    uint32_t pool_mark = gen->pool.count;
    gen_move_to(gen, again);
    code_assign(gen, 1);
    build_latch(gen, loop);
    frame_restore(gen, values);
    gen->pool.count = pool_mark;
    gen_move_to(gen, onward);
}

void loop_maybe_branch_out(Gen *gen, CountedLoop *loop) {
    bool has_room = gen_room_for_entries(gen, loop->exit.block, 2) && gen_room_for_entries(gen, loop->header.block, 2);
    if (!has_room || !gen_wants(gen, FEATURE_MULTI_EXIT, 35))
        return;
    Value *condition = code_condition(gen);
    if (gen_percent(gen, 45)) {
        add_latch(gen, loop, condition);
        return;
    }
    if (gen_percent(gen, 70)) /* rarer, so that most runs get past it */
        condition = build_binary(&gen->at, OP_AND, condition, code_compare(gen, loop->counter, 0));
    Block *onward = gen_block(gen, "cont");
    join_jump_if(gen, &loop->exit, condition, true, onward);
    gen_move_to(gen, onward);
}

void loop_end(Gen *gen, CountedLoop *loop) {
    build_latch(gen, loop);
    gen->weight = loop->outer_weight;
    if (gen_requested(gen, FEATURE_LCSSA) && loop->exit.arrivals.count == 1) {
        loop->exit.every_variable = gen_wants(gen, FEATURE_LCSSA, 70);
        loop->exit.suffix = ".lcssa";
    }
    join_enter(gen, &loop->exit);
}

/* Some counters start just below where the type wraps, which is where reasoning about ranges goes wrong. */
static Value *draw_start(Gen *gen, Type *type, uint32_t span) {
    Wide edge = gen_percent(gen, 50) ? 0 : (Wide)1 << (type->bits - 1);
    if (gen_percent(gen, 40))
        return code_pick(gen, type);
    return constant_bits(gen->module, type, edge - gen_below(gen, span + 2));
}

/* Some counts come from whatever is at hand, such as an outer loop's counter. */
static Value *draw_count(Gen *gen, Type *type, uint32_t least, uint32_t most) {
    if (!gen->requested || !gen_percent(gen, gen->weight > 1 ? 40 : 10))
        return input_between(gen, "n", type, least, most);
    Value *count = build_binary_int(&gen->at, OP_AND, code_pick(gen, type), most > 7 ? 7 : 3);
    return least ? build_binary_int(&gen->at, OP_ADD, count, least) : count;
}

LoopPlan loop_draw_plan(Gen *gen, uint32_t most, bool may_skip) {
    static const Predicate upward[] = {ICMP_SLT, ICMP_SLT, ICMP_ULT, ICMP_ULT, ICMP_NE, ICMP_SLE, ICMP_ULE};
    LoopPlan plan = {
        .step = 1, .trips = most, .header = "loop", .exit = "exit", .counter_name = "iv", .next_name = "iv.next"};
    Type *type = gen->requested ? code_element_type(gen, false) : gen->i32;
    bool is_constant = gen->requested && gen_percent(gen, 25);
    plan.guarded = may_skip && !is_constant && gen_percent(gen, 50);
    Value *count =
        is_constant ? gen_int(gen, type, gen_between(gen, 2, most)) : draw_count(gen, type, !plan.guarded, most);
    plan.start = gen_int(gen, type, 0);
    plan.limit = count;
    plan.goes_on = GEN_OF(gen, upward);
    uint32_t kind = gen_below(gen, gen->requested ? 10 : 6);
    if (kind == 5 || kind == 6) {
        plan.limit = plan.start;
        plan.start = count;
        plan.step = -1;
        plan.goes_on = gen_percent(gen, 50) ? ICMP_SGT : ICMP_NE;
        plan.counter_name = "left";
        plan.next_name = "left.next";
    } else if (kind == 7 && plan.goes_on != ICMP_NE) {
        plan.step = gen_between(gen, 2, 3);
    } else if (kind > 7) {
        plan.step = kind == 8 ? 1 : 2 * (int64_t)gen_below(gen, 6) - 5; /* odd, so it meets the limit no sooner */
        plan.start = draw_start(gen, type, most);
        Value *distance = plan.step == 1 ? count : build_binary_int(&gen->at, OP_MUL, count, plan.step);
        plan.limit = build_binary(&gen->at, OP_ADD, plan.start, distance);
        plan.goes_on = ICMP_NE;
    }
    return plan;
}

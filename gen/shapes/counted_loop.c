/* A small part of mixed cases: one counted loop, with any code in its body. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/shapes/shapes.h"

/* Makes a variable an induction variable, or a recurrence on the counter, which scalar evolution can follow. */
static void step_variable(Gen *gen, const CountedLoop *loop, Value *invariant) {
    static const Op ops[] = {OP_ADD, OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_XOR};
    Value **variable = frame_variable(gen, gen_between(gen, 1, gen->frame->variables.count - 1));
    Type *type = (*variable)->type;
    if (!type_is_int(type))
        return;
    uint32_t kind = gen_below(gen, 4);
    Value *other = *frame_variable(gen, gen_between(gen, 1, gen->frame->variables.count - 1));
    Value *source = kind == 1 ? loop->counter : kind == 2 ? invariant : other;
    Value *step = kind == 0 ? code_constant(gen, type) : code_convert(gen, source, type);
    *variable = code_keep(gen, build_binary(&gen->at, GEN_OF(gen, ops), *variable, step));
}

static void build_counted_loop(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, gen_percent(gen, 45));
    for (uint32_t i = 0; i < sizes.phis; i++)
        frame_add(gen, code_operand(gen, code_type(gen), 0), "carried", false);
    Value *invariant = code_recent(gen);
    CountedLoop loop;
    loop_begin(gen, &loop, loop_draw_plan(gen, gen->weight > 1 ? 4 : gen_percent(gen, 15) ? 24 : 7, true));
    for (uint32_t count = gen_below(gen, sizes.phis + 1); count; count--)
        step_variable(gen, &loop, invariant);
    loop_maybe_branch_out(gen, &loop);
    code_assign(gen, gen_below(gen, 2));
    code_filler(gen);
    loop_maybe_branch_out(gen, &loop);
    loop_end(gen, &loop);
    frame_close(gen);
    if (!loop.plan.guarded && gen_percent(gen, 30))
        code_observe(gen, loop.counter);
}

const Shape shape_counted_loop = {
    .name = "counted-loop",
    .sizes = {[SIZE_PHIS] = {1, 0, 4, 12}},
    .weight = 24,
    .heaviest = 14,
    .function_name = "count",
    .build = build_counted_loop,
};

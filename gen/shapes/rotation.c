/* rotation: a loop whose phis permute each other. Copying them one after another gives the swap problem, and their
 * old values are read after the loop, which gives the lost-copy problem. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/shapes/shapes.h"

static void rotate(Gen *gen, const uint32_t *cycle, uint32_t length) {
    Value *first = *frame_variable(gen, cycle[0]);
    for (uint32_t i = 0; i < length; i++) {
        Value **variable = frame_variable(gen, cycle[i]);
        Value *next = i + 1 < length ? *frame_variable(gen, cycle[i + 1]) : first;
        *variable = code_convert(gen, next, (*variable)->type);
    }
}

/* Cuts the variables, in a random order, into cycles. One member of a cycle may be computed with as it passes. */
static void permute(Gen *gen, Value *counter) {
    uint32_t count = gen->frame->variables.count - 1, *order = ARENA_ARRAY(gen->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i + 1;
    choice_shuffle(&gen->choice, order, count, sizeof *order);
    for (uint32_t start = 0, length; start < count; start += length) {
        length = count - start < 4 ? count - start : gen_skewed(gen, 2, count - start);
        rotate(gen, order + start, length);
        Value **member = frame_variable(gen, order[start]);
        if (gen_percent(gen, 30) && type_is_int((*member)->type))
            *member = build_binary(&gen->at, OP_ADD, *member, code_convert(gen, counter, (*member)->type));
        else if (gen_percent(gen, 30))
            *member = code_derive(gen, *member, 0);
    }
}

static void permute_sometimes(Gen *gen, Value *counter) {
    Join after = join_new(gen, "swapped");
    Block *swap = gen_block(gen, "swap");
    join_jump_if(gen, &after, code_condition(gen), false, swap);
    gen_move_to(gen, swap);
    permute(gen, counter);
    join_jump(gen, &after);
    join_enter(gen, &after);
}

static void build_loop(Gen *gen, uint32_t phis) {
    Frame frame;
    frame_open(gen, &frame, false);
    Type *type = code_type(gen);
    for (uint32_t i = 1; i < phis; i++) {
        if (gen->requested && gen_percent(gen, 20))
            type = code_type(gen);
        Value *start = gen_percent(gen, 40) ? code_constant(gen, type) : code_nudge(gen, code_pick(gen, type));
        frame_add(gen, start, gen_name(gen, "rot", i, ""), false);
    }
    CountedLoop loop;
    loop_begin(gen, &loop, loop_draw_plan(gen, 9, false));
    Value **old = frame_save(gen);
    old[0] = loop.counter;
    for (uint32_t count = gen_below(gen, 3); count; count--)
        permute_sometimes(gen, loop.counter);
    code_filler(gen);
    loop_maybe_branch_out(gen, &loop);
    permute(gen, loop.counter);
    loop_end(gen, &loop);
    frame_close(gen);
    code_observe_all(gen, old, gen_between(gen, 1, phis < 8 ? phis : 8));
}

static void build_rotation(Gen *gen, Sizes sizes) {
    gen->seen |= FEATURE_SET(PHI_CHAINS);
    build_loop(gen, sizes.phis);
    for (uint32_t count = gen->budget || gen->nesting ? 0 : gen_below(gen, 3); count; count--)
        build_loop(gen, gen_between(gen, 1, sizes.phis < 6 ? sizes.phis : 6));
}

const Shape shape_rotation = {
    .name = "rotation",
    .summary = "loop phis that permute each other: the swap and lost-copy problems",
    .sizes = {[SIZE_PHIS] = {1, 1000000, 5, 14}},
    .needs = FEATURE_SET(PHI_CHAINS),
    .native = FEATURE_SET(CRITICAL_EDGES),
    .rows = 10,
    .weight = 7,
    .heaviest = 14,
    .function_name = "rotate",
    .build = build_rotation,
};

/* ladder: a long run of joins, whose phis take the phis of the join before, crossed over on one side. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/shapes/shapes.h"

static void cross(Gen *gen) {
    uint32_t rails = gen->frame->variables.count - 1, distance = gen_below(gen, rails);
    Value **old = frame_save(gen);
    for (uint32_t i = 0; distance && i < rails; i++)
        *frame_variable(gen, i + 1) = code_convert(gen, old[(i + distance) % rails + 1], old[i + 1]->type);
    if (!distance || gen_percent(gen, 30)) {
        Value **rail = frame_variable(gen, gen_between(gen, 1, rails));
        *rail = code_nudge(gen, *rail);
    }
}

static void build_side(Gen *gen, Block *side, Join *rung) {
    gen_move_to(gen, side);
    cross(gen);
    code_filler(gen);
    join_jump(gen, rung);
}

static void build_rung(Gen *gen, bool two_sided) {
    Value *condition = code_condition(gen);
    Join rung = join_new(gen, "rung");
    rung.every_variable = true;
    Block *left = gen_block(gen, "left");
    if (two_sided) {
        Block *right = gen_block(gen, "right");
        build_branch(&gen->at, condition, left, right);
        Value **values = frame_save(gen);
        build_side(gen, right, &rung);
        frame_restore(gen, values);
        gen->pool.count = rung.pool_mark;
    } else {
        join_jump_if(gen, &rung, condition, false, left);
    }
    build_side(gen, left, &rung);
    join_enter(gen, &rung);
}

static void build_ladder(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, false);
    gen->seen |= FEATURE_SET(PHI_CHAINS);
    Type *type = code_type(gen);
    for (uint32_t i = 0; i < sizes.phis; i++) {
        if (gen->requested && gen_percent(gen, 20))
            type = code_type(gen);
        frame_add(gen, code_nudge(gen, code_pick(gen, type)), gen_name(gen, "rail", i, "."), false);
    }
    for (uint32_t left = sizes.blocks - 1; left >= 2;) {
        bool two_sided = !gen_has(gen, FEATURE_CRITICAL_EDGES) || gen_percent(gen, 50);
        uint32_t blocks = two_sided && left >= 3 ? 3 : 2;
        build_rung(gen, blocks == 3);
        left -= blocks;
    }
    frame_close(gen);
}

const Shape shape_ladder = {
    .name = "ladder",
    .summary = "long chains of phis that feed phis",
    .sizes = {[SIZE_PHIS] = {1, 1000000, 3, 6}, [SIZE_BLOCKS] = {4, 2000000, 14, 70}},
    .needs = FEATURE_SET(PHI_CHAINS),
    .native = FEATURE_SET(CRITICAL_EDGES),
    .rows = 10,
    .weight = 4,
    .function_name = "climb",
    .build = build_ladder,
};

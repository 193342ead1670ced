#include "gen/required.h"

#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/shapes/shapes.h"

enum { PHIS_NEEDED = 8, FAN_IN_NEEDED = 4, MOST_TRIES = 8 };

/* A diamond with one phi, of a constant and a computed value. Its edges are a place for the features of edges too. */
static void add_phi_of(Gen *gen, Type *type) {
    Frame frame;
    frame_open(gen, &frame, false);
    gen->seen &= ~FEATURE_SET(CONSTANT_EXPRESSIONS);
    uint32_t variable = frame_add(gen, code_constant(gen, type), "shown", false);
    Value *condition = code_condition(gen);
    Join join = join_new(gen, "show");
    Block *plain = gen_block(gen, "plain"), *computed = gen_block(gen, "computed");
    build_branch(&gen->at, condition, plain, computed);
    gen_move_to(gen, plain);
    join_jump(gen, &join);
    gen_move_to(gen, computed);
    *frame_variable(gen, variable) = code_nudge(gen, code_pick(gen, type));
    join_jump(gen, &join);
    join_enter(gen, &join);
    frame_close(gen);
}

static void add_regions_for(Gen *gen, FeatureSet features, const Shape *shape) {
    for (uint32_t tries = 0; tries < MOST_TRIES && gen->required & ~gen->seen & features; tries++)
        shape->build(gen, (Sizes){.fan_in = 2, .phis = 2, .blocks = 5});
}

void required_add_missing(Gen *gen) {
    if (gen->most_phis < PHIS_NEEDED || gen->most_fan_in < FAN_IN_NEEDED || gen->most_blocks != UINT32_MAX)
        return;
    FeatureSet in_loops = FEATURE_SET(SELF_ENTRIES) | FEATURE_SET(MULTI_EXIT) | FEATURE_SET(LCSSA);
    FeatureSet in_joins = FEATURE_SET(PHI_CHAINS) | FEATURE_SET(CONSTANT_ENTRIES) | FEATURE_SET(UNDEF) |
                          FEATURE_SET(POISON) | FEATURE_SET(PHI_BRANCHES);
    FeatureSet on_edges = FEATURE_SET(INVOKE) | FEATURE_SET(FUNCLETS) | FEATURE_SET(CALLBR) | FEATURE_SET(INDIRECTBR) |
                          FEATURE_SET(DUPLICATE_EDGES) | FEATURE_SET(BRANCH_WEIGHTS);
    gen->budget = 0;
    gen->nesting++;
    code_show_unseen(gen);
    add_regions_for(gen, FEATURE_SET(ARRAY_LOOPS), &shape_array_loop);
    add_regions_for(gen, FEATURE_SET(IRREDUCIBLE), &shape_random);
    add_regions_for(gen, in_loops, &shape_counted_loop);
    add_regions_for(gen, in_joins, &shape_branches);
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        Type *type = gen->required & FEATURE_BIT(feature) ? code_feature_type(gen, feature) : NULL;
        if (type || gen->required & on_edges & FEATURE_BIT(feature))
            add_phi_of(gen, type ? type : gen->i32);
    }
    if (gen->required & (FEATURE_SET(FLAGS) | FEATURE_SET(NEW_FLAGS))) { /* code in which they all hold */
        Value *small = build_binary_int(&gen->at, OP_ADD, build_binary_int(&gen->at, OP_AND, gen->entropy, 63), 1);
        code_observe(gen, build_resize(&gen->at, small, gen->i8, false));
    }
}

#include "gen/shapes/fan.h"

#include "gen/inputs.h"

enum { MOST_DUPLICATES = 4 };

static uint32_t draw_direct_labels(Gen *gen, uint32_t fan_in) {
    if (fan_in < 2 || !gen_has(gen, FEATURE_CRITICAL_EDGES) || gen_percent(gen, 25))
        return 0;
    if (fan_in < 3 || !gen_wants(gen, FEATURE_DUPLICATE_EDGES, 60))
        return 1;
    return gen_between(gen, 2, fan_in - 1 < MOST_DUPLICATES ? fan_in - 1 : MOST_DUPLICATES);
}

Block *fan_build(Gen *gen, uint32_t fan_in) {
    Block *join = gen_block(gen, "bb");
    uint32_t direct = draw_direct_labels(gen, fan_in), first_direct = gen_below(gen, fan_in - direct + 1);
    Value *selector = input_selector(gen, "which", NULL, fan_in);
    Instruction *dispatch = NULL;
    for (uint32_t i = 0; i < fan_in; i++) {
        Block *target = join;
        if (i < first_direct || i >= first_direct + direct) {
            target = gen_block(gen, "bb");
            block_branch_to(target, join);
        }
        if (dispatch)
            edge_add_case(dispatch, gen_int(gen, gen->i32, i - 1), target);
        else
            dispatch = build_switch(&gen->at, selector, target);
    }
    gen_move_to(gen, join);
    return join;
}

/* The table of shapes, and nesting one in another. */
#include "gen/shapes/shapes.h"

enum { NAMED_COUNT = 8, DEEPEST_NESTING = 4 };

static const Shape *const shapes[] = {
    &shape_loop_nest,  &shape_mesh,     &shape_induction, &shape_state_machine, &shape_wide_join,
    &shape_rotation,   &shape_ladder,   &shape_random,    &shape_branches,      &shape_counted_loop,
    &shape_array_loop, &shape_siblings, &shape_matrix,    &shape_search_loop,
};

const Shape *shape_at(size_t index) { return index < NAMED_COUNT ? shapes[index] : NULL; }

static uint32_t weight_here(const Gen *gen, const Shape *shape) {
    bool too_dear = shape->heaviest && gen->weight > shape->heaviest;
    return shape->needs & ~gen->allowed || too_dear ? 0 : shape->weight;
}

const Shape *shape_draw(Gen *gen) {
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        total += weight_here(gen, shapes[i]);
    size_t index = 0;
    for (uint32_t ticket = gen_below(gen, total); ticket >= weight_here(gen, shapes[index]); index++)
        ticket -= weight_here(gen, shapes[index]);
    return shapes[index];
}

/* A size for a nested region: from the least that the shape can do up to the low end of a named case's range, or with
 * `scale` up to its high end. */
static uint32_t draw_small(Gen *gen, SizeRange range, bool large) {
    uint32_t least = range.least ? range.least : 1;
    if (!range.high)
        return 0;
    return large ? gen_between(gen, range.low, range.high) : gen_skewed(gen, least, range.low);
}

void shape_build_small(Gen *gen, const Shape *shape) {
    bool large = gen->weight == 1 && gen_wants(gen, FEATURE_SCALE, 15);
    Sizes sizes;
    sizes.fan_in = draw_small(gen, shape->sizes[SIZE_FAN_IN], large);
    sizes.fan_in += sizes.fan_in == 1; /* single-entry phis belong to the lcssa feature */
    sizes.phis = draw_small(gen, shape->sizes[SIZE_PHIS], large);
    sizes.depth = draw_small(gen, shape->sizes[SIZE_DEPTH], large);
    sizes.blocks = draw_small(gen, shape->sizes[SIZE_BLOCKS], large);
    shape->build(gen, sizes);
}

void shape_nest(Gen *gen) {
    if (gen->nesting >= DEEPEST_NESTING)
        return;
    gen->budget--;
    gen->nesting++;
    shape_build_small(gen, shape_draw(gen));
    gen->nesting--;
}

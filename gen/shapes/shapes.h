/* A shape builds one region: it starts in the current block, ends in another, and leaves its results in the checksum.
 * A named case is one function around one region. A mixed case strings regions together and nests them. */
#pragma once

#include "gen/state.h"

typedef enum { SIZE_FAN_IN, SIZE_PHIS, SIZE_DEPTH, SIZE_BLOCKS, SIZE_COUNT } Dimension;

typedef struct {
    uint32_t least, most; /* that can be asked for; `most` is 0 if the shape cannot make this size exact */
    uint32_t low, high;   /* what a named case draws from otherwise; 0 if the shape has no use for it */
} SizeRange;

typedef struct {
    uint32_t fan_in, phis, depth, blocks;
} Sizes;

typedef struct {
    const char *name, *summary;
    SizeRange sizes[SIZE_COUNT];
    FeatureSet needs;  /* without which it would not be this shape */
    FeatureSet native; /* what else its plain form has */
    uint32_t rows;     /* the rows of inputs needed to take each edge of a named case */
    uint32_t weight;   /* in mixed cases */
    uint32_t heaviest; /* for a shape that loops, the greatest Gen.weight at which it is used; else 0 */
    bool meshed;       /* its whole function is meshed afterwards */
    const char *function_name;
    const char *value_name; /* for values that it does not name: "" numbers them, NULL uses their opcode */
    void (*build)(Gen *gen, Sizes sizes);
} Shape;

extern const Shape shape_loop_nest, shape_mesh, shape_induction, shape_state_machine, shape_wide_join, shape_rotation,
    shape_ladder, shape_random;

/* Parts of mixed cases, and of named ones that ask for features: not shapes that --shape can name. */
extern const Shape shape_branches, shape_counted_loop, shape_search_loop, shape_array_loop, shape_matrix,
    shape_siblings;

/* The named shapes in turn; NULL past the last. */
const Shape *shape_at(size_t index);

/* Any shape or part that the case's features and the cost of the current block allow. */
const Shape *shape_draw(Gen *gen);

/* Builds a small region of this shape here; shape_nest draws the shape, and spends one of the budget. */
void shape_build_small(Gen *gen, const Shape *shape);
void shape_nest(Gen *gen);

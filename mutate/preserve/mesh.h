/* The mesh construction: unrelated edges are routed through one shared block, which sends control on to each edge's
 * original target. Behaviour stays the same. docs/shapes.md has the steps. */
#pragma once

#include "core/base/choice.h"
#include "core/ir/ir.h"

typedef struct {
    uint32_t fragment_percent; /* of the blocks, to be cut in two first */
    uint32_t edge_percent;     /* of the edges that can be meshed; at least two are, if there are two */
    uint32_t most_edges;       /* that share one mesh block; at least 2 */
    bool undef;                /* whether entries that no run reads are undef; otherwise they are zero */
} MeshOptions;

/* Returns the number of mesh blocks made; with 0 the function is unchanged. No existing block's fan-in grows. */
uint32_t mesh_function(Function *function, Choice *choice, MeshOptions options);

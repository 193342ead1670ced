/* Counts that say how hard a module is on phis. A frozen function adds only to `functions` and `frozen_functions`. */
#pragma once

#include "core/ir/ir.h"

typedef struct {
    uint64_t functions; /* definitions, frozen ones included */
    uint64_t frozen_functions;
    uint64_t blocks, instructions; /* debug records are not instructions */
    uint64_t phis, phi_entries;
    uint64_t max_fan_in; /* the entries of the widest phi, duplicates included */
    uint64_t max_phis_per_block;
    uint64_t loops, max_loop_depth;
    uint64_t duplicate_edges; /* labels beyond the first from one block to another */
    uint64_t critical_edges;
    uint64_t unreachable_blocks;
    bool irreducible;
} Stats;

/* Near-linear. */
Stats stats_of_module(const Module *module);

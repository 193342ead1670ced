#include "core/ir/stats.h"

#include "core/ir/loops.h"

static void raise_to(uint64_t *maximum, uint64_t value) {
    if (value > *maximum)
        *maximum = value;
}

static void add_block(Stats *stats, const Block *block) {
    uint64_t phis = 0, fan_in = block_fan_in(block);
    FOR_INSTRUCTIONS (instruction, block) {
        stats->instructions += instruction->op != OP_DEBUG_RECORD;
        phis += instruction->op == OP_PHI;
    }
    stats->blocks++;
    stats->phis += phis;
    stats->phi_entries += phis * fan_in;
    stats->duplicate_edges += fan_in - block->predecessors.count;
    raise_to(&stats->max_phis_per_block, phis);
    raise_to(&stats->max_fan_in, phis ? fan_in : 0);
    for (uint32_t i = 0; block->predecessors.count > 1 && i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        stats->critical_edges += block_successors(edge->from).count > edge->count;
    }
}

static void add_function(Stats *stats, const Function *function) {
    stats->functions += function->first || function->frozen;
    stats->frozen_functions += function->frozen != NULL;
    if (!function->first)
        return;
    Arena scratch = {0};
    Dominators tree = dominators_build(&scratch, function);
    Loops loops = loops_find(&scratch, &tree);
    FOR_BLOCKS (block, function) {
        add_block(stats, block);
        stats->unreachable_blocks += !dominators_reach(&tree, block);
    }
    stats->loops += loops.all.count;
    stats->irreducible |= loops.irreducible;
    raise_to(&stats->max_loop_depth, loops.max_depth);
    arena_free(&scratch);
}

Stats stats_of_module(const Module *module) {
    Stats stats = {0};
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->removed)
            add_function(&stats, module->functions.items[i]);
    return stats;
}

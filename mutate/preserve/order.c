/* Preserving mutations of the order in which things are written. */
#include "mutate/engine/site.h"

enum { MOST_MOVED_BLOCKS = 16 };

/* Another edge is brought to the front, so that the order is sure to differ. */
bool mutate_reorder_entries(Mutator *mutator) {
    Instruction *phi = pick_instruction(mutator, is_merging_phi);
    if (!phi)
        return false;
    PhiOrder *order = phi_reorder(mutator, phi);
    PhiEntry *entries = order->entries.items, first = entries[0];
    choice_shuffle(mutator->choice, entries, order->entries.count, sizeof *entries);
    uint32_t other = 0;
    while (entries[other].edge == first.edge)
        other++;
    first = entries[other];
    entries[other] = entries[0];
    entries[0] = first;
    return true;
}

static bool has_several_phis(Mutator *mutator, Block *block) {
    (void)mutator;
    return block->first->op == OP_PHI && block->first->next->op == OP_PHI;
}

bool mutate_reorder_phis(Mutator *mutator) {
    Block *block = pick_block(mutator, has_several_phis);
    if (!block)
        return false;
    Instructions later = {0};
    FOR_PHIS (phi, block)
        if (phi->previous)
            VECTOR_PUSH(&mutator->scratch, later, phi);
    choice_shuffle(mutator->choice, later.items, later.count, sizeof *later.items);
    for (uint32_t count = choice_between(mutator->choice, 1, later.count); count && later.count; count--) {
        Instruction *phi = VECTOR_POP(later);
        instruction_remove(phi);
        instruction_insert(phi, block, block->first);
    }
    return true;
}

static bool can_move_up(Mutator *mutator, Block *block) {
    (void)mutator;
    return block->previous && block->previous->previous;
}

/* Blocks only move towards the entry, so one move cannot undo another. */
bool mutate_reorder_blocks(Mutator *mutator) {
    Block *block = pick_block(mutator, can_move_up);
    if (!block)
        return false;
    Block *after = block->previous->previous;
    for (uint32_t up = choice_skewed(mutator->choice, 0, mutator->function->block_count); up && after->previous; up--)
        after = after->previous;
    for (uint32_t count = choice_skewed(mutator->choice, 1, MOST_MOVED_BLOCKS); count && block; count--) {
        Block *next = block->next;
        block_move_after(block, after);
        block = next;
    }
    return true;
}

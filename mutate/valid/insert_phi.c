/* The valid mutation that adds phis of existing values. */
#include "mutate/engine/values.h"

enum { MOST_NEW_PHIS = 4, LONGEST_PHI_GROUP = 2000 };

static bool follows_a_join(Mutator *mutator, Use use) {
    (void)mutator;
    uint32_t ways = use.user->block->predecessors.count;
    return use.user->op != OP_PHI && ways > 0 && ways <= LONGEST_PHI_GROUP;
}

/* The phis have one type, so along a back edge they can feed each other. */
bool mutate_insert_phi(Mutator *mutator) {
    Use use = pick_use(mutator, follows_a_join);
    if (!use.user)
        return false;
    mutator_tree(mutator);
    Block *block = use.user->block;
    Values phis = {0};
    for (uint32_t count = choice_skewed(mutator->choice, 1, MOST_NEW_PHIS); count; count--)
        VECTOR_PUSH(&mutator->scratch, phis, &phi_new(block, NULL, use_value(use)->type, SPAN("new.phi"))->value);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        bool among_themselves = block_dominates(mutator_tree(mutator), block, edge->from);
        among_themselves &= choice_percent(mutator->choice, 60);
        fill_entries(mutator, among_themselves ? phis : scope_before(mutator, edge->from->last), edge);
    }
    for (uint32_t i = 0; i < phis.count; i++) {
        if (i == 0)
            use_set(use, phis.items[i]);
        else
            feed_user(mutator, block_first_non_phi(block), phis.items[i]);
    }
    return true;
}

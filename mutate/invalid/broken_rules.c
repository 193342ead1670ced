/* Mutations that break exactly one rule. Where the function has no place to break it, they first build one. */
#include "mutate/engine/values.h"

/* Builds a join with two predecessors, one of them on a duplicate edge, and an i32 phi. NULL if no reachable block can
 * be cut. */
static Instruction *build_scaffold(Mutator *mutator) {
    Instruction *cut = pick_cut(mutator, CHOICE_IN(mutator->choice, mutator_tree(mutator)->order));
    if (!cut)
        return NULL;
    Block *head = cut->block, *join = cut_before(mutator, cut, "join");
    Block *side = block_new(mutator->function, SPAN("side"), head);
    branch_to_switch(head->last, number_i32(mutator, 0));
    edge_add_case(head->last, number_i32(mutator, 1), join);
    edge_add_case(head->last, number_i32(mutator, 2), side);
    block_branch_to(side, join);
    Instruction *phi = phi_new(join, NULL, mutator_i32(mutator), SPAN("joined"));
    for (uint32_t i = 0; i < phi->operands.count; i++)
        instruction_set_operand(phi, i, number_i32(mutator, i));
    return phi;
}

static Instruction *find_phi(Mutator *mutator, bool (*fits)(Mutator *, Instruction *)) {
    Instruction *phi = pick_instruction(mutator, fits);
    return phi || mutator->limit < LIMIT_CUT ? phi : build_scaffold(mutator);
}

/* Detaches the phi's printed entries from its edges, so that they can be edited freely. */
static PhiOrder *loosen_entries(Mutator *mutator, Instruction *phi) {
    PhiOrder *order = phi_reorder(mutator, phi);
    for (uint32_t i = 0; i < order->entries.count; i++) {
        const Edge *edge = order->entries.items[i].edge;
        order->entries.items[i] = (PhiEntry){.value = phi_incoming(phi, edge), .from = edge->from};
    }
    return order;
}

bool mutate_missing_entry(Mutator *mutator) {
    Instruction *phi = find_phi(mutator, is_merging_phi);
    if (!phi)
        return false;
    PhiOrder *order = loosen_entries(mutator, phi);
    PhiEntry *lost = &CHOICE_IN(mutator->choice, order->entries);
    memmove(lost, lost + 1, (size_t)(&VECTOR_LAST(order->entries) - lost) * sizeof *lost);
    order->entries.count--;
    return true;
}

bool mutate_extra_entry(Mutator *mutator) {
    Instruction *phi = find_phi(mutator, is_merging_phi);
    if (!phi)
        return false;
    PhiOrder *order = loosen_entries(mutator, phi);
    VECTOR_PUSH(mutator->module->arena, order->entries, CHOICE_IN(mutator->choice, order->entries));
    return true;
}

static bool has_stranger(Mutator *mutator, Instruction *phi) {
    return is_merging_phi(mutator, phi) && !edge_find(phi->block, phi->block) && type_is_plain(phi->value.type);
}

/* The entry's value becomes a constant, which is available in any block. */
bool mutate_foreign_entry(Mutator *mutator) {
    Instruction *phi = find_phi(mutator, has_stranger);
    if (!phi)
        return false;
    Blocks strangers = {0};
    FOR_BLOCKS (block, mutator->function)
        if (!edge_find(block, phi->block))
            VECTOR_PUSH(&mutator->scratch, strangers, block);
    PhiOrder *order = loosen_entries(mutator, phi);
    PhiEntry *entry = &CHOICE_IN(mutator->choice, order->entries);
    entry->from = strangers.count ? CHOICE_IN(mutator->choice, strangers) : phi->block;
    if (value_is_local(entry->value))
        entry->value = constant_zero(mutator->module, phi->value.type);
    return true;
}

static const Edge *duplicate_edge_into(const Block *block) {
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->count > 1)
            return block->predecessors.items[i];
    return NULL;
}

static bool has_duplicates(Mutator *mutator, Instruction *phi) {
    (void)mutator;
    return phi->op == OP_PHI && !phi->opaque && type_is_int(phi->value.type) && duplicate_edge_into(phi->block);
}

/* LLVM folds constant expressions, so only a local or a plain integer is sure to differ from a number of ours. */
bool mutate_unequal_duplicates(Mutator *mutator) {
    Instruction *phi = find_phi(mutator, has_duplicates);
    if (!phi)
        return false;
    const Edge *edge = duplicate_edge_into(phi->block);
    Wide bits = 0;
    if (!value_is_local(phi_incoming(phi, edge)) && !value_as_int(phi_incoming(phi, edge), &bits))
        phi_set(phi, edge, constant_zero(mutator->module, phi->value.type));
    PhiEntry *entry = loosen_entries(mutator, phi)->entries.items;
    while (entry->from != edge->from)
        entry++;
    entry->value = constant_bits(mutator->module, phi->value.type, bits ^ 1);
    return true;
}

/* An instruction that needs no operands from the function. */
static Value *build_filler(Mutator *mutator, Builder builder, Type *type, Span name) {
    Value *filler = build_binary_int(&builder, OP_ADD, constant_int(mutator->module, type, 1), 1);
    filler->name = name;
    return filler;
}

static bool is_phi_outside_pad(Mutator *mutator, Instruction *phi) {
    return is_merging_phi(mutator, phi) && phi->next->op != OP_PHI && !block_is_pad(phi->block);
}

bool mutate_late_phi(Mutator *mutator) {
    Instruction *phi = find_phi(mutator, is_phi_outside_pad);
    if (phi)
        build_filler(mutator, builder_before(phi), mutator_i32(mutator), SPAN("early"));
    return phi;
}

static bool follows_plain_branch(Mutator *mutator, Instruction *phi) {
    return is_merging_phi(mutator, phi) && type_is_plain(phi->value.type) &&
           is_plain_branch(use_block((Use){phi, 0})->last);
}

bool mutate_wrong_type(Mutator *mutator) {
    Instruction *phi = find_phi(mutator, follows_plain_branch);
    if (!phi)
        return false;
    Use use = {phi, 0};
    Type *type = type_int(mutator_types(mutator), phi->value.type == mutator_i32(mutator) ? 64 : 32);
    use_set(use, build_filler(mutator, builder_before(use_block(use)->last), type, SPAN("mistyped")));
    return true;
}

static bool is_reachable_use(Mutator *mutator, Use use) {
    return dominators_reach(mutator_tree(mutator), use_block(use));
}

static Value *pick_undominating(Mutator *mutator, Use use) {
    Values found = {0};
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (each, block)
            if (each->value.type == use_value(use)->type && value_is_free(mutator->function, &each->value) &&
                !value_dominates_use(mutator_tree(mutator), &each->value, use))
                VECTOR_PUSH(&mutator->scratch, found, &each->value);
    return found.count ? CHOICE_IN(mutator->choice, found) : NULL;
}

/* Two new instructions in a reachable block; returns the second. */
static Instruction *build_pair(Mutator *mutator, Span first_name, Span second_name) {
    Instruction *place = pick_cut(mutator, CHOICE_IN(mutator->choice, mutator_tree(mutator)->order));
    if (!place)
        return NULL;
    build_filler(mutator, builder_before(place), mutator_i32(mutator), first_name);
    return as_instruction(build_filler(mutator, builder_before(place), mutator_i32(mutator), second_name));
}

/* Only in reachable code: LLVM lets unreachable code use anything. */
bool mutate_undominated_use(Mutator *mutator) {
    Use use = pick_use(mutator, is_reachable_use);
    Value *value = use.user ? pick_undominating(mutator, use) : NULL;
    if (value) {
        use_set(use, value);
        return true;
    }
    Instruction *second = build_pair(mutator, SPAN("too.soon"), SPAN("too.late"));
    if (second)
        instruction_set_operand(second->previous, 0, &second->value);
    return second;
}

bool mutate_branch_to_entry(Mutator *mutator) {
    Instruction *cut = pick_cut(mutator, NULL);
    if (!cut)
        return false;
    Block *head = cut->block;
    cut_before(mutator, cut, "onward");
    Value *condition = constant_bits(mutator->module, type_int(mutator_types(mutator), 1), 1);
    branch_aside(head->last, condition, mutator->function->first);
    return true;
}

/* A name that occurs nowhere in the file, not even as part of another. */
static Span unused_word(Mutator *mutator, const char *stem) {
    const char *word = stem;
    while (span_find(mutator->module->source, word))
        word = arena_printf(mutator->module->arena, "%s.%u", stem, choice_below(mutator->choice, UINT32_MAX));
    return span_of(word);
}

static bool misspell(Mutator *mutator, Span name, Span written) {
    VECTOR_PUSH(mutator->module->arena, mutator->misspellings, (Misspelling){name, written});
    return true;
}

/* From LLVM 19 on, numbers may skip, so only a number that goes backwards is a fault in every version. */
bool mutate_bad_numbering(Mutator *mutator) {
    Span first = unused_word(mutator, "numbered.one");
    Span second = unused_word(mutator, "numbered.zero");
    return build_pair(mutator, first, second) && misspell(mutator, first, SPAN("1")) &&
           misspell(mutator, second, SPAN("0"));
}

bool mutate_redefinition(Mutator *mutator) {
    Span first = unused_word(mutator, "defined.twice");
    Span second = unused_word(mutator, "defined.again");
    return build_pair(mutator, first, second) && misspell(mutator, second, first);
}

bool mutate_undefined_value(Mutator *mutator) {
    Span used = unused_word(mutator, "never.defined");
    Span defined = unused_word(mutator, "never.used");
    Instruction *user = build_pair(mutator, used, SPAN("user"));
    if (!user)
        return false;
    instruction_set_operand(user, 0, &user->previous->value);
    return misspell(mutator, used, defined);
}

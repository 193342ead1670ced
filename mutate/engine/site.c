/* Picking a block, an instruction, an operand, an edge or a place to cut. */
#include "mutate/engine/site.h"

Block *pick_block(Mutator *mutator, bool (*fits)(Mutator *, Block *)) {
    Blocks found = {0};
    FOR_BLOCKS (block, mutator->function)
        if (fits(mutator, block))
            VECTOR_PUSH(&mutator->scratch, found, block);
    return found.count ? CHOICE_IN(mutator->choice, found) : NULL;
}

Instruction *pick_instruction_in(Mutator *mutator, bool (*suits)(Mutator *, Block *),
                                 bool (*fits)(Mutator *, Instruction *)) {
    Instructions found = {0};
    FOR_BLOCKS (block, mutator->function)
        if (!suits || suits(mutator, block))
            FOR_INSTRUCTIONS (instruction, block)
                if (fits(mutator, instruction))
                    VECTOR_PUSH(&mutator->scratch, found, instruction);
    return found.count ? CHOICE_IN(mutator->choice, found) : NULL;
}

Instruction *pick_instruction(Mutator *mutator, bool (*fits)(Mutator *, Instruction *)) {
    return pick_instruction_in(mutator, NULL, fits);
}

/* Draws until it gets a free operand, which is cheaper than testing every operand. */
Use pick_use(Mutator *mutator, bool (*fits)(Mutator *, Use)) {
    UseVector found = {0};
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (user, block)
            for (Use use = {user, 0}; use.index < user->operands.count; use.index++)
                if (fits(mutator, use))
                    VECTOR_PUSH(&mutator->scratch, found, use);
    while (found.count) {
        Use *use = &CHOICE_IN(mutator->choice, found);
        if (operand_is_free(*use))
            return *use;
        *use = VECTOR_POP(found);
    }
    return (Use){0};
}

Edges splittable_edges(Mutator *mutator) {
    const Dominators *tree = mutator_tree(mutator);
    Edges found = {0};
    FOR_BLOCKS (block, mutator->function)
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            Edge *edge = block->predecessors.items[i];
            if (dominators_reach(tree, edge->from) && edge_can_split(edge))
                VECTOR_PUSH(&mutator->scratch, found, edge);
        }
    return found;
}

Edge *pick_edge_below(Mutator *mutator, const Block *block) {
    Edges edges = splittable_edges(mutator);
    uint32_t count = 0;
    for (uint32_t i = 0; i < edges.count; i++)
        if (block_dominates(mutator_tree(mutator), block, edges.items[i]->from))
            edges.items[count++] = edges.items[i];
    return count ? edges.items[choice_below(mutator->choice, count)] : NULL;
}

static bool belongs_in_entry(const Instruction *instruction) {
    return instruction->op == OP_ALLOCA || intrinsic_table[instruction_intrinsic(instruction)].stays_in_entry;
}

bool can_cut_entry_before(const Instruction *instruction) {
    while (instruction && !belongs_in_entry(instruction))
        instruction = instruction->next;
    return !instruction;
}

/* A debug record belongs to the instruction after it, so the cut goes before both. */
static void list_cuts(Arena *arena, const Block *block, Instructions *cuts) {
    for (Instruction *each = block->last; each && (block->previous || !belongs_in_entry(each)); each = each->previous)
        if (!(each->previous && each->previous->op == OP_DEBUG_RECORD) && can_insert_before(each))
            VECTOR_PUSH(arena, *cuts, each);
}

Instruction *pick_cut(Mutator *mutator, Block *block) {
    Instructions cuts = {0};
    if (block)
        list_cuts(&mutator->scratch, block, &cuts);
    else
        FOR_BLOCKS (each, mutator->function)
            list_cuts(&mutator->scratch, each, &cuts);
    return cuts.count ? CHOICE_IN(mutator->choice, cuts) : NULL;
}

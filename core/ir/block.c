/* Blocks, and their order in a function. */
#include "core/ir/edge.h"

static void link_after(Block *block, Block *after) {
    Function *function = block->function;
    block->previous = after;
    block->next = after ? after->next : function->first;
    *(after ? &after->next : &function->first) = block;
    *(block->next ? &block->next->previous : &function->last) = block;
    function->edited = true;
}

static void unlink_block(Block *block) {
    Function *function = block->function;
    *(block->previous ? &block->previous->next : &function->first) = block->next;
    *(block->next ? &block->next->previous : &function->last) = block->previous;
    function->edited = true;
}

Block *block_new(Function *function, Span name, Block *after) {
    Block *block = ARENA_NEW(function->module->arena, Block);
    block->id = function->block_count++;
    block->name = name;
    block->function = function;
    link_after(block, after ? after : function->last);
    return block;
}

void block_move_after(Block *block, Block *after) {
    if (block == after)
        return;
    unlink_block(block);
    link_after(block, after);
}

void block_remove(Block *block) {
    Instruction *terminator = block_terminator(block);
    if (terminator)
        instruction_remove(terminator);
    unlink_block(block);
}

Block *block_split(Instruction *first, Span name) {
    Block *head = first->block;
    Block *tail = block_new(head->function, name, head);
    tail->first = first;
    tail->last = head->last;
    head->last = first->previous;
    *(head->last ? &head->last->next : &head->first) = NULL;
    first->previous = NULL;
    FOR_INSTRUCTIONS (moved, tail)
        moved->block = tail;
    Edges edges = block_successors(tail);
    for (uint32_t i = 0; i < edges.count; i++)
        edges.items[i]->from = tail;
    block_branch_to(head, tail);
    return tail;
}

Instruction *block_first_non_phi(const Block *block) {
    Instruction *instruction = block->first;
    while (instruction && instruction->op == OP_PHI)
        instruction = instruction->next;
    return instruction;
}

bool block_is_pad(const Block *block) {
    const Instruction *first = block_first_non_phi(block);
    while (first && first->op == OP_DEBUG_RECORD)
        first = first->next;
    return first && instruction_is_pad(first);
}

uint32_t block_fan_in(const Block *block) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        count += block->predecessors.items[i]->count;
    return count;
}

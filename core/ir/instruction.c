/* Instructions, and their order in a block. */
#include "core/ir/edge.h"

Instruction *instruction_new(Module *module, Function *function, Op op, Type *type, Value *const *operands,
                             uint32_t count) {
    Instruction *instruction = arena_alloc(module->arena, sizeof *instruction + count * sizeof *operands);
    instruction->value.kind = VALUE_INSTRUCTION;
    instruction->value.id = function ? function->value_count++ : 0;
    instruction->value.type = type;
    instruction->op = op;
    instruction->operands = (Values){.items = (Value **)(instruction + 1), .count = count, .capacity = count};
    for (uint32_t i = 0; operands && i < count; i++)
        instruction->operands.items[i] = operands[i];
    return instruction;
}

Instruction *instruction_clone(Function *function, const Instruction *original) {
    Instruction *copy = instruction_new(function->module, function, original->op, original->value.type,
                                        original->operands.items, original->operands.count);
    copy->value.name = original->value.name;
    copy->predicate = original->predicate;
    copy->flags = original->flags;
    copy->alignment = original->alignment;
    copy->argument_count = original->argument_count;
    copy->opaque = original->opaque;
    copy->traits = original->traits;
    copy->outdated = original->outdated;
    copy->access_type = original->access_type;
    copy->spelling = original->op == OP_PHI ? NULL : original->spelling;
    copy->trailer = original->trailer;
    return copy;
}

static void mark_edited(const Instruction *instruction) {
    if (instruction->block)
        instruction->block->function->edited = true;
}

void instruction_insert(Instruction *instruction, Block *block, Instruction *before) {
    instruction->block = block;
    instruction->next = before;
    instruction->previous = before ? before->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(before ? &before->previous : &block->last) = instruction;
    mark_edited(instruction);
}

void instruction_remove(Instruction *instruction) {
    Block *block = instruction->block;
    while (instruction->successors.count)
        edge_release(VECTOR_POP(instruction->successors));
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
    mark_edited(instruction);
    instruction->block = NULL;
}

void instruction_set_operand(Instruction *instruction, uint32_t index, Value *value) {
    instruction->operands.items[index] = value;
    mark_edited(instruction);
}

void instruction_changed(Instruction *instruction) {
    instruction->outdated = true;
    mark_edited(instruction);
}

Instruction *phi_new(Block *block, Instruction *before, Type *type, Span name) {
    Function *function = block->function;
    Instruction *phi = instruction_new(function->module, function, OP_PHI, type, NULL, block->predecessors.count);
    phi->value.name = name;
    instruction_insert(phi, block, before ? before : block_first_non_phi(block));
    return phi;
}

/* How much there is to read in a module. A line outweighs any operand, and a simpler operand weighs less. */
#include "campaign/reduce/edit.h"

#include "core/ir/answer.h"

enum { WEIGHT_LINE = 32, WEIGHT_LABEL = 8, WEIGHT_ARGUMENT = 4 };

/* Operands, from the simplest. The constants 0 and 1 weigh their own value. */
enum {
    OPERAND_NUMBER = 2,
    OPERAND_ARGUMENT = 3,
    OPERAND_INSTRUCTION = 4,
    OPERAND_GLOBAL_OR_AGGREGATE = 8,
    OPERAND_OTHER = 12
};

static uint64_t operand_weight(const Value *operand) {
    switch (operand->kind) {
    case VALUE_INSTRUCTION: return OPERAND_INSTRUCTION;
    case VALUE_ARGUMENT: return OPERAND_ARGUMENT;
    case CONSTANT_ZERO: return 0;
    case CONSTANT_INT:
    case CONSTANT_FLOAT:
        return as_constant(operand)->bits < OPERAND_NUMBER ? (uint64_t)as_constant(operand)->bits : OPERAND_NUMBER;
    case VALUE_GLOBAL:
    case VALUE_FUNCTION:
    case CONSTANT_AGGREGATE: return OPERAND_GLOBAL_OR_AGGREGATE;
    default: return OPERAND_OTHER; /* undef, poison and constant expressions */
    }
}

static uint64_t instruction_weight(const Instruction *instruction) {
    uint64_t weight = WEIGHT_LINE + WEIGHT_LABEL * (uint64_t)instruction->successors.count;
    weight += (uint64_t)(instruction->flags != 0) + (instruction->trailer.length != 0);
    for (uint32_t i = 0; i < instruction->operands.count; i++)
        weight += 1 + operand_weight(instruction->operands.items[i]);
    return weight;
}

uint64_t module_weight(const Module *module) {
    const Instruction *check = answer_find_check(module);
    uint64_t weight = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        weight += WEIGHT_LINE * (function->frozen ? 2u : 1u) + WEIGHT_ARGUMENT * (uint64_t)function->arguments.count;
        weight += function->signature->element->kind != TYPE_VOID;
        FOR_BLOCKS (block, function) {
            weight += WEIGHT_LINE;
            FOR_INSTRUCTIONS (instruction, block)
                weight += instruction == check ? 0 : instruction_weight(instruction);
        }
    }
    return weight;
}

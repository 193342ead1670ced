#include "core/ir/answer.h"

#include "core/ir/constant.h"

static bool is_check(const Instruction *instruction) {
    return instruction->op == OP_ICMP && instruction->predicate == ICMP_EQ &&
           span_is(instruction->value.name, ANSWER_CHECK_NAME) &&
           instruction_operand(instruction, 1)->kind == CONSTANT_INT;
}

Instruction *answer_find_check(const Module *module) {
    const Function *entry_point = as_function(module_find(module, SPAN("main")));
    if (!entry_point)
        return NULL;
    FOR_BLOCKS (block, entry_point)
        FOR_INSTRUCTIONS (instruction, block)
            if (is_check(instruction))
                return instruction;
    return NULL;
}

void answer_set(Instruction *check, uint64_t checksum) {
    Type *type = instruction_operand(check, 1)->type;
    instruction_set_operand(check, 1, constant_bits(check->block->function->module, type, checksum));
}

/* The valid mutation that deletes an instruction. */
#include "mutate/engine/values.h"

static bool can_delete(Mutator *mutator, Instruction *instruction) {
    OpClass class = op_table[instruction->op].class;
    if (class == CLASS_TERMINATOR || class == CLASS_PAD || instruction->op == OP_ALLOCA ||
        instruction->op >= OP_DEBUG_RECORD || instruction->flags & FLAG_MUSTTAIL ||
        intrinsic_is_unmodelled(instruction_intrinsic(instruction)))
        return false;
    if (instruction->op == OP_CALL && instruction->operands.count > instruction->argument_count + 1)
        return false; /* an operand bundle may tie it to a token */
    return instruction->value.type->kind == TYPE_VOID || value_is_free(mutator->function, &instruction->value);
}

static bool all_uses_are_free(UseList uses) {
    for (uint32_t i = 0; i < uses.count; i++)
        if (!instruction_is_debug(uses.items[i].user) && !operand_is_free(uses.items[i]))
            return false;
    return true;
}

bool mutate_delete_code(Mutator *mutator) {
    Instruction *doomed = pick_instruction(mutator, can_delete);
    if (!doomed)
        return false;
    Uses all = uses_build(&mutator->scratch, mutator->function);
    UseList uses = uses_of(&all, &doomed->value);
    if (!all_uses_are_free(uses))
        return false;
    Value *other = uses.count ? any_value(mutator, scope_before(mutator, doomed), doomed->value.type) : NULL;
    for (uint32_t i = 0; i < uses.count; i++)
        use_set(uses.items[i], other);
    instruction_remove(doomed);
    return true;
}

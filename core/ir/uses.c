#include "core/ir/uses.h"

static bool is_listed(const Value *operand) { return operand && value_is_local(operand); }

/* A counting sort. Each value's count is stored at its id + 2, so that the fill leaves the start of its list at its
 * id. */
Uses uses_build(Arena *arena, const Function *function) {
    Uses uses = {.value_count = function->value_count};
    uses.start = ARENA_ARRAY(arena, uint32_t, (size_t)uses.value_count + 2);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++)
                if (is_listed(user->operands.items[i]))
                    uses.start[user->operands.items[i]->id + 2]++;
    for (uint32_t id = 0; id < uses.value_count; id++)
        uses.start[id + 2] += uses.start[id + 1];
    uses.all = ARENA_ARRAY(arena, Use, uses.start[uses.value_count + 1]);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++)
                if (is_listed(user->operands.items[i]))
                    uses.all[uses.start[user->operands.items[i]->id + 1]++] = (Use){user, i};
    return uses;
}

UseList uses_of(const Uses *uses, const Value *value) {
    if (!value_is_local(value) || value->id >= uses->value_count)
        return (UseList){0};
    uint32_t start = uses->start[value->id];
    return (UseList){uses->all + start, uses->start[value->id + 1] - start};
}

void function_replace_uses(Function *function, const Value *old, Value *replacement) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++)
                if (user->operands.items[i] == old)
                    instruction_set_operand(user, i, replacement);
}

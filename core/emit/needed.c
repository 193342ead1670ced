#include "core/emit/needed.h"

typedef struct {
    Arena *arena;
    Needed needed;
    Values pending;
} Search;

static void mention(Search *search, Value *value) {
    if (!value || value_is_local(value))
        return;
    if (!as_constant(value)) {
        bool *needed = &(as_function(value) ? search->needed.functions : search->needed.globals)[value->id];
        if (*needed)
            return;
        *needed = true;
    }
    VECTOR_PUSH(search->arena, search->pending, value);
}

static void mention_operands(Search *search, const Instruction *instruction) {
    for (uint32_t i = 0; i < instruction->operands.count; i++)
        mention(search, instruction_operand(instruction, i));
}

static void follow(Search *search, const Value *value) {
    if (as_function(value)) {
        FOR_BLOCKS (block, as_function(value))
            FOR_INSTRUCTIONS (instruction, block)
                mention_operands(search, instruction);
    } else if (as_global(value)) {
        mention(search, as_global(value)->initializer);
    } else if (value->kind == CONSTANT_EXPRESSION) {
        mention_operands(search, as_constant(value)->expression);
    } else if (value->kind == CONSTANT_AGGREGATE) {
        for (uint64_t i = 0; i < value->type->count; i++)
            mention(search, as_constant(value)->elements[i]);
    }
}

Needed needed_by(Arena *arena, const Module *module, Value *root) {
    Search search = {
        .arena = arena,
        .needed = {ARENA_ARRAY(arena, bool, module->functions.count), ARENA_ARRAY(arena, bool, module->globals.count)}};
    mention(&search, root);
    while (search.pending.count)
        follow(&search, VECTOR_POP(search.pending));
    return search.needed;
}

#include "gen/state.h"

Gen gen_start(Arena *arena, Choice choice) {
    Gen gen = {.arena = arena, .module = module_new(arena), .choice = choice};
    TypeTable *types = &gen.module->types;
    gen.i1 = type_int(types, 1);
    gen.i8 = type_int(types, 8);
    gen.i16 = type_int(types, 16);
    gen.i32 = type_int(types, 32);
    gen.i64 = type_int(types, 64);
    gen.f32 = type_plain(types, TYPE_FLOAT);
    gen.f64 = type_plain(types, TYPE_DOUBLE);
    gen.pointer = type_plain(types, TYPE_POINTER);
    return gen;
}

bool gen_wants(Gen *gen, Feature feature, uint32_t percent) {
    if (!gen_requested(gen, feature) || (gen->seen & FEATURE_BIT(feature) && !gen_percent(gen, percent)))
        return false;
    gen->seen |= FEATURE_BIT(feature);
    return true;
}

void gen_move_to(Gen *gen, Block *block) {
    if (block != gen->function->first)
        block_move_after(block, gen->function->last);
    gen->at = builder_at_end(block);
}

void gen_step_to(Gen *gen, const char *name) {
    Block *block = gen_block(gen, name);
    block_branch_to(gen->at.block, block);
    gen->at = builder_at_end(block);
}

const char *gen_suffixed(Gen *gen, const char *name, const char *suffix) {
    return arena_concat(gen->arena, span_of(name), span_of(suffix)).data;
}

const char *gen_name(Gen *gen, const char *prefix, uint32_t number, const char *suffix) {
    char digits[11] = "", *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    char *name = arena_alloc(gen->arena, strlen(prefix) + strlen(first) + strlen(suffix) + 1);
    stpcpy(stpcpy(stpcpy(name, prefix), first), suffix);
    return name;
}

bool gen_room_for_phis(const Gen *gen, const Block *block, uint32_t count) {
    if (gen->most_fan_in != UINT32_MAX && block_fan_in(block) > gen->most_fan_in)
        return false;
    if (gen->most_phis == UINT32_MAX)
        return true;
    FOR_PHIS (phi, block)
        count++;
    return count <= gen->most_phis;
}

bool gen_room_for_entries(const Gen *gen, const Block *block, uint32_t count) {
    if (gen->most_fan_in == UINT32_MAX)
        return true;
    return block->predecessors.count + count <= gen->most_fan_in && block_fan_in(block) + count <= gen->most_fan_in;
}

/* This counts block ids, which overestimates the blocks if one was removed, and so is safe. */
bool gen_room_for_blocks(const Gen *gen, uint32_t count) {
    return gen->most_blocks == UINT32_MAX || gen->function->block_count + count <= gen->most_blocks;
}

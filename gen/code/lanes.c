/* Operations on the parts of a value: lanes, members, and the element that a pointer points at. */
#include "gen/code/code.h"

/* Random masks alone would seldom meet the patterns that back ends match. */
static uint32_t draw_lane(Gen *gen, uint32_t pattern, uint32_t lane, uint32_t count) {
    switch (pattern) {
    case 0: return count - 1 - lane;
    case 1: return lane + 1;
    case 2: return (lane + 1) % count;
    case 3: return lane / 2 + lane % 2 * count;
    case 4: return 2 * lane;
    case 5: return lane + gen_below(gen, 2) * count;
    default: return gen_below(gen, 2 * count);
    }
}

static Value *shuffle(Gen *gen, Value *value, uint32_t depth) {
    uint32_t count = (uint32_t)value->type->count, pattern = gen_below(gen, 8);
    Value *mask[CODE_MOST_LANES];
    for (uint32_t lane = 0; lane < count; lane++)
        mask[lane] = gen_int(gen, gen->i32, draw_lane(gen, pattern, lane, count));
    Value *operands[] = {value, code_operand(gen, value->type, depth),
                         constant_aggregate(gen->module, type_vector(&gen->module->types, gen->i32, count), mask)};
    return &build(&gen->at, OP_SHUFFLEVECTOR, value->type, operands, 3)->value;
}

static Value *replace_member(Gen *gen, Value *value, uint32_t depth) {
    uint32_t index = gen_below(gen, (uint32_t)value->type->count);
    Value *member = code_keep(gen, build_extract(&gen->at, value, index));
    return build_insert(&gen->at, value, code_derive(gen, member, depth ? depth - 1 : 0), index);
}

static Value *replace_varying_lane(Gen *gen, Value *value) {
    uint32_t mask = mask_below((uint32_t)value->type->count);
    Value *index = build_binary_int(&gen->at, OP_AND, code_pick(gen, gen->i32), mask);
    Value *lane = &build(&gen->at, OP_EXTRACTELEMENT, value->type->element, (Value *[]){value, index}, 2)->value;
    Value *operands[] = {value, code_nudge(gen, lane), index};
    return &build(&gen->at, OP_INSERTELEMENT, value->type, operands, 3)->value;
}

static Value *insert_reduction(Gen *gen, Value *value) {
    Intrinsic intrinsic = code_draw_intrinsic(gen, GROUP_REDUCTION);
    Value *reduced = code_keep(gen, build_intrinsic(&gen->at, intrinsic, value->type->element, &value, 1));
    return build_insert(&gen->at, value, reduced, gen_below(gen, (uint32_t)value->type->count));
}

Value *code_lanes(Gen *gen, Value *value, uint32_t depth) {
    uint32_t kind = gen_below(gen, 10);
    if (kind == 0)
        return replace_varying_lane(gen, value);
    if (kind < 3 && gen_has(gen, FEATURE_INTRINSICS) && type_is_int(value->type->element))
        return insert_reduction(gen, value);
    return kind < 6 ? replace_member(gen, value, depth) : shuffle(gen, value, depth);
}

Value *code_member(Gen *gen, Value *value, uint32_t depth) {
    if (type_is_aggregate(value->type))
        return replace_member(gen, value, depth);
    Value *word = code_digest(gen, value);
    return code_convert(gen, build_binary(&gen->at, OP_ADD, word, code_pick(gen, gen->i32)), value->type);
}

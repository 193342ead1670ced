/* Structs and arrays in a chain: nested, packed, and with members of no size. Each instruction selector has its own
 * code to split these up. */
#include "mutate/valid/compute/chain.h"

enum { MOST_MEMBERS = 3, DEEPEST = 2 };

static Type *draw_empty_type(Chain *chain) {
    TypeTable *types = mutator_types(chain->mutator);
    return chain_percent(chain, 50) ? type_struct(types, NULL, 0) : type_array(types, chain_int(chain, 32), 0);
}

static Type *draw_member_type(Chain *chain, uint32_t depth);

/* An aggregate that holds at least one number. */
static Type *draw_filled_type(Chain *chain, uint32_t depth) {
    TypeTable *types = mutator_types(chain->mutator);
    uint32_t count = choice_between(chain->choice, 1, MOST_MEMBERS), filled = chain_below(chain, count);
    if (chain_percent(chain, 30))
        return type_array(types, draw_member_type(chain, depth), count);
    Type *fields[MOST_MEMBERS];
    for (uint32_t i = 0; i < count; i++)
        fields[i] = i != filled && chain_percent(chain, 30) ? draw_empty_type(chain) : draw_member_type(chain, depth);
    bool packed = chain_percent(chain, 20);
    return type_intern(types, (Type){.kind = TYPE_STRUCT, .packed = packed, .count = count, .fields = fields});
}

static Type *draw_member_type(Chain *chain, uint32_t depth) {
    if (depth < DEEPEST && chain_percent(chain, 25))
        return draw_filled_type(chain, depth + 1);
    return chain_percent(chain, 65) ? draw_scalar_type(chain) : draw_mixed_type(chain);
}

Type *draw_aggregate_type(Chain *chain) { return draw_filled_type(chain, 1); }

static uint32_t draw_filled_member(Chain *chain, const Type *type) {
    uint32_t index = chain_below(chain, (uint32_t)type->count);
    while (type_is_aggregate(type_member(type, index)) && type_member(type, index)->count == 0)
        index = (index + 1) % (uint32_t)type->count;
    return index;
}

Value *convert_aggregate(Chain *chain, Value *value, Type *type) {
    if (type_is_aggregate(value->type))
        return chain_convert(chain, build_extract(&chain->at, value, draw_filled_member(chain, value->type)), type);
    uint32_t index = draw_filled_member(chain, type);
    Value *member = chain_convert(chain, value, type_member(type, index));
    Value *rest = scope_pick_type(chain->mutator, chain->scope, type);
    return build_insert(&chain->at, rest ? rest : chain_constant(chain, type), member, index);
}

/* Moves members from one aggregate to another, the empty ones too, and computes with some on the way. */
Value *step_members(Chain *chain, Value *value) {
    if (!type_is_aggregate(value->type))
        return step_arithmetic(chain, value);
    if (value->type->count == 0)
        return NULL;
    Value *whole = chain_percent(chain, 50) ? value : chain_operand(chain, value->type);
    for (uint32_t index = 0; index < value->type->count; index++) {
        if (index && chain_percent(chain, 25))
            continue;
        Value *member = build_extract(&chain->at, value, index);
        Value *changed = chain_percent(chain, 40) ? step_members(chain, member) : NULL;
        whole = build_insert(&chain->at, whole, changed ? changed : member, index);
    }
    return whole;
}

/* Constants of a case's types, mostly small or edge values. */
#include "gen/code/code.h"
#include "gen/inputs.h"

static Wide draw_bits(Gen *gen, uint32_t width) {
    Wide power = (Wide)1 << gen_below(gen, width), top = (Wide)1 << (width - 1);
    switch (gen_below(gen, 16)) {
    case 0:
    case 1: return 0;
    case 2:
    case 3: return 1;
    case 4: return ~(Wide)0;
    case 5: return power;
    case 6: return power - 1;
    case 7: return -power;
    case 8: return top - gen_below(gen, 2);
    case 9: return -(Wide)gen_skewed(gen, 1, 200);
    case 10: return choice_bits(&gen->choice) * (power | 1);
    default: return gen_skewed(gen, 2, 300);
    }
}

/* Quarters of small numbers, which every float type holds exactly. */
static Value *draw_float(Gen *gen, Type *type) {
    static const double usual[] = {0.0, -0.0, 1.0, -1.0, 0.5, 2.0};
    if (gen_percent(gen, 40))
        return constant_float(gen->module, type, GEN_OF(gen, usual));
    return constant_float(gen->module, type, ((double)gen_below(gen, 200) - 60) / 4);
}

static Value *draw_pointer(Gen *gen) {
    const Array *array = array_of(gen, gen->i32);
    if (!gen_wants(gen, FEATURE_CONSTANT_EXPRESSIONS, 80))
        return &array->global->value;
    return array_constant_address(gen, array, gen_between(gen, 1, array_mask(gen)));
}

Value *code_constant(Gen *gen, Type *type) {
    if (type->kind == TYPE_POINTER)
        return draw_pointer(gen);
    if (type_is_aggregate(type) || (type->kind == TYPE_VECTOR && gen_percent(gen, 45))) {
        Value *members[CODE_MOST_LANES];
        for (uint64_t i = 0; i < type->count; i++)
            members[i] = code_constant(gen, type_member(type, i));
        return constant_aggregate(gen->module, type, members);
    }
    if (type_is_float(type_scalar(type)))
        return draw_float(gen, type);
    return constant_bits(gen->module, type, draw_bits(gen, type_scalar(type)->bits));
}

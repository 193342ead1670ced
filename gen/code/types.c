/* The types that a case uses. */
#include "gen/code/code.h"

/* The next width that the subset has, going round from `least` to `most`. */
static Type *int_from(Gen *gen, uint32_t bits, uint32_t least, uint32_t most) {
    while (!subset_has_width(&gen->subset, bits))
        bits = bits == most ? least : bits + 1;
    return type_int(&gen->module->types, bits);
}

static Type *draw_odd_int(Gen *gen) {
    static const uint8_t widths[] = {2, 3, 4, 5, 7, 9, 12, 15, 17, 24, 31, 33, 40, 48, 63};
    return int_from(gen, GEN_OF(gen, widths), 2, 63);
}

static Type *draw_wide_int(Gen *gen) {
    static const uint8_t widths[] = {65, 72, 96, 127, 128, 128, 128};
    return int_from(gen, GEN_OF(gen, widths), 65, WIDE_BITS);
}

Type *code_element_type(Gen *gen, bool floats) {
    if (floats && gen_has(gen, FEATURE_FLOATS) && gen_percent(gen, 35))
        return gen_percent(gen, 60) ? gen->f32 : gen->f64;
    Type *const ints[] = {gen->i8, gen->i16, gen->i32, gen->i32, gen->i64};
    return GEN_OF(gen, ints);
}

static Type *draw_vector(Gen *gen) {
    static const uint8_t lanes[] = {1, 2, 2, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8, 8, 8, 16, 16, CODE_MOST_LANES};
    Type *element = code_element_type(gen, true);
    if (gen_requested(gen, FEATURE_BOOLS) && gen_percent(gen, 15))
        element = gen->i1;
    else if (gen_requested(gen, FEATURE_ODD_INTS) && gen_percent(gen, 15))
        element = draw_odd_int(gen);
    return type_vector(&gen->module->types, element, GEN_OF(gen, lanes));
}

/* Made of the types that are in the palette already, so an aggregate may hold an earlier one. */
static Type *draw_aggregate(Gen *gen) {
    Type *fields[3] = {0};
    uint32_t count = gen_between(gen, 1, COUNT_OF(fields));
    for (uint32_t i = 0; i < count; i++)
        fields[i] = CHOICE_IN(&gen->choice, gen->palette);
    if (subset_has_kind(&gen->subset, TYPE_ARRAY) &&
        (gen_percent(gen, 30) || !subset_has_kind(&gen->subset, TYPE_STRUCT)))
        return type_array(&gen->module->types, fields[0], count);
    return type_struct(&gen->module->types, fields, count);
}

Type *code_feature_type(Gen *gen, Feature feature) {
    switch (feature) {
    case FEATURE_BOOLS: return gen->i1;
    case FEATURE_ODD_INTS: return draw_odd_int(gen);
    case FEATURE_WIDE_INTS: return draw_wide_int(gen);
    case FEATURE_FLOATS: return gen_percent(gen, 55) ? gen->f32 : gen->f64;
    case FEATURE_HALF: return type_plain(&gen->module->types, TYPE_HALF);
    case FEATURE_BFLOAT: return type_plain(&gen->module->types, TYPE_BFLOAT);
    case FEATURE_VECTORS: return draw_vector(gen);
    case FEATURE_POINTERS: return gen->pointer;
    case FEATURE_AGGREGATES: return draw_aggregate(gen);
    default: return NULL;
    }
}

void code_draw_palette(Gen *gen) {
    gen->palette.count = 0;
    VECTOR_PUSH(gen->arena, gen->palette, gen->i32);
    for (uint32_t count = gen_between(gen, 1, 3); count; count--)
        VECTOR_PUSH(gen->arena, gen->palette, code_element_type(gen, false));
    for (Feature feature = FEATURE_BOOLS; feature <= FEATURE_AGGREGATES; feature++) {
        uint32_t most = feature == FEATURE_VECTORS ? 3 : feature == FEATURE_FLOATS ? 2 : 1;
        for (uint32_t count = gen_requested(gen, feature) ? gen_between(gen, 1, most) : 0; count; count--)
            VECTOR_PUSH(gen->arena, gen->palette, code_feature_type(gen, feature));
    }
}

Type *code_type(Gen *gen) { return CHOICE_IN(&gen->choice, gen->palette); }

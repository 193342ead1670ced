/* The types that chains compute with. */
#include "core/text/text.h"
#include "mutate/valid/compute/chain.h"

bool lanes_are_floats(Type *type) {
    return type_is_float(type_scalar(type)) || type_long_float_bits(type_scalar(type));
}

bool type_is_number(const Type *type) {
    const Type *scalar = type->kind == TYPE_VECTOR ? type->element : type;
    if (type != scalar && (type->scalable || type->count == 0 || type->count > MOST_LANES))
        return false;
    return scalar->kind == TYPE_POINTER ? scalar->address_space == 0
                                        : (type_is_int(scalar) && scalar->bits <= WIDE_BITS) || type_is_float(scalar);
}

Type *chain_int(Chain *chain, uint32_t bits) { return type_int(mutator_types(chain->mutator), bits); }

static Type *plain(Chain *chain, TypeKind kind) { return type_plain(mutator_types(chain->mutator), kind); }

Type *chain_pointer_type(Chain *chain) { return plain(chain, TYPE_POINTER); }

Type *chain_shaped_like(Chain *chain, Type *scalar, const Type *model) {
    return type_shaped_like(mutator_types(chain->mutator), scalar, model);
}

Type *chain_with_lanes(Chain *chain, Type *vector, uint64_t lanes) {
    Type model = {.kind = TYPE_VECTOR, .count = lanes, .scalable = vector->scalable};
    return chain_shaped_like(chain, type_scalar(vector), &model);
}

const char *chain_type_name(Chain *chain, const Type *type) {
    Buffer name = {0};
    text_write_type(type, &name);
    return buffer_take(&chain->mutator->scratch, &name).data;
}

static Type *draw_usual_int(Chain *chain) { return chain_int(chain, 8u << chain_below(chain, 4)); }

static Type *draw_usual_float(Chain *chain) {
    return plain(chain, chain_percent(chain, 55) ? TYPE_FLOAT : TYPE_DOUBLE);
}

/* Mostly as many lanes as fill a register of 32 to 1,024 bits. */
static Type *draw_vector_of(Chain *chain, Type *element) {
    static const uint32_t registers[] = {32, 64, 64, 128, 128, 128, 128, 256, 256, 256, 512, 512, 1024};
    static const uint32_t odd_counts[] = {1, 1, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24};
    uint32_t bits = type_lane_bits(element) ? type_lane_bits(element) : 64, filling = CHAIN_OF(chain, registers) / bits;
    if (bits < 8)
        filling = 2u << chain_below(chain, 6);
    bool fills = filling && filling <= MOST_LANES / 2 && (bits & (bits - 1)) == 0 && chain_percent(chain, 80);
    return chain_with_lanes(chain, element, fills ? filling : CHAIN_OF(chain, odd_counts));
}

Type *draw_integer_type(Chain *chain) {
    static const uint32_t odd_widths[] = {1, 2, 4, 7, 12, 24, 31, 33, 48, 63, 65, 96, 128, 128, 128};
    return chain_percent(chain, 75) ? draw_usual_int(chain) : chain_int(chain, CHAIN_OF(chain, odd_widths));
}

Type *draw_scalar_type(Chain *chain) {
    return chain_percent(chain, 10)   ? chain_int(chain, 1)
           : chain_percent(chain, 35) ? draw_usual_float(chain)
                                      : draw_usual_int(chain);
}

Type *draw_vector_type(Chain *chain) {
    uint32_t kind = chain_below(chain, 20);
    return draw_vector_of(chain, kind < 2   ? chain_int(chain, 1)
                                 : kind < 6 ? draw_usual_float(chain)
                                 : kind < 9 ? draw_integer_type(chain)
                                            : draw_usual_int(chain));
}

Type *draw_float_type(Chain *chain) {
    uint32_t kind = chain_below(chain, 20);
    Type *scalar = kind < 4   ? plain(chain, TYPE_HALF)
                   : kind < 6 ? plain(chain, TYPE_BFLOAT)
                   : kind < 8 ? type_named(mutator_types(chain->mutator), SPAN("fp128"))
                              : draw_usual_float(chain);
    return chain_percent(chain, type_long_float_bits(scalar) ? 10 : 45) ? draw_vector_of(chain, scalar) : scalar;
}

Type *draw_x87_type(Chain *chain) {
    return chain_percent(chain, 70) ? type_named(mutator_types(chain->mutator), SPAN("x86_fp80"))
                                    : draw_scalar_type(chain);
}

Type *draw_scalable_type(Chain *chain) {
    Type *element = chain_percent(chain, 10)   ? chain_int(chain, 1)
                    : chain_percent(chain, 30) ? draw_usual_float(chain)
                                               : draw_usual_int(chain);
    uint32_t lanes = element->bits == 1 || chain_percent(chain, 30) ? 2u << chain_below(chain, 4) : 128 / element->bits;
    return chain_shaped_like(chain, element, &(Type){.kind = TYPE_VECTOR, .count = lanes, .scalable = true});
}

Type *draw_mixed_type(Chain *chain) {
    switch (chain_below(chain, 12)) {
    case 0: return chain_pointer_type(chain);
    case 1: return draw_vector_of(chain, chain_pointer_type(chain));
    case 2: return chain_int(chain, chain_percent(chain, 60) ? 256 : choice_between(chain->choice, 129, 255));
    case 3:
    case 4: return draw_float_type(chain);
    case 5:
    case 6:
    case 7: return draw_integer_type(chain);
    default: return draw_vector_type(chain);
    }
}

Type *draw_passed_type(Chain *chain) {
    return chain_percent(chain, 60) ? draw_scalar_type(chain) : draw_mixed_type(chain);
}

Type *draw_any_width_type(Chain *chain) { return chain_int(chain, choice_skewed(chain->choice, 1, WIDE_BITS)); }

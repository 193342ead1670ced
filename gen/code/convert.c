/* Conversions from any type to any other. None needs a runtime library or depends on byte order: floats are converted
 * only to and from integers of at most 32 bits, a half or bfloat is made only by a select, and bitcasts keep the number
 * of lanes. */
#include "gen/code/code.h"

Value *code_mix(Gen *gen, Value *sum, Value *word) {
    static const int32_t odd[] = {3, 5, 9, 31, 33, 37, 131, 65599, 16777619};
    Value *scaled = build_binary_int(&gen->at, OP_MUL, sum, GEN_OF(gen, odd));
    return build_binary(&gen->at, gen_percent(gen, 50) ? OP_ADD : OP_XOR, scaled, word);
}

static Type *ints_like(Gen *gen, Type *type, uint32_t bits) {
    return type_shaped_like(&gen->module->types, type_int(&gen->module->types, bits), type);
}

/* The bits of a float, or of each lane of a vector, as integers. A float or double NaN is replaced first, since its
 * bits differ between targets. */
static Value *float_bits(Gen *gen, Value *value) {
    Type *scalar = type_scalar(value->type);
    if (type_is_computable_float(scalar)) {
        Value *is_nan = build_compare(&gen->at, FCMP_UNO, value, value);
        value = build_select(&gen->at, is_nan, constant_float(gen->module, value->type, 0.25), value);
    }
    return build_unary(&gen->at, OP_BITCAST, value, ints_like(gen, value->type, scalar->bits));
}

static Value *digest_int(Gen *gen, Value *value) {
    Value *word = build_resize(&gen->at, value, gen->i32, gen_percent(gen, 40));
    for (uint32_t shift = 32; shift < value->type->bits; shift += 32) {
        Value *high = build_resize(&gen->at, build_binary_int(&gen->at, OP_LSHR, value, shift), gen->i32, false);
        word = build_binary(&gen->at, OP_ADD, word, high);
    }
    return word;
}

static Value *digest_members(Gen *gen, Value *value) {
    Value *word = code_digest(gen, build_extract(&gen->at, value, 0));
    for (uint32_t i = 1; i < value->type->count; i++)
        word = code_mix(gen, word, code_digest(gen, build_extract(&gen->at, value, i)));
    return word;
}

static Value *digest_vector(Gen *gen, Value *value) {
    if (type_is_float(value->type->element))
        value = float_bits(gen, value);
    if (!gen_has(gen, FEATURE_INTRINSICS) || (value->type->count <= 4 && gen_percent(gen, 50)))
        return digest_members(gen, value);
    if (value->type->element->bits < 8)
        value = build_resize(&gen->at, value, ints_like(gen, value->type, gen->i8->bits), false);
    return digest_int(gen, build_intrinsic(&gen->at, INTRINSIC_REDUCE_ADD, value->type->element, &value, 1));
}

Value *code_digest(Gen *gen, Value *value) {
    switch (value->type->kind) {
    case TYPE_INT: return digest_int(gen, value);
    case TYPE_POINTER: return build_load(&gen->at, gen->i32, value, 4);
    case TYPE_VECTOR: return digest_vector(gen, value);
    case TYPE_ARRAY:
    case TYPE_STRUCT: return digest_members(gen, value);
    default: return digest_int(gen, float_bits(gen, value));
    }
}

/* Between integers and floats, or vectors of them with equally many lanes. */
static Value *convert_lanewise(Gen *gen, Value *value, Type *type) {
    const Type *from = type_scalar(value->type), *to = type_scalar(type);
    bool is_signed = gen_percent(gen, 50);
    if (type_is_float(from) && type_is_float(to))
        return build_unary(&gen->at, from->bits < to->bits ? OP_FPEXT : OP_FPTRUNC, value, type);
    if (type_is_float(from) && gen_has(gen, FEATURE_INTRINSICS) && gen_percent(gen, 60)) {
        Type *narrow = ints_like(gen, type, to->bits < 32 ? to->bits : 32);
        value = build_intrinsic(&gen->at, is_signed ? INTRINSIC_FPTOSI_SAT : INTRINSIC_FPTOUI_SAT, narrow, &value, 1);
    } else if (type_is_float(from)) {
        value = float_bits(gen, value);
    }
    if (type_is_int(to))
        return build_resize(&gen->at, value, type, is_signed);
    if (from->bits > 32 || (from->bits > 16 && gen_percent(gen, 60)))
        value = build_resize(&gen->at, value, ints_like(gen, type, gen->i16->bits), false);
    return build_unary(&gen->at, is_signed ? OP_SITOFP : OP_UITOFP, value, type);
}

static bool is_number(Type *type) {
    return type_is_int(type_scalar(type)) || type_is_computable_float(type_scalar(type));
}

static uint64_t lanes_of(const Type *type) { return type->kind == TYPE_VECTOR ? type->count : 0; }

/* A shuffle to another number of lanes; from one lane, a splat. */
static Value *spread(Gen *gen, Value *vector, uint64_t lanes, uint32_t source_lanes) {
    Value *mask[CODE_MOST_LANES];
    uint32_t first = gen_below(gen, source_lanes);
    for (uint32_t i = 0; i < lanes; i++)
        mask[i] = gen_int(gen, gen->i32, (first + i) % source_lanes);
    TypeTable *types = &gen->module->types;
    Value *operands[] = {vector, constant_zero(gen->module, vector->type),
                         constant_aggregate(gen->module, type_vector(types, gen->i32, lanes), mask)};
    return &build(&gen->at, OP_SHUFFLEVECTOR, type_vector(types, vector->type->element, lanes), operands, 3)->value;
}

static Value *convert_to_whole(Gen *gen, Value *value, Type *type) {
    if (type->kind == TYPE_VECTOR && value->type->kind == TYPE_VECTOR)
        return code_convert(gen, spread(gen, value, type->count, (uint32_t)value->type->count), type);
    bool splat = type->kind == TYPE_VECTOR && gen_percent(gen, 50);
    uint32_t index = splat ? 0 : gen_below(gen, (uint32_t)type->count);
    Value *member = code_convert(gen, value, type_member(type, index));
    Value *whole = build_insert(&gen->at, code_constant(gen, type), member, index);
    return splat ? spread(gen, whole, type->count, 1) : whole;
}

static Value *convert_by_choosing(Gen *gen, Value *word, Type *type) {
    Value *condition = build_compare_int(&gen->at, ICMP_EQ, build_binary_int(&gen->at, OP_AND, word, 1), 0);
    Value *first = code_constant(gen, type);
    return build_select(&gen->at, condition, first, code_constant(gen, type));
}

Value *code_convert(Gen *gen, Value *value, Type *type) {
    Type *from = value->type;
    if (from == type)
        return value;
    if (is_number(from) && is_number(type) && lanes_of(from) == lanes_of(type))
        return convert_lanewise(gen, value, type);
    if (type->kind == TYPE_VECTOR || type_is_aggregate(type))
        return convert_to_whole(gen, value, type);
    if (from->kind == TYPE_VECTOR || type_is_aggregate(from))
        return code_convert(gen, build_extract(&gen->at, value, gen_below(gen, (uint32_t)from->count)), type);
    Value *word = type_is_int(from) ? build_resize(&gen->at, value, gen->i32, false) : code_digest(gen, value);
    if (type->kind == TYPE_POINTER)
        return code_pointer(gen, word);
    return is_number(type) ? code_convert(gen, word, type) : convert_by_choosing(gen, word, type);
}

#include "core/ir/type.h"

enum { SHAPE_WORDS = 4, SMALL_KEY_WORDS = 16 };

static Span shape_key(const Type *shape, uint64_t *words, size_t field_count) {
    words[0] = (uint64_t)shape->kind << 4 | (uint64_t)shape->is_signed << 3 | (uint64_t)shape->packed << 2 |
               (uint64_t)shape->scalable << 1 | (uint64_t)shape->variadic;
    words[1] = (uint64_t)shape->bits << 32 | shape->address_space;
    words[2] = shape->count;
    words[3] = (uintptr_t)shape->element;
    for (size_t i = 0; i < field_count; i++)
        words[SHAPE_WORDS + i] = (uintptr_t)shape->fields[i];
    return (Span){(const char *)words, (SHAPE_WORDS + field_count) * sizeof *words};
}

Type *type_intern(TypeTable *table, Type shape) {
    size_t field_count = shape.kind == TYPE_STRUCT || shape.kind == TYPE_FUNCTION ? shape.count : 0;
    size_t word_count = SHAPE_WORDS + field_count;
    uint64_t small[SMALL_KEY_WORDS];
    uint64_t *words = word_count <= SMALL_KEY_WORDS ? small : ARENA_ARRAY(table->arena, uint64_t, word_count);
    Span key = shape_key(&shape, words, field_count);
    Type *type = map_get(&table->interned, key);
    if (type)
        return type;
    type = ARENA_NEW(table->arena, Type);
    *type = shape;
    size_t fields_size = field_count * sizeof *shape.fields;
    type->fields = field_count ? arena_grow(table->arena, shape.fields, fields_size, fields_size) : NULL;
    *map_slot(table->arena, &table->interned, arena_copy(table->arena, key)) = type;
    return type;
}

Type *type_plain(TypeTable *table, TypeKind kind) {
    static const uint32_t bits[TYPE_OTHER] = {
        [TYPE_HALF] = 16, [TYPE_BFLOAT] = 16, [TYPE_FLOAT] = 32, [TYPE_DOUBLE] = 64};
    if (!table->plain[kind])
        table->plain[kind] = type_intern(table, (Type){.kind = kind, .bits = bits[kind]});
    return table->plain[kind];
}

Type *type_int(TypeTable *table, uint32_t bits) {
    if (bits >= COUNT_OF(table->narrow_ints))
        return type_intern(table, (Type){.kind = TYPE_INT, .bits = bits});
    if (!table->narrow_ints[bits])
        table->narrow_ints[bits] = type_intern(table, (Type){.kind = TYPE_INT, .bits = bits});
    return table->narrow_ints[bits];
}

Type *type_vector(TypeTable *table, Type *element, uint64_t lanes) {
    return type_intern(table, (Type){.kind = TYPE_VECTOR, .element = element, .count = lanes});
}

Type *type_array(TypeTable *table, Type *element, uint64_t count) {
    return type_intern(table, (Type){.kind = TYPE_ARRAY, .element = element, .count = count});
}

Type *type_struct(TypeTable *table, Type *const *fields, uint32_t count) {
    return type_intern(table, (Type){.kind = TYPE_STRUCT, .fields = (Type **)fields, .count = count});
}

Type *type_function(TypeTable *table, Type *result, Type *const *parameters, uint32_t count) {
    return type_intern(table,
                       (Type){.kind = TYPE_FUNCTION, .element = result, .fields = (Type **)parameters, .count = count});
}

Type *type_named(TypeTable *table, Span name) {
    Type *type = map_get(&table->named, name);
    if (type)
        return type;
    type = ARENA_NEW(table->arena, Type);
    *type = (Type){.kind = TYPE_OTHER, .name = arena_copy(table->arena, name)};
    *map_slot(table->arena, &table->named, type->name) = type;
    return type;
}

Type *type_shaped_like(TypeTable *table, Type *scalar, const Type *model) {
    if (model->kind != TYPE_VECTOR)
        return scalar;
    return type_intern(
        table, (Type){.kind = TYPE_VECTOR, .element = scalar, .count = model->count, .scalable = model->scalable});
}

Type *type_member(const Type *type, uint64_t index) {
    if (type->kind == TYPE_STRUCT)
        return index < type->count ? type->fields[index] : NULL;
    return type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR ? type->element : NULL;
}

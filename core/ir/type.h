/* Types. They are interned in a TypeTable, so two of one table are the same type exactly when their addresses match. */
#pragma once

#include "core/base/map.h"

typedef enum {
    TYPE_VOID,
    TYPE_INT,
    TYPE_HALF,
    TYPE_BFLOAT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_POINTER,
    TYPE_VECTOR,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_FUNCTION,
    TYPE_TOKEN,
    TYPE_LABEL,
    TYPE_METADATA,
    TYPE_OTHER, /* known by its name alone: fp128, x86_mmx, target("..."), a named type with no body */
} TypeKind;

typedef struct Type Type;
struct Type {
    TypeKind kind;
    uint32_t bits;          /* of an integer or a float */
    uint32_t address_space; /* of a pointer */
    bool packed, scalable, variadic;
    bool is_signed; /* only in a module on its way to C: core/emit/signs.h */
    uint64_t count; /* lanes, elements, fields or parameters */
    Type *element;  /* of a vector or an array; a function's result; a typed pointer's pointee, NULL in `ptr` */
    Type **fields;  /* of a struct; a function's parameters */
    Span name;      /* as it is written, with its `%`: a named struct, or a TYPE_OTHER */
};

typedef struct {
    Arena *arena;
    Map interned, named;
    Type *plain[TYPE_OTHER], *narrow_ints[129];
} TypeTable;

/* A kind with no parameters: void, a float, `ptr`, token, label or metadata. */
Type *type_plain(TypeTable *table, TypeKind kind);
Type *type_int(TypeTable *table, uint32_t bits);
Type *type_vector(TypeTable *table, Type *element, uint64_t lanes);
Type *type_array(TypeTable *table, Type *element, uint64_t count);
Type *type_struct(TypeTable *table, Type *const *fields, uint32_t count);
Type *type_function(TypeTable *table, Type *result, Type *const *parameters, uint32_t count);

/* Any unnamed type, described by `shape`, whose fields are copied. */
Type *type_intern(TypeTable *table, Type shape);

/* The one type of this name. It starts as TYPE_OTHER; whoever meets its definition fills in the body. */
Type *type_named(TypeTable *table, Span name);

static inline bool type_is_int(const Type *type) { return type->kind == TYPE_INT; }
static inline bool type_is_bool(const Type *type) { return type->kind == TYPE_INT && type->bits == 1; }
static inline bool type_is_float(const Type *type) { return type->kind >= TYPE_HALF && type->kind <= TYPE_DOUBLE; }
static inline bool type_is_aggregate(const Type *type) { return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT; }

/* 128 for fp128 and 80 for x86_fp80, which the IR carries but cannot compute with; otherwise 0. */
static inline uint32_t type_long_float_bits(const Type *type) {
    return type->kind != TYPE_OTHER ? 0 : span_is(type->name, "fp128") ? 128 : span_is(type->name, "x86_fp80") ? 80 : 0;
}

/* A vector's element, or the type itself. */
static inline Type *type_scalar(Type *type) { return type->kind == TYPE_VECTOR ? type->element : type; }

/* The width of an integer or a float, fp128 and x86_fp80 included, or of each such lane; otherwise 0. */
static inline uint32_t type_lane_bits(Type *type) {
    const Type *scalar = type_scalar(type);
    return scalar->kind == TYPE_OTHER ? type_long_float_bits(scalar) : scalar->bits;
}

/* `scalar`, in a vector of as many lanes as `model` if that is a vector. */
Type *type_shaped_like(TypeTable *table, Type *scalar, const Type *model);

/* The type of one lane, element or field; NULL if there is no such member. Arrays and vectors ignore `index`. */
Type *type_member(const Type *type, uint64_t index);

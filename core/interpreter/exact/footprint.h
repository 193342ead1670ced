/* Where values lie in memory under one data layout. The leaves of a type are its scalars, flattened in order. */
#pragma once

#include "core/ir/ir.h"

enum {
    FOOTPRINT_MOST_LEAVES = 1024, /* in a value; memory may hold more */
    FOOTPRINT_MOST_DEPTH = 32,
};

typedef struct {
    uint8_t kind;    /* a TypeKind; TYPE_OTHER is a float that is only moved */
    uint8_t bits;    /* of a pointer too */
    uint32_t offset; /* in bytes */
} Leaf;

typedef struct Footprint Footprint;

typedef struct {
    const Footprint *type;
    uint64_t offset;
    uint32_t first_leaf;
} MemberPlace;

struct Footprint {
    uint64_t size;   /* from one to the next in an array */
    uint64_t stored; /* what a store covers */
    uint64_t alignment;
    uint64_t count, stride;    /* of fields, elements or lanes; the distance between the latter two */
    const Footprint *element;  /* of an array or a vector */
    const MemberPlace *fields; /* of a struct */
    const Leaf *leaves;        /* NULL if there are too many */
    uint32_t leaf_count;       /* capped just above FOOTPRINT_MOST_LEAVES */
    bool is_vector;
    bool packs_bits; /* it is or holds a vector whose lanes are not whole bytes */
};

typedef struct {
    char letter;     /* i, f, v, p or a */
    uint32_t number; /* a width, or a pointer's address space */
    uint32_t alignment, pointer_bits, index_bits;
} LayoutRule;

typedef struct {
    Arena *arena;
    VECTOR(LayoutRule) rules; /* a later one overrides an earlier */
    bool big_endian;
    uint32_t vscale;
    Map footprints;
    const Footprint *ints[WIDE_BITS + 1];
} DataLayout;

DataLayout data_layout_parse(Arena *arena, Span text, uint32_t vscale);

/* NULL for a type that is not modelled. Void and tokens have no leaves. Amortised O(1). */
const Footprint *footprint_of(DataLayout *layout, const Type *type);

/* One field, element or lane, which must exist. */
MemberPlace footprint_member(const Footprint *whole, uint64_t index);

static inline uint32_t leaf_bytes(Leaf leaf) { return (leaf.bits + 7u) / 8; }
static inline bool leaf_is_float(Leaf leaf) { return leaf.kind >= TYPE_HALF && leaf.kind <= TYPE_DOUBLE; }
static inline uint64_t round_up(uint64_t size, uint64_t alignment) { return (size + alignment - 1) & -alignment; }

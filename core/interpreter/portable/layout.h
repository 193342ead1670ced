/* Where values lie in memory, on two targets at once.
 *
 * The wide target has 8-byte pointers and aligns everything naturally. The narrow one is any Machine.
 *
 * The leaves of a type are its scalars: its lanes, elements and fields, flattened in order. */
#pragma once

#include "core/interpreter/portable/machine.h"

enum {
    LAYOUT_MOST_BYTES = 1 << 30,
    LAYOUT_MOST_LEAVES = 4096, /* in a value; memory may hold more */
    LAYOUT_MOST_DEPTH = 32,    /* of a type, and of a constant expression */
};

/* A size, offset or alignment in bytes, on each of the two targets. */
typedef struct {
    int32_t wide, narrow;
} Extent;

typedef struct TypeLayout TypeLayout;

typedef struct {
    const TypeLayout *layout;
    Extent offset;
    uint32_t first_leaf;
} Member;

struct TypeLayout {
    const Type *type;
    Extent size;   /* from one to the next in an array */
    Extent stored; /* what a store of one covers */
    Extent alignment;
    Extent stride;             /* between the elements of an array or a vector */
    const TypeLayout *element; /* of those two */
    Member *fields;            /* of a struct */
    Member *leaves;            /* filled in by layout_leaves */
    uint32_t leaf_count;       /* the scalars in it; capped just above LAYOUT_MOST_LEAVES */
    uint32_t depth;
    int32_t preferred_narrow; /* the alignment of an object that states none */
    uint64_t narrow_hash;     /* of the sizes and offsets within it */
    bool relied_on[2];        /* see layout_rely_on */
    bool portable;            /* the two targets agree on all of it */
    bool storable;            /* it holds no vector whose lanes are not whole bytes */
};

typedef struct {
    const Type *type;
    bool on_alignment;
} Reliance;

/* A zeroed table with an arena is ready to use. */
typedef struct {
    Arena *arena;
    const Machine *narrow; /* NULL for the narrowest */
    VECTOR(Reliance) reliances;
    Map compound;
    const TypeLayout *ints[WIDE_BITS + 1], *others[TYPE_POINTER + 1];
} Layouts;

/* NULL for a type that is not modelled: void, scalable, too wide, too deep or too large. Amortised O(1). */
const TypeLayout *layout_of(Layouts *layouts, const Type *type);

/* Notes that a program depends on a type's sizes and offsets, and perhaps on its alignment. */
void layout_rely_on(Layouts *layouts, const TypeLayout *layout, bool on_alignment);

/* A hash of all that was noted, as it is on `machine`. The program cannot tell two machines with one hash apart. */
uint64_t layout_hash_reliances(const Layouts *layouts, const Machine *machine);

static inline bool type_is_leaf(const Type *type) {
    return type->kind >= TYPE_INT && type->kind <= TYPE_POINTER && type->bits <= WIDE_BITS && !type->address_space;
}

/* How many scalars make a value of this type; more than LAYOUT_MOST_LEAVES if such values are not modelled. */
static inline uint32_t layout_leaf_count(Layouts *layouts, const Type *type) {
    if (type_is_leaf(type))
        return 1;
    const TypeLayout *layout = layout_of(layouts, type);
    return layout ? layout->leaf_count : LAYOUT_MOST_LEAVES + 1;
}

/* Its scalars in order. There must be at most LAYOUT_MOST_LEAVES. */
const Member *layout_leaves(Layouts *layouts, const TypeLayout *layout);

/* One field, element or lane, which must exist. */
Member layout_member(const TypeLayout *layout, uint64_t index);

/* The first leaf of the member that the indices of an extractvalue or insertvalue name. */
uint32_t layout_indexed_leaf(Layouts *layouts, const Instruction *instruction);

/* What one index of a getelementptr adds: `size` times `index`, or just `size` for a field, when `index` is NULL. */
typedef struct {
    const Value *index;
    Extent size;
} Stride;

/* The stride of one index. Call it for each operand from 1 in turn: `*indexed` starts as the layout of the access type
 * and follows the indices. */
Stride layout_stride(const TypeLayout **indexed, const Instruction *getelementptr, uint32_t operand);

/* Whether `length` bytes at `offset` into an array of these are the same piece of it on both targets. The wide offset
 * must be within that array. O(depth * log fields). */
bool layout_agrees(const TypeLayout *layout, Extent offset, Extent length);

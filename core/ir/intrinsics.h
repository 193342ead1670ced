/* The table of intrinsics, and their names and types. core/ir/intrinsics.def holds the rows, explains the letters of
 * a signature, and says how to add one. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ops.h"
#include "core/ir/type.h"

typedef enum {
    INTRINSIC_NONE, /* an ordinary function */
#define INTRINSIC(id, ...) INTRINSIC_##id,
#include "core/ir/intrinsics.def"
    INTRINSIC_UNKNOWN, /* an llvm.* function that has no row */
} Intrinsic;

#define FOR_INTRINSICS(id) for (Intrinsic id = INTRINSIC_NONE + 1; (id) < INTRINSIC_UNKNOWN; (id)++)

enum { INTRINSIC_MOST_PARAMETERS = 6 };

typedef enum { CALL_UNMODELLED, CALL_INTEGER, CALL_FLOAT, CALL_REDUCTION, CALL_EFFECT } IntrinsicKind;

typedef enum {
    SUPPORT_EXOTIC, /* only some back ends or pipelines compile it */
    SUPPORT_RARE,   /* it is defined for every target, but needs a mature back end and perhaps a runtime library */
    SUPPORT_COMMON, /* every back end compiles it */
} IntrinsicSupport;

/* The sets from which the steps of mutate/valid/compute/intrinsics.c draw. */
typedef enum {
    POOL_BASIC = 1 << 0, /* used by default, so only for intrinsics of common support */
    POOL_RARE = 1 << 1,
    POOL_MEMORY = 1 << 2,
    POOL_HINT = 1 << 3,
    POOL_BASIC_AND_RARE = POOL_BASIC | POOL_RARE,
} IntrinsicPool;

/* The sets from which gen/code/intrinsics.c draws. A member must be modelled, and must be defined and free of poison
 * for every operand of every width. Those without a note take any parameters of type T, and a poison flag. */
typedef enum {
    GROUP_MIN_MAX = 1 << 0,
    GROUP_ARITHMETIC = 1 << 1, /* always drawn together with GROUP_MIN_MAX */
    GROUP_UNARY = 1 << 2,
    GROUP_BIT_COUNT = 1 << 3,       /* gives a small number, to which another value is added */
    GROUP_THREE_WAY = 1 << 4,       /* N(TT) */
    GROUP_FUNNEL = 1 << 5,          /* T(TTT), where the last is a shift amount */
    GROUP_OVERFLOW = 1 << 6,        /* TM(TT) */
    GROUP_NARROW_OVERFLOW = 1 << 7, /* the same, up to 32 bits */
    GROUP_REDUCTION = 1 << 8,       /* E(T) */
    GROUP_FLOAT_UNARY = 1 << 9,
    GROUP_FLOAT_BINARY = 1 << 10,
} IntrinsicGroup;

/* How llvm.experimental.constrained.NAME, if it exists, differs from llvm.NAME. */
typedef enum {
    STRICT_NONE = 0,
    STRICT_EXACT = 1 << 0,   /* it takes an exception behaviour */
    STRICT_ROUNDS = 1 << 1,  /* it takes a rounding mode and an exception behaviour */
    STRICT_SCALARS = 1 << 2, /* it takes no vectors */
    STRICT_EXACT_SCALARS = STRICT_EXACT | STRICT_SCALARS,
    STRICT_ROUNDS_SCALARS = STRICT_ROUNDS | STRICT_SCALARS,
} StrictForm;

/* The operation that a reduction repeats: an Op, or OP_CALL and an intrinsic. */
typedef struct {
    Op op;
    Intrinsic intrinsic;
} RepeatedOp;

typedef struct {
    Span name;
    const char *suffixes, *signature;
    IntrinsicKind kind;
    uint32_t types; /* see intrinsic_suits */
    IntrinsicSupport support;

    uint32_t since; /* the first major version of LLVM that has it, where 3 means 3.6; stated for modelled rows only */

    IntrinsicPool pools;
    uint32_t weight; /* within a pool: 12 for an intrinsic by itself, shared out among close relatives */

    IntrinsicGroup group;
    StrictForm strict;
    RepeatedOp repeats;

    /* Where LLVM's verifier requires a call to stand. */
    bool stays_in_entry, precedes_return;

    /* For writing a module in an older dialect. */
    bool droppable;     /* a hint whose form has changed with nearly every version; a program means the same without */
    bool had_alignment; /* in LLVM 3.6 it took an alignment before its last parameter */
    bool had_no_suffix; /* with typed pointers it was not overloaded */
} IntrinsicInfo;

/* The entries of INTRINSIC_NONE and INTRINSIC_UNKNOWN are all zeros. */
extern const IntrinsicInfo intrinsic_table[INTRINSIC_UNKNOWN + 1];

/* Which intrinsic a function of this name is. O(table) if the name starts with "llvm.". */
Intrinsic intrinsic_named(Span name);

/* The same for what follows "llvm.". Never INTRINSIC_NONE. */
Intrinsic intrinsic_after_prefix(Span name);

/* Whether it is an intrinsic whose meaning we do not know. It may then have rules of its own about its place and its
 * operands. */
static inline bool intrinsic_is_unmodelled(Intrinsic intrinsic) {
    return intrinsic != INTRINSIC_NONE && intrinsic_table[intrinsic].kind == CALL_UNMODELLED;
}

/* Whether it is known to do nothing but compute its result from its arguments. */
static inline bool intrinsic_is_pure(Intrinsic intrinsic) {
    return intrinsic_table[intrinsic].kind != CALL_UNMODELLED && intrinsic_table[intrinsic].kind != CALL_EFFECT;
}

/* Whether LLVM 13, and so every dialect but the newest, lacks it. */
static inline bool intrinsic_is_recent(Intrinsic intrinsic) { return intrinsic_table[intrinsic].since > 13; }

/* The constrained form of a floating-point instruction, as a row's `strict` is that of an intrinsic. */
StrictForm op_strict_form(Op op);

/* Whether the row's `types` include this type T; and whether they include any scalable vectors. */
bool intrinsic_suits(Intrinsic intrinsic, Type *type);
bool intrinsic_is_scalable(Intrinsic intrinsic);

/* The letters of a signature's results, and those of its parameters in the form that is written. */
Span signature_results(const char *signature);
Span signature_parameters(const char *signature);

/* The type that a letter stands for, where T is `type` and an integer of any width has `any_bits`. */
Type *signature_letter_type(TypeTable *types, char letter, Type *type, uint32_t any_bits);

/* Whether a modelled intrinsic can have this function type. */
bool intrinsic_has_type(TypeTable *types, Intrinsic intrinsic, const Type *function);

/* Appends the whole name that the intrinsic has with this function type: "llvm.smin.v4i32". */
void intrinsic_write_name(Buffer *name, Intrinsic intrinsic, const Type *function);

/* Whether intrinsic_write_suffix can spell the type: an integer, a float, fp128, x86_fp80 or a plain pointer, or a
 * vector of those. */
bool intrinsic_has_suffix(Type *type);

/* Appends ".v4i32" or the like. */
void intrinsic_write_suffix(Buffer *name, Type *type);

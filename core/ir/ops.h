/* Opcodes, their flags, and compare predicates. */
#pragma once

#include "core/base/span.h"

enum {
    FLAG_INBOUNDS = 1 << 0,
    FLAG_NUSW = 1 << 1,
    FLAG_NUW = 1 << 2,
    FLAG_NSW = 1 << 3,
    FLAG_EXACT = 1 << 4,
    FLAG_DISJOINT = 1 << 5,
    FLAG_NNEG = 1 << 6,
    FLAG_SAMESIGN = 1 << 7,
    FLAG_REASSOC = 1 << 8,
    FLAG_NNAN = 1 << 9,
    FLAG_NINF = 1 << 10,
    FLAG_NSZ = 1 << 11,
    FLAG_ARCP = 1 << 12,
    FLAG_CONTRACT = 1 << 13,
    FLAG_AFN = 1 << 14,
    FLAG_VOLATILE = 1 << 15,
    FLAG_TAIL = 1 << 16,
    FLAG_MUSTTAIL = 1 << 17,
    FLAG_BITS = 18,
    FLAGS_WRAP = FLAG_NUW | FLAG_NSW,
    FLAGS_FAST_MATH = FLAG_REASSOC | FLAG_NNAN | FLAG_NINF | FLAG_NSZ | FLAG_ARCP | FLAG_CONTRACT | FLAG_AFN,
};

/* The keyword of the flag 1 << bit. */
extern const Span flag_keywords[FLAG_BITS];

typedef enum {
    CLASS_TERMINATOR,
    CLASS_INT_BINARY,
    CLASS_FLOAT_BINARY,
    CLASS_CAST,
    CLASS_COMPARE,
    CLASS_MEMORY,
    CLASS_PAD,
    CLASS_OTHER,
} OpClass;

typedef enum {
#define OP(id, keyword, class, flags) OP_##id,
#include "core/ir/ops.def"
#undef OP
    OP_COUNT
} Op;

typedef struct {
    Span keyword;
    OpClass class;
    uint32_t flags;
} OpInfo;

extern const OpInfo op_table[OP_COUNT];

/* An fcmp's predicate is a set of the four outcomes: 1 equal, 2 greater, 4 less, 8 unordered. */
typedef enum {
    FCMP_FALSE,
    FCMP_OEQ,
    FCMP_OGT,
    FCMP_OGE,
    FCMP_OLT,
    FCMP_OLE,
    FCMP_ONE,
    FCMP_ORD,
    FCMP_UNO,
    FCMP_UEQ,
    FCMP_UGT,
    FCMP_UGE,
    FCMP_ULT,
    FCMP_ULE,
    FCMP_UNE,
    FCMP_TRUE,
    ICMP_EQ,
    ICMP_NE,
    ICMP_UGT,
    ICMP_UGE,
    ICMP_ULT,
    ICMP_ULE,
    ICMP_SGT,
    ICMP_SGE,
    ICMP_SLT,
    ICMP_SLE,
    PREDICATE_COUNT
} Predicate;

extern const Span predicate_keywords[PREDICATE_COUNT];

/* The outcomes that satisfy a predicate, and whether it orders integers with their signs. */
enum { OUTCOME_EQUAL = 1, OUTCOME_GREATER = 2, OUTCOME_LESS = 4, OUTCOME_UNORDERED = 8 };
uint32_t predicate_outcomes(Predicate predicate);
static inline bool predicate_is_signed(Predicate predicate) { return predicate >= ICMP_SGT; }

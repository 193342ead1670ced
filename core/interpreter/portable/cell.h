/* A Cell is one scalar of the interpreted program. This also declares the operations on integers and floats. */
#pragma once

#include "core/interpreter/operation.h"
#include "core/interpreter/portable/supported.h"

/* A scalar's doubts are the ways in which its value is not one known number. A result inherits the doubts of its
 * operands. */
enum {
    DOUBT_FROZEN = 1,     /* any value, but the same at each use */
    DOUBT_UNPORTABLE = 2, /* it differs between targets or between runs */
    DOUBT_UNDEF = 4,
    DOUBT_POISON = 8,   /* it is or may be poison */
    DOUBTS = 15,        /* all of the above */
    DOUBT_ADDRESS = 16, /* with DOUBT_UNPORTABLE: an integer that still holds the pointer it was made from */
};

typedef struct {
    union {
        struct {
            uint64_t low, high; /* an integer or a float's bits, zero-extended */
        };
        struct {
            Extent offset; /* a pointer; all zeros is null */
            uint32_t object, generation;
        };
    };
    uint32_t doubts;
} Cell;

static inline Cell cell_of(Wide bits) { return (Cell){.low = (uint64_t)bits, .high = (uint64_t)(bits >> 64)}; }
static inline Cell cell_in_doubt(uint32_t doubts) { return (Cell){.doubts = doubts & DOUBTS}; }

/* The cell's value as a `bits`-wide number. The width is needed because a narrow write leaves `high` stale. */
static inline Wide cell_bits(const Cell *cell, uint32_t bits) {
    return bits > 64 ? (Wide)cell->high << 64 | cell->low : cell->low;
}

typedef struct {
    Cell cell;         /* the result, were there no flags */
    uint32_t broken;   /* the flags that would or might make it poison */
    const char *fault; /* why the run must stop: undefined behaviour, or, if `cell` is unportable, a limit of ours */
} Evaluation;

/* For an operation that the function at hand has no case for. The run ends as unsupported. */
static inline Evaluation evaluation_unsupported(void) {
    return (Evaluation){cell_in_doubt(DOUBT_UNPORTABLE), .fault = MODEL_UNKNOWN_OPERATION};
}

/* An operation takes as many of the three operands as it needs; the others must be free of doubts. */
Evaluation evaluate_integer(Operation operation, const Cell *a, const Cell *b, const Cell *c);
Evaluation evaluate_float(Operation operation, const Cell *a, const Cell *b, const Cell *c);

/* Which of the flags nnan and ninf this float violates, or might. */
uint32_t float_breaks(const Cell *cell, TypeKind kind);

static inline bool float_is_nan(const Cell *cell, TypeKind kind) { return float_breaks(cell, kind) == FLAG_NNAN; }

/* A bitcast that changes the number of lanes. A lane is known only if both byte orders give it the same value. */
void cells_regroup(const Cell *from, Type *from_type, Cell *to, Type *to_type);

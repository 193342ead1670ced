/* One scalar of a running program, and one byte of its memory.
 *
 * Where a program has a choice (undef, freeze, a NaN's payload, fast-math, the address of a stack slot), a source run
 * keeps every possibility: `bits` is one of them, and `unknown` marks the bits in which another may differ. That may
 * allow more than the program can really do, so it convicts nobody. A target run picks one possibility, and its only
 * doubts are DOUBT_POISON and DOUBT_UNDEF. */
#pragma once

#include "core/interpreter/exact/footprint.h"
#include "core/interpreter/operation.h"

enum {
    DOUBT_POISON = 1 << 0,
    DOUBT_UNDEF = 1 << 1, /* each unknown bit surely is undef */
    DOUBT_MAY_BE_POISON = 1 << 2,
    DOUBT_MAY_BE_UNDEF = 1 << 3,
    DOUBT_CHOSEN = 1 << 4,  /* set whenever bits are unknown and not undef */
    DOUBT_NAN = 1 << 5,     /* it is some NaN */
    DOUBT_ADDRESS = 1 << 6, /* it is an address, which the compiler chooses, at a known offset in its object */
    DOUBT_ROUNDED = 1 << 7, /* it is a float that may have been rounded in another way */
    DOUBT_FROZEN = 1 << 8,  /* it is the very result of the freeze that its provenance numbers */
    DOUBTS_POISON = DOUBT_POISON | DOUBT_MAY_BE_POISON,
    DOUBTS_UNDEF = DOUBT_UNDEF | DOUBT_MAY_BE_UNDEF,
};

/* A provenance is 0 for none, an object's index, or with PROVENANCE_DERIVED a derivation's. */
#define PROVENANCE_DERIVED ((uint32_t)1 << 30)
#define PROVENANCE_GUESSED ((uint32_t)1 << 31) /* from an address alone, so what it is based on is not known */
#define PROVENANCE_INDEX (PROVENANCE_DERIVED - 1)

typedef struct {
    Wide bits, unknown; /* a pointer's bits are its address */
    uint32_t doubts;
    uint32_t provenance; /* of a pointer, or of an integer that was one; of poison, the index of its Origin */
} Cell;

enum {
    BYTE_UNDRAWN = 1 << 0, /* part of the input, and nothing has looked at it yet */
    BYTE_WRITTEN = 1 << 1,
    BYTE_INVARIANT = 1 << 2, /* a load has promised that it never changes */
};

typedef struct {
    uint8_t bits, unknown, doubts, marks;
    uint32_t provenance;
} Byte;

static inline Cell cell_known(Wide bits) { return (Cell){.bits = bits}; }
static inline Cell cell_poison(uint32_t origin) { return (Cell){.doubts = DOUBT_POISON, .provenance = origin}; }
static inline Cell cell_undef(uint32_t bits) { return (Cell){.unknown = wide_mask(bits), .doubts = DOUBT_UNDEF}; }

/* What a result inherits from operands with these doubts. */
static inline uint32_t doubts_inherited(uint32_t doubts) {
    return (doubts & DOUBTS_POISON ? DOUBT_MAY_BE_POISON : 0) | (doubts & DOUBTS_UNDEF ? DOUBT_MAY_BE_UNDEF : 0);
}

/* A result of which some bits are unknown, from operands with these doubts. */
static inline Cell cell_partly_known(Wide bits, Wide unknown, uint32_t doubts) {
    doubts = doubts_inherited(doubts);
    return (Cell){bits, unknown, .doubts = unknown ? doubts | DOUBT_CHOSEN : doubts & DOUBT_MAY_BE_POISON};
}

/* Whatever either may be. `doubts` are those of what chose between them. */
static inline Cell cell_either(const Cell *a, const Cell *b, uint32_t doubts) {
    doubts |= a->doubts | b->doubts;
    if (a->doubts & b->doubts & DOUBT_POISON)
        return *a;
    Cell cell = cell_partly_known(a->bits, a->unknown | b->unknown | (a->bits ^ b->bits), doubts);
    cell.doubts |= a->doubts & b->doubts & (DOUBT_NAN | DOUBT_ROUNDED);
    cell.provenance = !cell.doubts && a->provenance == b->provenance ? a->provenance : 0;
    return cell;
}

/* What attributes and metadata promise. A word that is not listed in contract.c is not modelled. */
#pragma once

#include "core/interpreter/exact/footprint.h"
#include "core/text/metadata.h"

enum { MAY_READ = 1, MAY_WRITE = 2, MAY_ACCESS = MAY_READ | MAY_WRITE, MAY_CAPTURE = 4 };

enum {
    /* Of a value. */
    PROMISE_NOUNDEF = 1 << 0,
    PROMISE_NONNULL = 1 << 1,
    PROMISE_NOALIAS = 1 << 2,
    PROMISE_NO_READ = 1 << 3,
    PROMISE_NO_WRITE = 1 << 4,
    PROMISE_NO_CAPTURE = 1 << 5,
    PROMISE_NO_RETURN_CAPTURE = 1 << 6,
    PROMISE_RETURNED = 1 << 7,
    PROMISE_BYVAL = 1 << 8,
    PROMISE_WRITABLE = 1 << 9,
    PROMISE_DEAD_ON_RETURN = 1 << 10,
    PROMISE_DEAD_ON_UNWIND = 1 << 11,
    PROMISE_INITIALIZES = 1 << 12,
    PROMISE_NOFREE = 1 << 13, /* or of a function */

    /* Of a function. */
    PROMISE_NOUNWIND = 1 << 14,
    PROMISE_WILLRETURN = 1 << 15,
    PROMISE_MUSTPROGRESS = 1 << 16,
    PROMISE_NORETURN = 1 << 17,
    PROMISE_NORECURSE = 1 << 18,
    PROMISE_SPECULATABLE = 1 << 19,
    PROMISE_FLUSHES_SUBNORMALS = 1 << 20,
    PROMISE_ALLOCATOR = 1 << 21, /* allockind or allocsize, by which a compiler treats it as malloc or free */

    /* Of some loop in a function. */
    PROMISE_LOOP_PROGRESSES = 1 << 22,
    PROMISE_LOOP_REORDERS = 1 << 23, /* a hint lets the vectorizer reorder floating-point arithmetic */
};

/* A value is in one of these half-open, wrapping intervals, and in one of the next's too. */
typedef struct Ranges Ranges;
struct Ranges {
    VECTOR(Wide) bounds;
    const Ranges *next;
};

typedef struct {
    uint32_t flags;
    uint32_t excluded_classes; /* of floats, as llvm.is.fpclass numbers them */
    uint64_t alignment, dereferenceable, dereferenceable_or_null;
    uint64_t initializes; /* a bit for each of the first 64 bytes */
    const Ranges *ranges;
    const Footprint *byval;
} ValuePromises;

/* Adds an empty list of intervals, for the caller to fill. */
Ranges *promises_add_ranges(Arena *arena, ValuePromises *value);

/* Whether there is anything to check when the value is passed. */
static inline bool promises_check_value(const ValuePromises *value) {
    return value->flags & (PROMISE_NOUNDEF | PROMISE_NONNULL | PROMISE_WRITABLE) || value->excluded_classes ||
           value->alignment || value->dereferenceable || value->dereferenceable_or_null || value->ranges;
}

/* What may be done to each kind of memory, as sets of MAY_READ and MAY_WRITE. */
typedef struct {
    uint8_t arguments, inaccessible, other;
} Effects;

/* All that is promised about one call, by the callee and at the call together. */
typedef struct {
    uint32_t flags;
    uint32_t fast_math; /* what a function's attributes allow in each of its instructions */
    Effects effects;
    Span unmodelled; /* a word that stops the run; empty if there is none */
    uint32_t count;  /* of arguments */
    ValuePromises result, *arguments;
} Contract;

/* What an access promises about others. */
typedef struct {
    const Metadata *tbaa, *scopes, *noalias;
    const Metadata *fields; /* of a memcpy: an offset, a size and a tbaa tag for each */
    bool invariant;
} AliasTags;

typedef struct {
    ValuePromises result;
    AliasTags tags;
    bool is_approximate;
    Span unmodelled;
} Attachments;

typedef struct {
    Arena *arena;
    Module *module;
    DataLayout *layout;
    bool is_source; /* which is also held to what LLVM assumes without stating it */
    MetadataReader metadata;
} PromiseReader;

/* Either of the two may be NULL. */
Contract *contract_read(PromiseReader *reader, const Function *callee, const Instruction *call);

/* `result` holds what is promised already. */
Attachments attachments_read(PromiseReader *reader, const Instruction *instruction, ValuePromises result);

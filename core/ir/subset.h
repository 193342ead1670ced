/* A subset of the IR, by its types and its opcodes, for a compiler that takes no more. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

/* It lists what is left out, so a zeroed one is the whole IR. */
typedef struct {
    Wide widths;    /* bit N - 1 for the integer of N bits */
    uint32_t kinds; /* a bit for each other TypeKind; that of TYPE_OTHER also stands for wider integers */
    Wide ops;       /* a bit for each Op, and then one for calls of intrinsics */
} Subset;

/* Each leaves out what its comma-separated list does not name. Types are iN, half, bfloat, float, double, ptr, vector,
 * array and struct. Ops are LLVM's opcodes, and "intrinsic". */
bool subset_keep_types(Subset *subset, const char *list, Diagnostic *diagnostic);
bool subset_keep_ops(Subset *subset, const char *list, Diagnostic *diagnostic);

/* These append such lists. */
void subset_write_types(const Subset *subset, Buffer *out);
void subset_write_ops(const Subset *subset, Buffer *out);

static inline bool subset_limits_types(const Subset *subset) { return subset->kinds; }
static inline bool subset_limits_ops(const Subset *subset) { return subset->ops; }
static inline bool subset_is_limited(const Subset *subset) { return subset->kinds || subset->ops; }

static inline Subset subset_intersection(Subset a, Subset b) {
    return (Subset){a.widths | b.widths, a.kinds | b.kinds, a.ops | b.ops};
}

static inline bool subset_has_op(const Subset *subset, Op op) { return !(subset->ops >> op & 1); }
static inline bool subset_has_kind(const Subset *subset, TypeKind kind) { return !(subset->kinds >> kind & 1); }
static inline bool subset_has_width(const Subset *subset, uint32_t bits) {
    return bits > WIDE_BITS ? subset_has_kind(subset, TYPE_OTHER) : !(subset->widths >> (bits - 1) & 1);
}

/* Whether it has the type or the op of this name, which must be one that a list may hold. */
bool subset_has_word(const Subset *subset, Span word);

/* False, with the first type or op of the module that the subset lacks. An array in memory comes with getelementptr,
 * and the callee of a direct call needs no ptr. O(module). */
bool subset_admits(const Subset *subset, const Module *module, Diagnostic *diagnostic);

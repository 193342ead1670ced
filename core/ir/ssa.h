/* Putting a function back into SSA form after its control flow changed. */
#pragma once

#include "core/ir/ir.h"

/* Whether LLVM lets the value pass through a phi: not a token, a value of unknown type, a swifterror value or the
 * result of a callbr. An alloca may be subject to llvm.lifetime.*, so it counts as one that may not. */
bool ssa_can_merge(const Value *value);

/* Whether every value that is used outside its own block can be merged, or is defined in the entry block. If so,
 * ssa_repair succeeds after any change of edges. O(function). */
bool ssa_can_repair(const Function *function);

/* Rewrites each use that its definition no longer dominates, through new phis named after the definition plus `suffix`.
 * A path without a definition contributes undef. A debug record loses its value instead. O(function + the blocks in
 * which the repaired values are live). */
void ssa_repair(Function *function, const char *suffix);

/* A block, such as a mesh block, whose exit depends only on how it was entered: control that comes in along the edge of
 * slot i leaves along exits[i]. */
typedef struct {
    Edge **exits;
} Crossing;

typedef struct {
    const char *suffix;
    const Crossing *crossings; /* by block id; `exits` is NULL for an ordinary block. May be NULL. */
    bool zero_for_undef;
} RepairOptions;

/* The same, using the crossings to tell which paths never run. A value is carried only along those that do, so that it
 * stays live where it was before and no further. Its phi in a crossing has undef for the other predecessors. */
void ssa_repair_with(Function *function, RepairOptions options);

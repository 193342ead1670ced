/* Cuts that follow the references between a module's top-level entities. */
#pragma once

#include "campaign/reduce/cuts.h"

extern const CutRule cut_comdats, cut_source_paths;

/* Some of cut_unused's cuts, with those of all the entities that refer to them, in order. Without those, no part of a
 * cycle could go. O(text) */
Spans cuts_with_referrers(Arena *arena, Span text, const Span *cuts, uint32_t count);

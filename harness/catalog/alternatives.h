/* Choosing among the alternatives that a catalog's row offers.
 *
 * They are a pattern (core/base/pattern.h) with one addition: an alternative that ends in " @19" needs LLVM 19 or
 * later. Each may be several words. */
#pragma once

#include "core/base/arena.h"
#include "core/base/choice.h"

/* One alternative, with its brackets resolved: the first if `choice` is NULL. NULL if `alternatives` is, or if they
 * have none for this version. */
const char *alternatives_pick(Arena *arena, Choice *choice, const char *alternatives, uint32_t llvm_version);

/* What in a function limits the changes that keep it valid and keep its behaviour. */
#pragma once

#include "mutate/mutation.h"

/* At most LEEWAY_FLOW: whether SSA can be repaired changes from step to step. O(function). */
Leeway function_leeway(const Function *function);

/* Whether this calls a function whose name starts with `prefix`. */
bool calls_named(const Instruction *instruction, const char *prefix);

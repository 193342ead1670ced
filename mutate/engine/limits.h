/* How far a function can be mutated while it stays valid and keeps its behaviour. */
#pragma once

#include "mutate/engine/mutation.h"

/* At most LIMIT_FLOW: whether SSA can be repaired changes from step to step. O(function). */
MutationLimit function_mutation_limit(const Function *function);

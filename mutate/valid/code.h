/* Keeping new code alive. */
#pragma once

#include "mutate/engine/values.h"

/* Makes `value` a free operand of `from` or of an instruction soon after it in its block, if one has its type. */
bool feed_user(Mutator *mutator, Instruction *from, Value *value);

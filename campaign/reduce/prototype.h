/* Changing a function's parameters and result, together with its calls. Each costs O(module). */
#pragma once

#include "core/ir/ir.h"

/* Whether it is not @main, has a body, and is used only by calls that can follow a change. */
bool prototype_can_change(const Function *function);

/* Whether an instruction of another function names it. */
bool prototype_is_used(const Function *function);

/* Callers pass `passed`, a constant. */
Value *prototype_add_argument(Function *function, Value *passed);

/* The argument's uses are the caller's job. */
void prototype_remove_argument(Function *function, uint32_t index);

/* What some call passes for that argument, if it is not a local value; otherwise NULL. */
Value *prototype_passed(const Function *function, uint32_t index);

/* Takes the parameters' types from the arguments. Changing the result is only for a function that is not used. */
void prototype_update(Function *function, Type *result);

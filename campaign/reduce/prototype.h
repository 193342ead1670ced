/* Changing a function's parameters and result, together with its calls. Each costs O(module). */
#pragma once

#include "core/ir/ir.h"

/* Whether its prototype may change: it is not @main, has a body, and is used only by direct calls that can be
 * rewritten. */
bool prototype_can_change(const Function *function);

/* Whether an instruction of another function names it. */
bool prototype_is_used(const Function *function);

/* Adds a last argument, for which every call passes the constant `passed`. */
Value *prototype_add_argument(Function *function, Value *passed);

/* Removes the argument, from the calls too. Its uses in the body must have been replaced. */
void prototype_remove_argument(Function *function, uint32_t index);

/* What some call passes for that argument, if it is not a local value; otherwise NULL. */
Value *prototype_passed(const Function *function, uint32_t index);

/* Rebuilds the function's type from its arguments and `result`. The result may change only if the function is not
 * used. */
void prototype_update(Function *function, Type *result);

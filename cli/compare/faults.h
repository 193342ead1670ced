/* Keeping the cost of an unreadable or invalid function to that function. */
#pragma once

#include "core/ir/ir.h"

/* Freezes each function that uses a name which the module never declares. O(source). */
void freeze_users_of_undeclared(Module *module);

/* Why the reader or the verifier does not take the function, with the line; NULL if both do. */
const char *function_fault(const Function *function);

/* The module's source, with a declaration in place of each function that has such a fault. */
Span without_faulty_functions(const Module *module);

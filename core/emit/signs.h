/* Signed types for a lowered module (lower.h), as a programmer would choose them.
 *
 * C compilers reason about loops and ranges from signed overflow, and lose much of that at a conversion. So phis and
 * other values that do not care get the sign that most of their neighbours have. */
#pragma once

#include "core/ir/ir.h"

/* Afterwards the operands of an operation have the sign that it works in, but for a shift's amount, an index and what
 * is truncated. An add, sub or mul is signed if it had nsw. A bitcast between integers changes the sign. Parameters may
 * be signed; results and memory are not. Near-linear. */
void signs_assign(Module *module);

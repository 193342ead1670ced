/* The attributes that a front end's options put on functions, for those who must know which back ends take them. */
#pragma once

#include "core/base/span.h"

/* The back ends, by llc's names and between spaces, that take the attribute of this word or quoted key; NULL if it is
 * none of ours or if all do. */
const char *option_back_ends(Span key);

/* Those that have the constrained floating-point intrinsics. */
#define STRICT_BACK_ENDS " x86-64 x86 aarch64 riscv64 riscv32 ppc64 systemz "

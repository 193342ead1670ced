/* A hash of LLVM assembly that names, comments and layout do not change. */
#pragma once

#include "core/base/span.h"

/* The names of declared functions do count, since the optimiser knows many by name. Accepts any bytes. O(text). */
uint64_t fingerprint_of(Span text);

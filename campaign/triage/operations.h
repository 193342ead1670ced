/* What a miscompiled case is made of. A wrong result has no message or place, so it is told from the others of its pass
 * by the operations that are left once it has been reduced. */
#pragma once

#include "core/base/vector.h"

/* Opcodes and intrinsics, in byte order: "llvm.smin", "srem". Those that any case needs for its control flow and its
 * checksum are left out, unless it has no others. Accepts any bytes. O(text). */
Strings operations_of(Arena *arena, Span text);

/* With commas between them. */
const char *operations_text(Arena *arena, Strings operations);

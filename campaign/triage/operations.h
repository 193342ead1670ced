/* What a miscompiled case is made of. A wrong result has no message or place, so it is told from the others of its pass
 * by the operations that are left once it has been reduced. */
#pragma once

#include "core/base/vector.h"

/* For span_is_listed. The reducer clears each that the bug does not need. */
extern const char poison_flags[];

/* Opcodes, their poison flags and intrinsics, in byte order: "llvm.smin", "nsw", "srem". Those that most cases need for
 * their loops and their checksum are left out. A case that has no others gives "phi", or if it has none, all that it
 * has. Accepts any bytes. O(text). */
Strings operations_of(Arena *arena, Span text);

/* All of them, in no order. */
Strings operations_all(Arena *arena, Span text);

/* With commas between them. */
const char *operations_text(Arena *arena, Strings operations);

/* Upgrading assembly of any age to what LLVM 22 reads: the ptr dialect. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/vector.h"

/* Appends the upgraded text. It works on tokens, so it accepts any bytes, and what no rule touches is kept. Each rule
 * that lost something adds one sentence to `losses`, which may be NULL. */
void text_upgrade(Arena *arena, Span text, Buffer *out, Strings *losses);

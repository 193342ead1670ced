/* Moving text in the ptr dialect between LLVM 22 and LLVM 23. Each function works on tokens, accepts any bytes, and
 * keeps what it need not change. The result lies in `arena`, or is `text` itself. */
#pragma once

#include "core/text/float/literal.h"

/* The last major version that needs text_backport. */
enum { LLVM_OF_BACKPORT = 22 };

/* Writes each float that is not in this syntax again, with the same bits. */
Span text_respell_floats(Arena *arena, Span text, FloatSyntax syntax);

/* Rewrites what LLVM 23 added as LLVM 22 reads it. Each rule that lost something adds one sentence to `losses`, which
 * may be NULL. */
Span text_backport(Arena *arena, Span text, Strings *losses);

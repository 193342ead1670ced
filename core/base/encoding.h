/* Decoding the text files that users write. */
#pragma once

#include "core/base/arena.h"
#include "core/base/diagnostic.h"

/* Converts a file that starts with a byte-order mark (UTF-8, UTF-16 or UTF-32) to UTF-8 without the mark. Any other
 * file keeps its bytes: no encoding is guessed. `text` points into `arena` or `bytes`.
 *
 * Fails on a bad or truncated character, giving its line, and on UTF-16 or UTF-32 that lacks the mark. */
bool encoding_decode(Arena *arena, Span bytes, Span *text, Diagnostic *diagnostic);

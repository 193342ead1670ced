/* The names under which a function's locals and blocks are printed: unique, quoted where need be, without a sigil. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

typedef struct {
    Span *values, *blocks; /* by id; empty for what is not in the function */
} Names;

/* O(function). */
Names names_assign(Arena *arena, const Function *function);

static inline bool name_is_number(Span name) { return name.length && name.data[0] >= '0' && name.data[0] <= '9'; }

/* Appends the text in quotes, with LLVM's escapes. */
void write_quoted(Buffer *out, Span text);

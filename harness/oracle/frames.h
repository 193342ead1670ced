/* Choosing the frame of a stack to blame for a crash.
 *
 * The top frame is often in code that everything calls, and that fails only on what it was handed. So it is too fine a
 * guide, since one bad pointer crashes in many such places, and too coarse, since many bugs crash in each. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    const char *description; /* "in llvm::Loop::getExitBlock"; "" if no frame has a name */
    Span location;           /* as the stack gives it: a source line, or a module and an offset */
    bool calls_shared_code;  /* it crashed further in, in LLVM's IR or containers */
} Culprit;

/* `frames` has one a line, innermost first, as a sanitizer, LLVM or harness/backtrace/backtrace.h writes them. Unless
 * `quotes_messages` is set, a function with no symbol is nameless. `check` names a function that is shared too, or is
 * "". */
Culprit frames_find_culprit(Arena *arena, Span frames, bool quotes_messages, const char *check);

/* A function's name without its result type, template arguments, parameters and anonymous namespaces. */
const char *function_plain_name(Arena *arena, Span text);

/* Where a child process crashed, whether or not it says so itself. This needs a dynamically linked program. */
#pragma once

#include "core/base/arena.h"

/* Has every program that this process starts from now on record its crash in `directory`, by setting LD_PRELOAD. Does
 * nothing if the library is not installed. */
void backtrace_enable(const char *directory);

/* Takes the record of a crash out of `directory`; empty if there is none. It is written as a sanitizer prints a stack,
 * from the frame that the signal interrupted, and with the function's start for the first address:
 *
 *     #0 0x1a40 in llvm::Loop::getExitBlock() const (libLLVM.so+0x1a7c)
 *
 * Only the innermost frames have a name, and the others are there only if the stack overflowed. A function with no
 * symbol goes by a message that it holds, in double quotes. `signal` is 0 if there is no record. */
Span backtrace_take(Arena *arena, const char *directory, int *signal);

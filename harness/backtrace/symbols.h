/* Names for the functions of a 64-bit ELF file. */
#pragma once

#include "core/base/arena.h"
#include "harness/backtrace/record.h"

/* The file that was last asked about, which stays mapped. Zeroed, it holds none. */
typedef struct {
    const char *path;
    Span bytes;
} Symbols;

/* The demangled symbol of the frame's function. If that was stripped, the first message that the function refers to, in
 * double quotes, which unlike its address is much the same in another build. NULL if there is neither. O(symbols). */
const char *symbols_name(Arena *arena, Symbols *symbols, const FrameRecord *frame);

void symbols_close(Symbols *symbols);

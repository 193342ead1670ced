/* Bitcode, which only LLVM can read. */
#pragma once

#include "core/base/arena.h"
#include "core/base/diagnostic.h"

bool bitcode_detect(Span bytes);

/* Runs the newest llvm-dis on the PATH, under limits of time, memory and output. */
bool bitcode_disassemble(Arena *arena, Span bytes, Span *text, Diagnostic *diagnostic);

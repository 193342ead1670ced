/* Asking our interpreter whether a case may be run, and what it must then compute. */
#pragma once

#include "core/ir/ir.h"

/* Whether @main returns 0 with no undefined behaviour. */
bool answer_holds(Arena *arena, Span text);

/* The same, after giving a case that now computes another checksum that one as its expected value. */
bool answer_renew(Arena *arena, Span *text);

/* answer_renew for a valid module that was read from `text`. */
bool answer_restate(Arena *arena, Module *module, uint64_t fuel, Span *text);

/* Asking our interpreter whether a case may be run, and what it must then compute. */
#pragma once

#include "base/arena.h"

/* Whether @main returns 0 with no undefined behaviour. */
bool answer_holds(Arena *arena, Span text);

/* The same, after giving a case that now computes another checksum that one as its expected value. */
bool answer_renew(Arena *arena, Span *text);

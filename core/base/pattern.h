/* Patterns: the notation in which our tables list alternative texts, of which one is picked at random.
 *
 *     a|b c|        alternatives: "a", "b c" or nothing
 *     -O[1|2] -g    a list of two items, of which the first stands for -O1 or -O2
 *
 * A separator does not count inside brackets, or after a dollar sign. Wherever a function takes a Choice, NULL picks
 * the first alternative. Each costs O(pattern). */
#pragma once

#include "core/base/buffer.h"
#include "core/base/choice.h"

/* Moves the text before the next `separator` from `rest` into `field`. Empty fields count, a last one too; after it
 * rest->data is NULL and the result is false. */
bool pattern_next(Span *rest, char separator, Span *field);

/* Picks one of the fields at random, and leaves any brackets in it unresolved. */
Span pattern_pick(Choice *choice, Span pattern, char separator);

/* The pattern with one alternative in place of each pair of brackets. Brackets do not nest. */
const char *pattern_resolve(Arena *arena, Choice *choice, Span pattern);

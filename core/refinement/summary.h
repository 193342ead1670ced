/* What the comparisons of a module's functions come to. */
#pragma once

#include "core/refinement/compare.h"

enum { COMPARE_MOST_INPUTS = 1 << 30 }; /* that a user may ask for */

/* Wrong if any is; otherwise it agrees if any does, and is inconclusive if functions changed and none was judged. */
CompareVerdict comparisons_verdict(Comparisons comparisons);

/* Appends the text that `compare` prints: each function that changed, and then the totals. */
void comparisons_write(Comparisons comparisons, Buffer *out);

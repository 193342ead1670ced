/* What `compare` prints, and its exit status. */
#pragma once

#include "core/refinement/compare.h"

void comparisons_write_text(Comparisons comparisons, Buffer *out);

/* One object a line. */
void comparisons_write_json(Comparisons comparisons, Buffer *out);

int comparisons_status(Comparisons comparisons);

/* What `compare --json` prints. */
#pragma once

#include "core/refinement/compare.h"

/* One object a line. */
void comparisons_write_json(Comparisons comparisons, Buffer *out);

/* The text of finding.json, for campaign/store/ alone. */
#pragma once

#include "campaign/store/finding.h"

#define FINDING_JSON "finding.json"
#define FINDING_DUPLICATES "duplicates"

/* Keys that this release does not know are read again from finding->directory, where a user may have added one. */
Span finding_json(Arena *arena, const Finding *finding);

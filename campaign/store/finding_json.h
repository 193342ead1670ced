/* The text of finding.json, for campaign/store/ alone. */
#pragma once

#include "campaign/store/finding.h"

#define FINDING_JSON "finding.json"

/* Keys that this release does not know are taken from the file at `earlier_path`, which may be NULL. */
Span finding_json(Arena *arena, const Finding *finding, const char *earlier_path);

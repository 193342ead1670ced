/* Pictures of the findings' control-flow graphs, drawn by Graphviz. */
#pragma once

#include "campaign/store/finding.h"
#include "harness/process/process.h"

/* One SVG for each finding; an empty one if the case is too large or Graphviz is missing. If `directory` is a
 * campaign's, the pictures are cached in it. No new one is started after `seconds`, unless that is 0. */
const Span *flow_graphs_draw(Arena *arena, Monitor *monitor, const char *directory, Findings findings, double seconds);

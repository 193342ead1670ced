/* Writing a directory's report, with a graph of each finding from Graphviz where that is installed. */
#pragma once

#include "campaign/store/progress.h"
#include "harness/process/process.h"

typedef struct {
    const char *directory; /* a campaign directory, a directory of findings, or one finding */
    const char *page;      /* where the page will be, for its links; NULL for report.html in the directory */
    bool running;
    double seconds; /* that drawing new graphs may take; 0 for no limit. A campaign directory keeps those drawn. */
} PublishOptions;

/* Appends the page to `out`, and to `skipped` a line for each finding that could not be read. */
bool publish(Arena *arena, Monitor *monitor, PublishOptions options, Buffer *out, Strings *skipped,
             Diagnostic *diagnostic);

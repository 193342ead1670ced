/* Making a directory's report.html: loads its findings and progress, has their graphs drawn, and writes the page. */
#pragma once

#include "harness/process/process.h"

typedef struct {
    const char *directory; /* a campaign directory, a directory of findings, or one finding */
    const char *page;      /* where the page will be, for its links; NULL for report.html in the directory */
    bool running;          /* the campaign has not ended */
    double seconds;        /* the time allowed for drawing graphs that are not cached yet; 0 for no limit */
} PublishOptions;

/* Appends the page to `out`, and to `skipped` a line for each finding or file that could not be read. */
bool publish(Arena *arena, Monitor *monitor, PublishOptions options, Buffer *out, Strings *skipped,
             Diagnostic *diagnostic);

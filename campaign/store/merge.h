/* Adding inputs and findings to a campaign directory, without duplicates. The sources are only read. */
#pragma once

#include "campaign/store/store.h"
#include "core/base/map.h"

/* Set the first three fields and zero the rest. */
typedef struct {
    Arena *arena;
    const Store *store;
    bool ignore_names; /* inputs that differ only in names and comments are duplicates too */

    uint64_t new_inputs, known_inputs, new_findings, known_findings;
    Strings skipped; /* a line for each file that is not IR and each finding that cannot be read */

    bool opened;
    Map fingerprints;
    Findings findings;  /* the store's */
    Span history;       /* the hashes of the files whose counts have been added */
    Buffer new_history; /* the same, not yet saved */
} Merge;

/* Adds a file, or the files below a directory, as clean text. */
bool merge_inputs(Merge *merge, const char *path, Diagnostic *diagnostic);

/* Adds one input of a campaign's corpus, with its bytes and its origin. */
bool merge_kept_input(Merge *merge, const char *path, Diagnostic *diagnostic);

/* Adds all of a campaign directory, a directory of findings or one finding. Of two findings with one signature the
 * better reduced stays, with both counts. Merging an unchanged directory again changes nothing. */
bool merge_directory(Merge *merge, const char *path, Diagnostic *diagnostic);

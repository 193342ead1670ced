/* Adding inputs and findings to a campaign directory, without duplicates. The sources are only read. */
#pragma once

#include "campaign/store/store.h"
#include "core/base/map.h"

/* A finding of the store, and its duplicates. */
typedef struct {
    Finding *finding;
    Findings duplicates;
} KeptFinding;

typedef VECTOR(KeptFinding) KeptFindings;

/* Set the first three fields and zero the rest. */
typedef struct {
    Arena *arena;
    const Store *store;
    bool ignore_names; /* inputs that differ only in names and comments are duplicates too */

    uint64_t new_inputs, known_inputs, new_findings, known_findings;
    Strings skipped; /* a line for each file that is not IR and each finding that cannot be read */

    bool opened;
    Map fingerprints;
    KeptFindings findings; /* the store's */
    Span history;          /* its .merged */
} Merge;

/* Adds a file, or the files below a directory, as clean text. */
bool merge_inputs(Merge *merge, const char *path, Diagnostic *diagnostic);

/* Adds one input of a campaign's corpus, with its bytes and its origin. */
bool merge_kept_input(Merge *merge, const char *path, Diagnostic *diagnostic);

/* Adds all of a campaign directory, a directory of findings or one finding. Whatever was merged before, by any way and
 * even in part, is not counted again. */
bool merge_directory(Merge *merge, const char *path, Diagnostic *diagnostic);

/* One step of that. If the store has the finding already, the better case is shown and the other becomes a duplicate.
 * `history` is the .merged of the finding's own campaign. */
bool merge_finding(Merge *merge, Finding *finding, Span history, Diagnostic *diagnostic);

/* Returns once all that was added would survive a power cut, so that the sources may be deleted. */
void merge_sync(const Merge *merge);

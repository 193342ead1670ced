/* A directory's progress: runs/KEY.json for what each run did, and progress.json for their sum.
 *
 * The runs are the shares (campaign/store/shares.h) of the totals, so merging counts each once, and a damaged
 * progress.json can be made again. In a directory that 0.1.0 left, progress.json stands for one run. */
#pragma once

#include "campaign/store/progress.h"
#include "campaign/store/store.h"

/* The totals: progress.json, or if that cannot be read the sum of the runs. False, with the cause, if it is damaged. */
bool runs_load_total(const char *directory, Progress *total, Diagnostic *diagnostic);
bool runs_save_total(const Store *store, const Progress *total, Diagnostic *diagnostic);

/* The sum of the runs, which has no samples. */
void runs_sum(const char *directory, Progress *total);

/* Saves what this run has done. */
bool runs_save(const Store *store, const Progress *run, Diagnostic *diagnostic);

/* If the store has no runs, makes one of its progress.json. */
bool runs_adopt_total(Arena *arena, const Store *store, Diagnostic *diagnostic);

/* Copies the runs of `source` that the store lacks, or has an earlier state of. The histories are the two .merged
 * files. */
bool runs_merge(Arena *arena, const Store *store, Span own_history, const char *source, Span source_history,
                Strings *skipped, Diagnostic *diagnostic);

/* Putting on disk what a campaign holds in memory: counts, progress, coverage and the report. */
#pragma once

#include "campaign/workers/worker.h"

typedef struct {
    const Campaign *campaign;
    Monitor *monitor;
    Progress earlier; /* of the runs before this one, with this one's samples */
    Progress run;     /* a copy of the shared state's, as of the last checkpoint_observe */
    uint64_t saved_blocks;
} Checkpoint;

/* Loads the directory's progress and coverage. */
void checkpoint_open(Checkpoint *checkpoint, Campaign *campaign, Monitor *monitor);

/* Refreshes `run`, and takes a sample for the charts. */
void checkpoint_observe(Checkpoint *checkpoint);

bool checkpoint_save(Checkpoint *checkpoint, bool running, Diagnostic *diagnostic);

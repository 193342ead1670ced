/* Running one case: counting it, keeping it if it reached new code, and handing a failure to triage. */
#pragma once

#include "campaign/cases/cases.h"

/* Returns the reward. */
double case_run(Worker *worker, uint32_t queue, const Case *tried);

/* The second half of that, for a run that the caller made and that took these seconds of wall time. It counts as
 * `count` cases, and is kept only if `may_keep`. */
typedef struct {
    const Outcome *outcome;
    double wall_seconds;
    uint32_t count;
    bool may_keep;
} CaseRun;

double case_conclude(Worker *worker, uint32_t queue, const Case *tried, CaseRun run);

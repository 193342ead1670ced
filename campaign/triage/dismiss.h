/* Failures that make no finding. Each is counted by its reason, and the first of a reason is kept as its sample. */
#pragma once

#include "campaign/workers/worker.h"

/* What was run, and what it printed. */
typedef struct {
    const Recipe *recipe;
    Span text, log;
} FailedRun;

void dismiss_case(Worker *worker, FailedRun run, const char *format, ...) PRINTF_LIKE(3);

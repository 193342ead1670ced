/* The process monitor's own side of harness/process/process.h, and the messages between it and its owner. */
#pragma once

#include "harness/process/process.h"

/* Followed by `size` bytes: the words, each ending in a NUL. The answer is a ProcessResult. */
typedef struct {
    Limits limits;
    Launch launch;
    uint32_t word_count, size;
} MonitorRequest;

/* Asks the monitor to end the current run. */
#define MONITOR_INTERRUPT SIGUSR1

/* Serves requests from `channel` until it closes, with the children's output going to `log`; then removes `directory`
 * and ends the process. */
_Noreturn void monitor_serve(int channel, int log, CoverageMap *map, const char *directory);

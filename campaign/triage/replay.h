/* Running a finding again, to see whether a compiler still has the bug. */
#pragma once

#include "campaign/store/finding.h"
#include "harness/runner/runner.h"

typedef enum {
    REPLAY_FAILS,
    REPLAY_FAILS_DIFFERENTLY, /* with another signature */
    REPLAY_PASSES,
    REPLAY_CANNOT_RUN, /* a tool is missing, or does not take the case or a flag */
} ReplayEnd;

typedef struct {
    ReplayEnd end;
    const char *detail; /* the other signature, or why it cannot run; otherwise NULL */
} Replay;

/* Runs its smallest input in fresh processes, many times if it is intermittent. A limit that is 0 is taken from the
 * finding. */
Replay replay_finding(Arena *arena, Runner *runner, const Finding *finding, Limits limits);

/* Clocks, in seconds from some fixed moment. */
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline double clock_wall(void) { return clock_read(CLOCK_MONOTONIC); }

/* The CPU time of this process, without its children. */
static inline double clock_cpu(void) { return clock_read(CLOCK_PROCESS_CPUTIME_ID); }

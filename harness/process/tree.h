/* The time and memory that this process's descendants use, read from Linux's /proc. Costs a few system calls for each
 * of their threads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    double cpu_seconds; /* theirs, and that of the children they have waited for */
    uint64_t memory;    /* resident bytes */
    size_t process_count;
    bool awake;    /* some thread runs, or waits for a processor or a disk */
    pid_t busiest; /* the one with the most time of its own; 0 if there is none */
} TreeUsage;

/* Children of the caller that are left alone. */
typedef struct {
    const pid_t *processes;
    size_t count;
} Spared;

TreeUsage process_tree_usage(Spared spared);

/* Kills and reaps the descendants. The caller must be a subreaper. */
void process_tree_destroy(Spared spared);

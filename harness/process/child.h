/* Starting a fresh child of the process monitor, under the kernel's limits. */
#pragma once

#include "harness/process/confine.h"

#include <sys/types.h>

typedef struct {
    char **words;
    int log;                         /* gets its standard output and error */
    uint64_t cpu_seconds, file_size; /* it gets SIGXCPU past the first, and SIGKILL a second later */
    uint64_t memory;                 /* bytes of data in each of its processes; 0 for no ceiling */
    Confiner *confiner;              /* prepared for `confinement`; NULL to leave it free */
    Confinement confinement;
    const char *preload; /* its LD_PRELOAD if it is confined, when it cannot open the monitor's libraries */
} Child;

/* Returns 0 or an errno. The child leads a process group, and is killed when the caller ends. If it could not exec, it
 * is still to be reaped. */
int child_start(const Child *child, pid_t *process);

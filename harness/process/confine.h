/* Confining a program that a compiler may have miscompiled, so that it can do little but compute and exit.
 *
 * It has no capabilities, even as root. A seccomp filter ends it with SIGSYS at any call that is not listed, and
 * Landlock, where the kernel has it, lets it change only the scratch directory. This guards against accidents, and is
 * not meant to hold an attacker. */
#pragma once

#include "harness/process/filter.h"

typedef enum {
    CONFINE_NOTHING,
    CONFINE_PROGRAM, /* it may read files, start threads and signal itself */
    CONFINE_WRITER,  /* and write files */
    CONFINE_HOST,    /* and start processes and signal them, as a script or a virtual machine may need to */
    CONFINE_COUNT,
} Confinement;

/* What confining takes, made once and used for many children. */
typedef struct {
    int ruleset; /* Landlock's; -1 without it */
    bool scopes_signals;
    Filter filters[CONFINE_COUNT];
} Confiner;

/* The scratch directory is the current one. */
Confiner confiner_open(void);

/* Call it before the fork. The filter is compiled the first time. */
void confiner_prepare(Arena *arena, Confiner *confiner, Confinement confinement);

/* Confines the calling process, a child that is about to exec. On failure errno holds the cause. */
bool confiner_enter(Confiner *confiner, Confinement confinement);

/* The gate at which the kernel holds a tool's large allocations and new processes until the monitor has seen them.
 *
 * RLIMIT_DATA alone would not do as a ceiling on memory. It counts address space that sanitizers, emulators and
 * virtual machines only reserve, and a compiler that it refuses may die of a null pointer like any other. So a seccomp
 * filter reports each large mapping: a reservation raises that process's ceiling by its size, and a refusal is noted.
 * RLIMIT_NPROC does not bind root, so new processes are counted here too. Each report costs two context switches. */
#pragma once

#include "core/base/arena.h"

#include <signal.h>

enum { GATE_MOST_PROCESSES = 256 };

/* Sent to the caller of gate_open when a run becomes crowded. */
#define GATE_ALARM SIGUSR2

typedef struct Gate Gate;

/* Puts the calling thread and all that it starts behind a gate, which a new thread keeps until the process ends. NULL
 * before Linux 5.7, and where the caller is behind such a gate already, as in some containers. */
Gate *gate_open(Arena *arena);

/* Forgets the last run, all of whose processes have ended. Like the rest, it does nothing if `gate` is NULL. */
void gate_reset(Gate *gate);

/* Whether a process of this run has asked for memory beyond its ceiling. */
bool gate_refused_memory(const Gate *gate);

/* Whether this run has had more than GATE_MOST_PROCESSES at once. Those beyond that are held until they are killed. */
bool gate_is_crowded(const Gate *gate);

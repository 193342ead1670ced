/* The processors and memory that this process may use: the machine's, within the limits of its control group and of
 * that group's ancestors, in either version of cgroups. It only reads. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    uint32_t processors;
    uint64_t memory, free_memory; /* in bytes; caches count as free */
} Machine;

/* `root` goes before /proc and /sys; "" but in tests. Memory that cannot be read is UINT64_MAX. */
Machine machine_measure(Arena *arena, const char *root);

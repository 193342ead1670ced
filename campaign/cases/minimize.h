/* Choosing a few inputs that reach all the code that many do. */
#pragma once

#include "harness/coverage/map.h"
#include "harness/targets/target.h"

typedef struct {
    const Toolchain *toolchain;
    Targets targets;
    Runner *runner; /* opened on an empty coverage map */
    void (*tick)(uint32_t done, uint32_t total);
} Minimizer;

/* Runs the inputs, smallest first, through each target's ordinary command and through the one for which a campaign kept
 * them, and sorts their paths by whether they reached a new block. One that cannot be run or measured is needed.
 * False if it was interrupted, or if the tools gave no coverage. */
bool minimize(Arena *arena, const Minimizer *minimizer, Strings inputs, Strings *needed, Strings *spare,
              Diagnostic *diagnostic);

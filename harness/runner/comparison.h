/* Judging what opt wrote with compare (core/refinement/compare.h), in this process. */
#pragma once

#include "core/refinement/compare.h"
#include "harness/runner/runner.h"

#define COMPARISON_UNREADABLE "the case, or what opt made of it, cannot be read as a module"

/* Compares each function of `source` with its namesake in the file that the runner's last run left for `step`, a
 * STEP_COMPARE. The result lies in `arena`. False if either text is not a module at all. */
bool runner_compare(Runner *runner, Arena *arena, const Step *step, Span source, CompareOptions options,
                    Comparisons *comparisons);

/* The function that made the last run a wrong result at a STEP_COMPARE, or NULL. Valid until the next run. */
const Comparison *runner_wrong_function(const Runner *runner);

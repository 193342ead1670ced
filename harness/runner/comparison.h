/* Judging what opt wrote with compare (core/refinement/compare.h), in this process. */
#pragma once

#include "core/refinement/compare.h"
#include "harness/runner/runner.h"

#define COMPARISON_UNREADABLE "the case, or what opt made of it, cannot be read as a module"

/* For `source` and the file that the runner's last run left for `step`, a STEP_COMPARE. It lies in `arena`. NULL if
 * either text is not a module at all. */
Comparer *runner_comparer(Runner *runner, Arena *arena, const Step *step, Span source);

/* The function that made the last run a wrong result at a STEP_COMPARE, or NULL. Valid until the next run. */
const Comparison *runner_wrong_function(const Runner *runner);

/* The interestingness test of a miscompile that compare sees: opt runs, and compare searches for an input afresh.
 *
 * A case is interesting only if the same pass is to blame and the same thing goes wrong. It may not come to depend on
 * undef either, since LLVM has many faults of that kind into which any reduction could slide. */
#pragma once

#include "harness/interestingness/interestingness.h"
#include "harness/runner/runner.h"

/* For recipes that end with a comparison, under the limits that the runner has now. It lies in `arena`, and so do the
 * witnesses that it keeps. */
Interestingness *comparison_test(Arena *arena, Runner *runner, Failure failure);

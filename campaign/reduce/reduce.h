/* Making a failing case, and the recipe that it fails under, as small as they can be with the same signature.
 *
 * A valid case stays valid. A wrong result stays free of undefined behaviour and gets its answer recomputed.
 * Text that our reader cannot model is reduced by lines and tokens. */
#pragma once

#include "campaign/reduce/progress.h"
#include "harness/runner/runner.h"

/* The caller sets the fields before `outcome` and zeroes the rest. */
typedef struct {
    const Recipe *recipe;
    Span text;             /* LLVM assembly, whatever language the recipe reads */
    const char *signature; /* a final one; NULL adopts that of the first run */
    bool keeps_recipe;     /* only the case may change */
    Outcome outcome;       /* of a fresh run of `recipe` on `text`, with its own copy of the log */
    ReduceProgress progress;
} Reduction;

/* Reduces until nothing more can go or the budget runs out; calling it again carries on. `reduction` then holds the
 * best case and recipe that a fresh process has confirmed, in `arena` if they changed. That last check comes on top of
 * the budget: a few runs, or for a hang the runner's time limit. A budget's stop flag should be the runner's too.
 *
 * False, with progress.done set and nothing else changed, if the case does not fail with its signature. */
bool reduce_run(Arena *arena, Runner *runner, Reduction *reduction, ReduceBudget budget, Diagnostic *diagnostic);

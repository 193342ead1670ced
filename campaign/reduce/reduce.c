#include "campaign/reduce/reduce.h"

bool reduce_run(Arena *arena, Runner *runner, Reduction *reduction, ReduceBudget budget, Diagnostic *diagnostic) {
    (void)arena, (void)runner, (void)budget;
    reduction->progress.done = true;
    return diagnostic_fail(diagnostic, "this build has no reducer");
}

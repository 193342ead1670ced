#include "harness/interestingness/interestingness.h"

Recurrence interestingness_check(Interestingness *test, Attempt attempt, Outcome *outcome) {
    if (attempt.limits.cpu_seconds <= 0)
        attempt.limits = test->limits;
    Outcome seen = test->run(test, &attempt);
    test->cpu_seconds += seen.cpu_seconds;
    test->interrupted |= seen.verdict == VERDICT_INTERRUPTED;
    if (outcome)
        *outcome = seen;
    return failure_compare(&test->failure, attempt.recipe, &seen);
}

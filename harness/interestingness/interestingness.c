#include "harness/interestingness/interestingness.h"

#include "harness/oracle/stack_trace.h"

Recurrence interestingness_check(Interestingness *test, Attempt attempt, Outcome *outcome) {
    if (attempt.limits.cpu_seconds <= 0)
        attempt.limits = test->limits;
    Outcome seen = test->run(test, &attempt);
    test->cpu_seconds += seen.cpu_seconds;
    test->interrupted |= seen.verdict == VERDICT_INTERRUPTED;
    if (outcome)
        *outcome = seen;
    Recurrence end = failure_compare(&test->failure, attempt.recipe, &seen);
    /* A reduction must not slip to another bug of the same function. */
    if (end == FAILURE_SAME && test->failure.signature && !seen.provisional && !test->failure.intermittent &&
        !strstr(seen.signature, CORRUPTED_MEMORY))
        test->failure.site = seen.site;
    return end;
}

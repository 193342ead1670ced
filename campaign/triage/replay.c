#include "campaign/triage/replay.h"

#include "campaign/triage/record.h"

Replay replay_finding(Arena *arena, Runner *runner, const Finding *finding, Limits limits) {
    Reduction run;
    Diagnostic diagnostic;
    if (!record_load(arena, finding, &run, &diagnostic))
        return (Replay){
            FAILURE_UNTESTED, arena_string(arena, span_of(diagnostic.message)), {.verdict = VERDICT_CANNOT_RUN}};
    *runner_limits(runner) = record_limits(finding, limits);
    Interestingness *test = record_test(arena, runner, run.recipe, record_failure(finding));
    Failure *failure = &test->failure;
    failure->aliases = finding->aliases;

    /* A slow finding has no signature to confirm: any run past its limit will do. */
    Attempt attempt = {run.recipe, run.text, finding->kind == FINDING_SLOW ? EFFORT_SCREEN : EFFORT_CONFIRM,
                       .launch = LAUNCH_FRESH};
    Recurrence end = FAILURE_GONE;
    Outcome outcome = {0};
    for (unsigned tries = failure_tries(failure, run.recipe); tries && end != FAILURE_SAME; tries--) {
        Outcome again;
        Recurrence this_end = interestingness_check(test, attempt, &again);
        if (this_end != FAILURE_GONE || end == FAILURE_GONE) {
            end = this_end;
            outcome = again;
            outcome.log = arena_copy(arena, again.log);
        }
        /* An intermittent one may fail in another way on one run, and in its own on the next. */
        if (end == FAILURE_UNTESTED || (end == FAILURE_DIFFERENT && !finding->intermittent))
            break;
    }

    /* Our writer may have changed since, so that only the translation which was stored still fails. */
    Span stored;
    if (outcome.verdict != VERDICT_FINDING && record_translation(arena, finding, &run, &stored)) {
        outcome = runner_run_translated(runner, run.recipe, stored, LAUNCH_FRESH);
        outcome.log = arena_copy(arena, outcome.log);
        end = failure_compare(failure, run.recipe, &outcome);
    }
    bool is_plain = end == FAILURE_SAME || end == FAILURE_GONE;
    return (Replay){end, is_plain ? NULL : arena_string(arena, span_of(outcome.signature)), outcome};
}

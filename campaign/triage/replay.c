#include "campaign/triage/replay.h"
#include "campaign/triage/record.h"

enum { RUNS_WHEN_INTERMITTENT = 20, RUNS_FOR_A_CRASH = 4 };

/* A crash that seemed steady when it was found may still rest on a stray pointer. */
static int runs_for(const Finding *finding) {
    return finding->intermittent ? RUNS_WHEN_INTERMITTENT : finding->kind == FINDING_CRASH ? RUNS_FOR_A_CRASH : 1;
}

/* A slow finding is a run that passes a limit, and the runner knows that as a hang or as memory. */
static bool is_the_same(const Finding *finding, const Outcome *outcome) {
    if (finding->kind == FINDING_SLOW)
        return outcome->kind == FINDING_HANG || outcome->kind == FINDING_MEMORY;
    return finding_has_signature(finding, outcome->signature);
}

Replay replay_finding(Arena *arena, Runner *runner, const Finding *finding, Limits limits) {
    Reduction run;
    Diagnostic diagnostic;
    if (!record_load(arena, finding, &run, &diagnostic))
        return (Replay){REPLAY_CANNOT_RUN, arena_string(arena, span_of(diagnostic.message))};
    *runner_limits(runner) = record_limits(finding, limits);
    Outcome outcome = {.verdict = VERDICT_PASSED};
    for (int runs = runs_for(finding);
         runs && (outcome.verdict == VERDICT_PASSED || outcome.verdict == VERDICT_REJECTED); runs--)
        outcome = finding->kind == FINDING_SLOW ? runner_run(runner, run.recipe, run.text, LAUNCH_FRESH)
                                                : runner_confirm(runner, run.recipe, run.text);
    Span stored;
    if (outcome.verdict != VERDICT_FINDING && record_translation(arena, finding, run.recipe, &stored)) {
        outcome = runner_run_translated(runner, run.recipe, stored, LAUNCH_FRESH);
        if (outcome.verdict == VERDICT_FINDING && outcome.provisional && outcome.kind == finding->kind)
            return (Replay){REPLAY_FAILS, NULL};
    }
    /* Refusing bad text is the cure for a crash on it. */
    bool cured = outcome.verdict == VERDICT_REJECTED && strcmp(run.recipe->target, "parser") == 0 &&
                 finding->kind != FINDING_REJECTS_VALID;
    if (outcome.verdict == VERDICT_PASSED || cured)
        return (Replay){REPLAY_PASSES, NULL};
    if (outcome.verdict == VERDICT_FINDING && is_the_same(finding, &outcome))
        return (Replay){REPLAY_FAILS, NULL};
    return (Replay){outcome.verdict == VERDICT_FINDING ? REPLAY_FAILS_DIFFERENTLY : REPLAY_CANNOT_RUN,
                    arena_string(arena, span_of(outcome.signature))};
}

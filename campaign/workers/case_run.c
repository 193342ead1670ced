#include "campaign/workers/case_run.h"

#include "campaign/schedule/passes.h"
#include "campaign/schedule/scheduler.h"
#include "campaign/triage/dismiss.h"
#include "campaign/triage/record.h"
#include "campaign/triage/triage.h"
#include "core/base/clock.h"

#include <inttypes.h>

/* The user hears of a target that has refused most of its cases once it has had this many. */
enum { CASES_TO_JUDGE_BY = 20 };

/* A mutant that fails or is unsupported costs its parent this multiple of its time, since its siblings will mostly do
 * the same. */
static const double useless_mutant_multiple = 4;

/* The caller holds the `state` lock. */
static const Tally *commonest_refusal(const Progress *run, const char *target) {
    const Tally *commonest = NULL;
    size_t length = strlen(target);
    for (const Tally *reason = run->reasons; reason < run->reasons + run->reason_count; reason++)
        if (strncmp(reason->name, target, length) == 0 && reason->name[length] == ':' &&
            (!commonest || reason->cases > commonest->cases))
            commonest = reason;
    return commonest;
}

static void warn_of_refusals(Worker *worker, uint32_t queue) {
    SharedState *shared = worker->shared;
    QueueState *state = &shared->queue_states[queue];
    shared_lock(&shared->state);
    Tally row = shared->run.targets[queue];
    bool is_due = !state->warned_of_refusals && row.cases >= CASES_TO_JUDGE_BY &&
                  2 * (row.rejected + row.unsupported) > row.cases;
    const Tally *reason = is_due ? commonest_refusal(&shared->run, row.name) : NULL;
    state->warned_of_refusals |= reason != NULL;
    shared_unlock(&shared->state);
    if (!reason)
        return;
    campaign_note(worker->campaign,
                  "the target %s has rejected %" PRIu64 " of its first %" PRIu64 " cases, most often with:%s", row.name,
                  row.rejected + row.unsupported, row.cases, reason->name + strlen(row.name) + 1);
    campaign_note(worker->campaign, "  --types, --ops and --without keep cases to what a compiler takes");
}

static void tally(Worker *worker, uint32_t queue, const Case *tried, CaseRun run) {
    SharedState *shared = worker->shared;
    const Outcome *outcome = run.outcome;
    Tally *row = &shared->run.targets[queue];
    bool expected = outcome->verdict == VERDICT_REJECTED && tried->grade == GRADE_TEXT;
    shared_lock(&shared->state);
    shared->run.now.cases += run.count;
    row->cases += run.count;
    row->seconds += outcome->cpu_seconds;
    row->blocks += outcome->new_blocks;
    row->rejected += outcome->verdict == VERDICT_REJECTED && !expected;
    row->unsupported += outcome->verdict == VERDICT_UNSUPPORTED || outcome->verdict == VERDICT_CANNOT_RUN;
    shared_unlock(&shared->state);
    if (outcome->verdict == VERDICT_PASSED || outcome->verdict == VERDICT_FINDING || expected)
        return;
    dismiss_case(worker, (FailedRun){tried->recipe, tried->text, outcome->log}, "%s: %s", row->name,
                 outcome->signature);
    warn_of_refusals(worker, queue);
}

static void keep(Worker *worker, const Case *tried, uint32_t blocks, double seconds) {
    Origin origin = {tried->recipe->target, tried->grade, record_recipe_text(&worker->arena, tried->recipe)};
    pool_add(worker, tried->text, &origin, case_worth(tried) * blocks, seconds);
}

static bool is_aimed(const Worker *worker, uint32_t queue) {
    return target_is_aimed(worker->campaign->queues.items[queue].target);
}

double case_conclude(Worker *worker, uint32_t queue, const Case *tried, CaseRun run) {
    const Outcome *outcome = run.outcome;
    uint32_t blocks = is_aimed(worker, queue) ? outcome->pass_blocks : outcome->new_blocks;
    if (outcome->verdict == VERDICT_INTERRUPTED)
        return 0;
    /* A run that sleeps uses no processor time and wastes the worker's all the same. */
    bool stalled = outcome->verdict == VERDICT_FINDING && outcome->kind == FINDING_HANG;
    double seconds = stalled ? run.wall_seconds : outcome->cpu_seconds;
    tally(worker, queue, tried, run);
    passes_count(worker, tried->recipe, run.count, 0);
    if (outcome->verdict == VERDICT_CANNOT_RUN)
        run_line_note_refusal(worker, tried->run_line);
    scheduler_note_start(worker, queue, outcome->verdict == VERDICT_CANNOT_RUN ? outcome->signature : NULL);
    bool useful =
        outcome->verdict == VERDICT_PASSED || (outcome->verdict == VERDICT_REJECTED && tried->grade == GRADE_TEXT);
    if (useful && blocks && run.may_keep && worker->options->guided && !worker->options->seeds_only)
        keep(worker, tried, blocks, seconds);
    double triage_start = clock_wall();
    Triaged triaged = outcome->verdict == VERDICT_FINDING ? triage(worker, queue, tried, outcome) : TRIAGED_NOTHING;
    bool is_new = triaged == TRIAGED_NEW;
    worker->discovery_seconds += is_new ? clock_wall() - triage_start : 0;
    if (run.count == 1)
        scheduler_note_time(worker, queue, outcome->cpu_seconds, stalled && triaged != TRIAGED_NOTHING);
    double reward = case_worth(tried) * (blocks + (is_new ? FINDING_REWARD : 0));
    if (tried->ancestor)
        pool_credit(worker, tried->ancestor, useful ? reward : 0, useful ? seconds : useless_mutant_multiple * seconds);
    shared_lock(&worker->shared->state);
    rewards_record(&worker->shared->rewards, &tried->tags, seconds, reward, !useful && !is_new);
    shared_unlock(&worker->shared->state);
    return reward;
}

double case_run(Worker *worker, uint32_t queue, const Case *tried) {
    *runner_limits(worker->runner) = scheduler_screening_limits(worker, queue, 1);
    double start = clock_wall();
    Outcome outcome =
        runner_run(worker->runner, tried->recipe, tried->text, is_aimed(worker, queue) ? LAUNCH_TRACED : LAUNCH_GUIDED);
    return case_conclude(worker, queue, tried, (CaseRun){&outcome, clock_wall() - start, .count = 1, .may_keep = true});
}

#include "campaign/workers/wrapped_run.h"

#include "campaign/cases/wrapped.h"
#include "campaign/schedule/scheduler.h"
#include "campaign/triage/triage.h"
#include "campaign/workers/case_run.h"
#include "core/base/clock.h"

enum {
    /* Enough to find two or three functions that fail. If more do, the rest of the batch is left unchecked and
       uncounted. */
    MOST_RUNS = 40,
    FUNCTIONS_IN_A_PROGRAM = 32, /* that take a compiler about as long as one of its other cases */
};

typedef struct {
    Worker *worker;
    uint32_t queue;
    WrappedBatch batch;
    uint32_t runs;
    double reward;
} WrappedRun;

static void charge(WrappedRun *run, const Outcome *outcome) {
    SharedState *shared = run->worker->shared;
    shared_lock(&shared->state);
    shared->run.targets[run->queue].seconds += outcome->cpu_seconds;
    shared->run.targets[run->queue].blocks += outcome->new_blocks;
    shared_unlock(&shared->state);
}

/* Halving would only lead to what is known already, or to a fault of the command itself. */
static bool is_explained(Worker *worker, const Outcome *outcome) {
    return outcome->verdict == VERDICT_CANNOT_RUN || outcome->verdict == VERDICT_INTERRUPTED ||
           (outcome->verdict == VERDICT_FINDING && outcome->kind != FINDING_WRONG_RESULT &&
            triage_knows(worker, outcome));
}

/* Runs some functions and counts them. True if that met a failure, or if it cannot tell. */
static bool settle(WrappedRun *run, uint32_t first, uint32_t count) {
    Worker *worker = run->worker;
    Case part;
    if (++run->runs > MOST_RUNS || worker_must_stop(worker) ||
        !wrapped_batch_part(worker, &run->batch, first, count, &part))
        return true;
    *runner_limits(worker->runner) = scheduler_screening_limits(worker, run->queue, 1 + count / FUNCTIONS_IN_A_PROGRAM);
    double start = clock_wall();
    Outcome outcome = runner_run(worker->runner, part.recipe, part.text, LAUNCH_GUIDED);
    bool failed = outcome.verdict != VERDICT_PASSED;
    CaseRun ran = {&outcome, clock_wall() - start, .count = failed ? 1 : count};
    outcome.log = arena_copy(&worker->arena, outcome.log);
    if (failed && count > 1 && !is_explained(worker, &outcome)) {
        bool in_first = settle(run, first, count / 2), in_second = settle(run, first + count / 2, count - count / 2);
        /* Too many functions together may pass any limit, but a crash or a wrong result that takes several is a bug. */
        if (in_first || in_second || outcome.verdict != VERDICT_FINDING || outcome.kind == FINDING_HANG ||
            outcome.kind == FINDING_MEMORY) {
            charge(run, &outcome);
            return true;
        }
    }
    run->reward += case_conclude(worker, run->queue, &part, ran);
    return failed;
}

double wrapped_turn(Worker *worker, uint32_t queue) {
    arena_reset(&worker->arena);
    WrappedRun run = {worker, queue,
                      .batch = wrapped_batch_make(worker, worker->campaign->queues.items[queue].target,
                                                  scheduler_wrapped_left(worker, queue))};
    if (run.batch.count)
        settle(&run, 0, run.batch.count);
    else if (run.batch.recipe)
        worker->shared->queue_states[queue].takes_no_wrapped = true;
    return run.reward;
}

#include "campaign/workers/worker_loop.h"
#include "campaign/cases/batch_make.h"
#include "campaign/cases/batch_mutate.h"
#include "campaign/cases/seeds.h"
#include "campaign/large/turn.h"
#include "campaign/schedule/reduction_scheduler.h"
#include "campaign/schedule/scheduler.h"
#include "campaign/triage/known.h"
#include "campaign/workers/batch_run.h"
#include "campaign/workers/case_run.h"
#include "campaign/workers/parser_harness.h"
#include "campaign/workers/wrapped_run.h"
#include "core/base/clock.h"
#include "core/base/hash.h"

#include <malloc.h>
#include <math.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    MOST_ATTEMPTS = 200,          /* at making a case that suits the target, before that counts as a failed start */
    DRAWN_RECIPES_FOR_A_SEED = 2, /* besides the plain one, for a user's seed that is a self-checking program */
    OWN_SECONDS_FOR_A_TURN = 300, /* of CPU time in phistress itself, past which it must be in a loop */
    IDLE_MICROSECONDS = 100000,
    KEPT_HEAP_BYTES = 64 << 20,

    /* A batch is followed by one of mutants, and that by another, up to this many. */
    MOST_GENERATIONS = 4,
};

/* The length of a turn: a few cases, so that even a short campaign reaches every target. The harness is a process that
 * must be woken and have its files collected, so it gets longer. */
static const double queue_seconds = 0.2, harness_seconds = 0.5;

/* The user's seeds are first run as they are. That may take a head start, which is a share of a timed campaign up to a
 * limit, and then `seed_share` of the time, so that a huge directory does not hold up everything else. */
static const double seed_share = 0.3, seed_head_start = 0.2, longest_head_start = 30;

static const char no_case_suits[] = "no case with these options suits it";

static bool fuzzing_is_over(const Worker *worker) {
    return worker->options->cases && worker->shared->run.now.cases >= worker->options->cases;
}

/* Most of a batch's time may be our own, so that counts towards its target's. */
static void charge_own_time(Worker *worker, uint32_t queue, double since) {
    shared_lock(&worker->shared->state);
    worker->shared->run.targets[queue].seconds += clock_cpu() - since;
    shared_unlock(&worker->shared->state);
}

/* A seed as it is, or any case of a target that takes no batches. */
static double try_whole(Worker *worker, uint32_t queue, const Case *tried) {
    if (!queue_takes_batches(&worker->campaign->queues.items[queue]))
        return case_run(worker, queue, tried);
    double start = clock_cpu();
    Batch *batch = batch_of_case(worker, tried);
    if (!batch && worker->options->seeds_only)
        scheduler_note_start(worker, queue, "its seeds define no function that is visible outside them");
    if (!batch)
        return 0;
    double reward = batch_run(worker, queue, batch);
    charge_own_time(worker, queue, start);
    return reward;
}

/* One batch, and its descendants. */
static double batch_turn(Worker *worker, uint32_t queue) {
    const Target *target = worker->campaign->queues.items[queue].target;
    double reward = 0, start = clock_cpu();
    Batch *batch = NULL;
    for (int attempts = 0; !batch && !worker_must_stop(worker); attempts++) {
        uint32_t most = scheduler_cases_left(worker, queue);
        if (attempts == MOST_ATTEMPTS)
            scheduler_note_start(worker, queue, no_case_suits);
        if (attempts == MOST_ATTEMPTS || !most)
            break;
        arena_reset(&worker->arena);
        batch = batch_make(worker, target, most);
    }
    for (int generation = 1; batch; generation++) {
        reward += batch_run(worker, queue, batch);
        uint32_t most = worker_must_stop(worker) ? 0 : scheduler_cases_left(worker, queue);
        batch = most && generation < MOST_GENERATIONS ? batch_mutate(worker, target, batch, most) : NULL;
    }
    charge_own_time(worker, queue, start);
    return reward;
}

static bool next_case(Worker *worker, uint32_t queue, Case *made) {
    const Campaign *campaign = worker->campaign;
    const Target *target = campaign->queues.items[queue].target;
    if (!worker->options->seeds_only)
        return case_make(worker, target, made);
    shared_lock(&worker->shared->state);
    uint32_t turn = worker->shared->queue_states[queue].next_seed++;
    shared_unlock(&worker->shared->state);
    return campaign->user_seed_count && case_from_seed(worker, target, turn % campaign->user_seed_count, false, made);
}

static double case_turn(Worker *worker, uint32_t queue) {
    Case made;
    int attempts = 0;
    do
        arena_reset(&worker->arena);
    while (!next_case(worker, queue, &made) && ++attempts < MOST_ATTEMPTS && !worker_must_stop(worker));
    if (attempts == MOST_ATTEMPTS)
        scheduler_note_start(worker, queue, no_case_suits);
    return attempts == MOST_ATTEMPTS || worker_must_stop(worker) ? 0 : try_whole(worker, queue, &made);
}

/* A program, or a batch of wrapped functions if those are due. */
static double program_turn(Worker *worker, uint32_t queue) {
    bool wraps = scheduler_wraps_next(worker, queue);
    double start = clock_wall(), own_start = clock_cpu(), discovering = worker->discovery_seconds;
    double reward = wraps ? wrapped_turn(worker, queue) : case_turn(worker, queue);
    if (wraps)
        charge_own_time(worker, queue, own_start);
    scheduler_note_program(worker, queue, wraps, clock_wall() - start - (worker->discovery_seconds - discovering));
    return reward;
}

static double target_turn(Worker *worker, uint32_t queue) {
    bool makes_batches = queue_takes_batches(&worker->campaign->queues.items[queue]) && !worker->options->seeds_only;
    double reward = 0, end = clock_wall() + queue_seconds;
    do
        reward += makes_batches ? batch_turn(worker, queue) : program_turn(worker, queue);
    while (clock_wall() < end && !worker_must_stop(worker) && scheduler_cases_left(worker, queue) &&
           !worker->shared->queue_states[queue].retired);
    return reward;
}

static void queue_turn(Worker *worker) {
    uint32_t queue = 0;
    if (!scheduler_next(worker, &queue)) {
        usleep(IDLE_MICROSECONDS);
        return;
    }
    double start = clock_wall();
    worker->discovery_seconds = 0;
    double reward = worker->campaign->queues.items[queue].is_harness
                        ? parser_harness_turn(worker, queue, harness_seconds)
                        : target_turn(worker, queue);
    /* Confirming a new hang can take a minute. Charged for that, the target that found it would wait for several. */
    scheduler_charge(worker, queue, clock_wall() - start - worker->discovery_seconds, reward);
}

static bool claim_seed(Worker *worker, uint32_t *seed) {
    const Campaign *campaign = worker->campaign;
    SharedState *shared = worker->shared;
    double deadline = worker->options->deadline;
    double head_start =
        deadline > 0 ? fmin(longest_head_start, seed_head_start * (deadline - campaign->started)) : longest_head_start;
    shared_lock(&shared->state);
    *seed = shared->next_seed;
    bool claimed = *seed < campaign->user_seed_count &&
                   shared->seed_seconds <= head_start + seed_share * campaign_worker_seconds(campaign);
    shared->next_seed += claimed;
    shared_unlock(&shared->state);
    return claimed;
}

/* Gives one of the user's seeds, as it is, to each target that can take it. */
static bool seed_turn(Worker *worker) {
    uint32_t seed;
    if (worker->options->seeds_only || !claim_seed(worker, &seed))
        return false;
    double start = clock_wall();
    for (uint32_t queue = 0; queue < worker->campaign->queues.count; queue++) {
        const Queue *each = &worker->campaign->queues.items[queue];
        for (int run = 0; !each->is_harness && run <= DRAWN_RECIPES_FOR_A_SEED && !worker_must_stop(worker); run++) {
            Case made;
            arena_reset(&worker->arena);
            if (case_from_seed(worker, each->target, seed, run == 0, &made))
                try_whole(worker, queue, &made);
            if (made.grade < GRADE_SELF_CHECKING)
                break;
        }
    }
    shared_lock(&worker->shared->state);
    worker->shared->seed_seconds += clock_wall() - start;
    shared_unlock(&worker->shared->state);
    return true;
}

/* Should phistress's own code loop, SIGVTALRM ends the worker, and the supervisor starts another. */
static void wind_watchdog(void) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = OWN_SECONDS_FOR_A_TURN}, NULL);
}

void worker_loop(const Campaign *campaign, uint32_t index) {
    const CampaignOptions *options = campaign->options;
    Worker worker = {campaign, options, campaign->shared, .index = index};
    Diagnostic diagnostic;
    /* Each batch takes and frees some megabytes, and faulting them in anew would add about 7% to its time. */
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES / 4);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    worker.choice = choice_from_seed(hash_pair(worker_draw_seed(&worker), index));
    worker.runner = runner_open(options->toolchain, (RunnerOptions){options->limits, options->stop, campaign->coverage},
                                &diagnostic);
    Baseline baseline = {options->toolchain, .toolchain = options->baseline};
    worker.baseline = options->baseline ? &baseline : NULL;
    if (worker.runner && worker.baseline)
        baseline.runner = runner_open(options->baseline, (RunnerOptions){.stop = options->stop}, &diagnostic);
    if (!worker.runner || (worker.baseline && !baseline.runner))
        shared_fail(worker.shared, &diagnostic);
    while (!worker_must_stop(&worker)) {
        bool over = fuzzing_is_over(&worker);
        wind_watchdog();
        arena_reset(&worker.arena);
        if (known_turn(&worker) || reduction_scheduler_turn(&worker, over))
            continue;
        if (over)
            break;
        if (!seed_turn(&worker) && !large_turn(&worker))
            queue_turn(&worker);
    }
    parser_harness_close(&worker);
    runner_close(baseline.runner);
    runner_close(worker.runner);
    arena_free(&worker.arena);
}

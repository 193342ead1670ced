#include "campaign/schedule/scheduler.h"

#include <math.h>

enum {
    /* A queue is dropped after this many failures to start in a row. One recipe may fail by itself, as on a flag that
     * this version lacks, but the harness always starts in the same way. */
    MOST_FAILED_STARTS = 50,
    MOST_FAILED_HARNESS_STARTS = 5,
    REMEMBERED_CASES = 50, /* that a queue's usual time, and its share of hangs, are averaged over */
    HARNESS_HEADROOM = 2,  /* this many times its share of the workers may run the harness: guidance can raise it */
};

/* Of the parser's time. The harness tries far more inputs a second, but only llvm-as gets the mutants that must be
 * rejected, and reads back what it wrote. */
static const double harness_share = 0.85;

/* Whoever gives tests of opt as seeds wants to know about their passes. These multiply the weights of the targets that
 * follow RUN lines: the one that takes batches, and the other. */
static const double batches_of_tests_factor = 12, tests_factor = 2;

/* Under --passes, batches find by far the most in a second. */
static const double aimed_batches_factor = 4;

/* Of the time of a target that takes only programs. Wrapped functions try far more transformations in a second, but
 * only whole programs have large phis. Whoever names seeds wants them used. */
static const double wrapped_share = 0.8, wrapped_share_with_seeds = 0.3;

/* Under --cases, a batch of them gets at most this share of the cases. */
static const double wrapped_share_of_cases = 0.25;

/* The time constant with which a queue's reward decays, in seconds of its own time, and the time that is added to every
 * queue's so that a new one has a rate. */
static const double reward_memory = 10, prior_seconds = 0.1;

/* The bounds on how guidance scales a queue's weight. Coverage says nothing of wrong results, so none may starve. */
static const double least_boost = 0.4, most_boost = 3;

/* A case's first run is cut short at `multiple` times the queue's usual time, but not before `least_seconds`. `guess`
 * counts as one case towards that usual time. What is cut short is run again under the full limit, if it may be new. */
typedef struct {
    double multiple, least_seconds, guess;
} Screening;

/* Each known hang costs the whole screening time, so that shrinks once more than this share of cases meet one. */
static const double common_hang_share = 0.01;
static const Screening generous = {15, 0.5, 0.2}, while_known_hangs_are_common = {5, 0.1, 0.02};

/* A sleeping process is given this multiple of the screening time. */
static const double wall_multiple = 2;

static void add_queue(Arena *arena, Campaign *campaign, Queue queue) {
    if (campaign->queues.count + 1 == PROGRESS_TARGETS)
        return;
    progress_target(&campaign->shared->run, queue.is_harness ? HARNESS_QUEUE : queue.target->name);
    VECTOR_PUSH(arena, campaign->queues, queue);
}

void scheduler_open(Arena *arena, Campaign *campaign, bool with_harness) {
    for (uint32_t i = 0; i < campaign->options->targets.count; i++) {
        const Target *target = campaign->options->targets.items[i];
        double weight = target->weight ? target->weight : TARGET_USUAL_WEIGHT;
        if (campaign->seeds_are_tests && target->takes_advice)
            weight *= target->takes & TAKES_BATCHES ? batches_of_tests_factor : tests_factor;
        else if (target_is_aimed(target) && target->takes & TAKES_BATCHES)
            weight *= aimed_batches_factor;
        bool split = with_harness && !subset_is_limited(&target->subset) && strcmp(target->name, "parser") == 0;
        add_queue(arena, campaign, (Queue){target, false, split ? weight * (1 - harness_share) : weight});
        if (split)
            add_queue(arena, campaign, (Queue){target, true, weight * harness_share});
    }
}

uint32_t scheduler_cases_left(const Worker *worker, uint32_t queue) {
    const Queue *queues = worker->campaign->queues.items;
    const SharedState *shared = worker->shared;
    double limit = (double)worker->options->cases, left = limit - (double)shared->run.now.cases, total = 0;
    for (uint32_t i = 0; i < worker->campaign->queues.count; i++)
        total += (shared->queue_states[i].retired && i != queue) || queues[i].is_harness ? 0 : queues[i].weight;
    if (queue_takes_batches(&queues[queue]))
        left = fmin(left, ceil(limit * queues[queue].weight / total) - (double)shared->run.targets[queue].cases);
    return worker->options->cases ? (uint32_t)fmax(0, fmin(left, UINT32_MAX)) : UINT32_MAX;
}

uint32_t scheduler_wrapped_left(const Worker *worker, uint32_t queue) {
    double most = wrapped_share_of_cases * (double)worker->options->cases / worker->campaign->queues.count;
    return worker->options->cases ? (uint32_t)fmin(most, scheduler_cases_left(worker, queue)) : UINT32_MAX;
}

/* Under --passes, refine has such functions to itself. */
bool scheduler_wraps_next(const Worker *worker, uint32_t queue) {
    const Target *target = worker->campaign->queues.items[queue].target;
    const QueueState *state = &worker->shared->queue_states[queue];
    double share = worker->campaign->user_seed_count ? wrapped_share_with_seeds : wrapped_share;
    if (target->takes != TAKES_GENERATED || target_is_aimed(target) || subset_is_limited(&target->subset) ||
        state->takes_no_wrapped || campaign_is_shaped(worker->options) || worker->options->seeds_only ||
        scheduler_wrapped_left(worker, queue) < 2)
        return false;
    return state->wrapped_seconds < share * (state->wrapped_seconds + state->program_seconds);
}

void scheduler_note_program(Worker *worker, uint32_t queue, bool wrapped, double seconds) {
    QueueState *state = &worker->shared->queue_states[queue];
    shared_lock(&worker->shared->state);
    *(wrapped ? &state->wrapped_seconds : &state->program_seconds) += seconds;
    shared_unlock(&worker->shared->state);
}

/* Each worker that runs the harness keeps a large process, so no more do than its share calls for. */
static bool may_use(const Worker *worker, uint32_t queue) {
    const Queue *queues = worker->campaign->queues.items;
    double total = 0;
    for (uint32_t i = 0; i < worker->campaign->queues.count; i++)
        total += queues[i].weight;
    return !worker->shared->queue_states[queue].retired && scheduler_cases_left(worker, queue) &&
           (!queues[queue].is_harness ||
            worker->index < HARNESS_HEADROOM * worker->options->jobs * queues[queue].weight / total);
}

bool scheduler_next(Worker *worker, uint32_t *queue) {
    const QueueState *queue_states = worker->shared->queue_states;
    bool found = false;
    shared_lock(&worker->shared->state);
    for (uint32_t i = 0; i < worker->campaign->queues.count; i++)
        if ((!found || queue_states[i].turn < queue_states[*queue].turn) && may_use(worker, i)) {
            *queue = i;
            found = true;
        }
    shared_unlock(&worker->shared->state);
    return found;
}

static double rate_of(const QueueState *state) { return state->reward / (state->recent_seconds + prior_seconds); }

/* The factor on a queue's weight: its rate of reward over the mean rate. Only queues with coverage compete in this way,
 * since the others cannot show what they reach. */
static double boost_of(const Worker *worker, uint32_t queue) {
    const QueueState *queue_states = worker->shared->queue_states;
    double rates = 0, weights = 0;
    for (uint32_t i = 0; i < worker->campaign->queues.count; i++)
        if (queue_states[i].covered) {
            rates += worker->campaign->queues.items[i].weight * rate_of(&queue_states[i]);
            weights += worker->campaign->queues.items[i].weight;
        }
    if (!worker->options->guided || !queue_states[queue].covered || rates <= 0)
        return 1;
    return fmin(most_boost, fmax(least_boost, rate_of(&queue_states[queue]) * weights / rates));
}

void scheduler_charge(Worker *worker, uint32_t queue, double seconds, double reward) {
    QueueState *state = &worker->shared->queue_states[queue];
    double kept = exp(-seconds / reward_memory);
    shared_lock(&worker->shared->state);
    state->recent_seconds = state->recent_seconds * kept + seconds;
    state->reward = state->reward * kept + reward;
    state->covered = worker->shared->run.targets[queue].blocks > 0;
    state->turn += seconds / (worker->campaign->queues.items[queue].weight * boost_of(worker, queue));
    shared_unlock(&worker->shared->state);
}

void scheduler_note_start(Worker *worker, uint32_t queue, const char *failure) {
    SharedState *shared = worker->shared;
    QueueState *state = &shared->queue_states[queue];
    uint32_t limit = worker->campaign->queues.items[queue].is_harness ? MOST_FAILED_HARNESS_STARTS : MOST_FAILED_STARTS;
    bool any_left = false;
    shared_lock(&shared->state);
    state->failed_starts = failure ? state->failed_starts + 1 : 0;
    bool retiring = !state->retired && state->failed_starts == limit;
    state->retired |= retiring;
    for (uint32_t i = 0; retiring && i < worker->campaign->queues.count; i++)
        any_left |= !shared->queue_states[i].retired;
    shared_unlock(&shared->state);
    if (!retiring)
        return;
    Diagnostic cause;
    diagnostic_fail(&cause, "cannot go on with the target %s: %s", shared->run.targets[queue].name, failure);
    if (any_left)
        campaign_note(worker->campaign, "%s", cause.message);
    else
        shared_fail(shared, &cause);
}

void scheduler_note_time(Worker *worker, uint32_t queue, double seconds, bool known_hang) {
    QueueState *state = &worker->shared->queue_states[queue];
    shared_lock(&worker->shared->state);
    state->hang_share += (known_hang - state->hang_share) / REMEMBERED_CASES;
    if (!known_hang) {
        state->timed_cases += state->timed_cases < REMEMBERED_CASES;
        state->case_seconds += (seconds - state->case_seconds) / state->timed_cases;
    }
    shared_unlock(&worker->shared->state);
}

Limits scheduler_screening_limits(const Worker *worker, uint32_t queue, uint32_t cases) {
    Limits limits = limits_complete(worker->options->limits);
    const QueueState *state = &worker->shared->queue_states[queue];
    const Screening *screening = state->hang_share > common_hang_share ? &while_known_hangs_are_common : &generous;
    double usual = (state->case_seconds * state->timed_cases + screening->guess) / (state->timed_cases + 1);
    double seconds = cases * fmax(screening->least_seconds, screening->multiple * usual);
    limits.cpu_seconds = fmin(limits.cpu_seconds, seconds);
    limits.wall_seconds = fmin(limits.wall_seconds, wall_multiple * seconds);
    return limits;
}

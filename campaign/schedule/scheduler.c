#include "campaign/schedule/scheduler.h"

#include <math.h>

enum { MOST_FAILED_STARTS = 50, MOST_FAILED_HARNESS_STARTS = 5, REMEMBERED_CASES = 50 };

static const double harness_share = 0.85; /* of the parser's time; the rest goes to mutants for llvm-as */
static const double reward_memory = 10;   /* in seconds of the lane's own time */
static const double least_boost = 0.4, most_boost = 3;

/* A case's first run may take this multiple of the usual time, and at least this long. Until a target has a few cases
 * that ended, `guess` stands for the usual time. */
typedef struct {
    double multiple, least_seconds, guess;
} Screening;

static const double common_hang_share = 0.01;
static const Screening generous = {15, 0.5, 0.2}, while_known_hangs_are_common = {5, 0.1, 0.02};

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
        bool split = with_harness && strcmp(target->name, "parser") == 0;
        add_queue(arena, campaign, (Queue){target, false, split ? weight * (1 - harness_share) : weight});
        if (split)
            add_queue(arena, campaign, (Queue){target, true, weight * harness_share});
    }
}

/* Each worker that runs the harness keeps a large process, so no more do than its share calls for. */
static bool may_use(const Worker *worker, uint32_t queue) {
    const Queue *queues = worker->campaign->queues.items;
    double total = 0;
    for (uint32_t i = 0; i < worker->campaign->queues.count; i++)
        total += queues[i].weight;
    return !worker->shared->queue_states[queue].retired &&
           (!queues[queue].is_harness || worker->index < 2 * worker->options->jobs * queues[queue].weight / total);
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

static double rate_of(const QueueState *queue_state) {
    return queue_state->reward / (queue_state->recent_seconds + 0.1);
}

/* Lanes with coverage compete for their joint share. The others cannot show what they yield, and keep theirs. */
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
    QueueState *queue_state = &worker->shared->queue_states[queue];
    double kept = exp(-seconds / reward_memory);
    shared_lock(&worker->shared->state);
    queue_state->recent_seconds = queue_state->recent_seconds * kept + seconds;
    queue_state->reward = queue_state->reward * kept + reward;
    queue_state->covered = worker->shared->run.targets[queue].blocks > 0;
    queue_state->turn += seconds / (worker->campaign->queues.items[queue].weight * boost_of(worker, queue));
    shared_unlock(&worker->shared->state);
}

void scheduler_note_start(Worker *worker, uint32_t queue, const char *failure) {
    SharedState *shared = worker->shared;
    QueueState *queue_state = &shared->queue_states[queue];
    uint32_t limit = worker->campaign->queues.items[queue].is_harness ? MOST_FAILED_HARNESS_STARTS : MOST_FAILED_STARTS;
    bool any_left = false;
    shared_lock(&shared->state);
    queue_state->failed_starts = failure ? queue_state->failed_starts + 1 : 0;
    bool retiring = !queue_state->retired && queue_state->failed_starts == limit;
    queue_state->retired |= retiring;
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
    QueueState *queue_state = &worker->shared->queue_states[queue];
    shared_lock(&worker->shared->state);
    queue_state->hang_share += (known_hang - queue_state->hang_share) / REMEMBERED_CASES;
    if (!known_hang) {
        queue_state->timed_cases += queue_state->timed_cases < REMEMBERED_CASES;
        queue_state->case_seconds += (seconds - queue_state->case_seconds) / queue_state->timed_cases;
    }
    shared_unlock(&worker->shared->state);
}

Limits scheduler_screening_limits(const Worker *worker, uint32_t queue) {
    Limits limits = limits_complete(worker->options->limits);
    const QueueState *queue_state = &worker->shared->queue_states[queue];
    const Screening *screening =
        queue_state->hang_share > common_hang_share ? &while_known_hangs_are_common : &generous;
    double usual =
        (queue_state->case_seconds * queue_state->timed_cases + screening->guess) / (queue_state->timed_cases + 1);
    double seconds = fmax(screening->least_seconds, screening->multiple * usual);
    limits.cpu_seconds = fmin(limits.cpu_seconds, seconds);
    limits.wall_seconds = fmin(limits.wall_seconds, 2 * seconds);
    return limits;
}

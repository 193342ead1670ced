#include "campaign/lanes.h"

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

static void add_lane(Arena *arena, Campaign *campaign, Lane lane) {
    if (campaign->lanes.count + 1 == PROGRESS_TARGETS)
        return;
    progress_target(&campaign->ledger->run, lane.is_harness ? HARNESS_LANE : lane.target->name);
    VECTOR_PUSH(arena, campaign->lanes, lane);
}

void lanes_open(Arena *arena, Campaign *campaign, bool with_harness) {
    for (uint32_t i = 0; i < campaign->options->targets.count; i++) {
        const Target *target = campaign->options->targets.items[i];
        double weight = target->weight ? target->weight : 10;
        bool split = with_harness && strcmp(target->name, "parser") == 0;
        add_lane(arena, campaign, (Lane){target, false, split ? weight * (1 - harness_share) : weight});
        if (split)
            add_lane(arena, campaign, (Lane){target, true, weight * harness_share});
    }
}

/* Each worker that runs the harness keeps a large process, so no more do than its share calls for. */
static bool may_use(const Worker *worker, uint32_t lane) {
    const Lane *lanes = worker->campaign->lanes.items;
    double total = 0;
    for (uint32_t i = 0; i < worker->campaign->lanes.count; i++)
        total += lanes[i].weight;
    return !worker->ledger->standings[lane].retired &&
           (!lanes[lane].is_harness || worker->index < 2 * worker->options->jobs * lanes[lane].weight / total);
}

bool lanes_next(Worker *worker, uint32_t *lane) {
    const Standing *standings = worker->ledger->standings;
    bool found = false;
    ledger_lock(&worker->ledger->state);
    for (uint32_t i = 0; i < worker->campaign->lanes.count; i++)
        if ((!found || standings[i].turn < standings[*lane].turn) && may_use(worker, i)) {
            *lane = i;
            found = true;
        }
    ledger_unlock(&worker->ledger->state);
    return found;
}

static double rate_of(const Standing *standing) { return standing->reward / (standing->recent_seconds + 0.1); }

/* Lanes with coverage compete for their joint share. The others cannot show what they yield, and keep theirs. */
static double boost_of(const Worker *worker, uint32_t lane) {
    const Standing *standings = worker->ledger->standings;
    double rates = 0, weights = 0;
    for (uint32_t i = 0; i < worker->campaign->lanes.count; i++)
        if (standings[i].covered) {
            rates += worker->campaign->lanes.items[i].weight * rate_of(&standings[i]);
            weights += worker->campaign->lanes.items[i].weight;
        }
    if (!worker->options->guided || !standings[lane].covered || rates <= 0)
        return 1;
    return fmin(most_boost, fmax(least_boost, rate_of(&standings[lane]) * weights / rates));
}

void lanes_charge(Worker *worker, uint32_t lane, double seconds, double reward) {
    Standing *standing = &worker->ledger->standings[lane];
    double kept = exp(-seconds / reward_memory);
    ledger_lock(&worker->ledger->state);
    standing->recent_seconds = standing->recent_seconds * kept + seconds;
    standing->reward = standing->reward * kept + reward;
    standing->covered = worker->ledger->run.targets[lane].blocks > 0;
    standing->turn += seconds / (worker->campaign->lanes.items[lane].weight * boost_of(worker, lane));
    ledger_unlock(&worker->ledger->state);
}

void lanes_note_start(Worker *worker, uint32_t lane, const char *failure) {
    Ledger *ledger = worker->ledger;
    Standing *standing = &ledger->standings[lane];
    uint32_t limit = worker->campaign->lanes.items[lane].is_harness ? MOST_FAILED_HARNESS_STARTS : MOST_FAILED_STARTS;
    bool any_left = false;
    ledger_lock(&ledger->state);
    standing->failed_starts = failure ? standing->failed_starts + 1 : 0;
    bool retiring = !standing->retired && standing->failed_starts == limit;
    standing->retired |= retiring;
    for (uint32_t i = 0; retiring && i < worker->campaign->lanes.count; i++)
        any_left |= !ledger->standings[i].retired;
    ledger_unlock(&ledger->state);
    if (!retiring)
        return;
    Diagnostic cause;
    diagnostic_fail(&cause, "cannot go on with the target %s: %s", ledger->run.targets[lane].name, failure);
    if (any_left)
        campaign_note(worker->campaign, "%s", cause.message);
    else
        ledger_fail(ledger, &cause);
}

void lanes_note_time(Worker *worker, uint32_t lane, double seconds, bool known_hang) {
    Standing *standing = &worker->ledger->standings[lane];
    ledger_lock(&worker->ledger->state);
    standing->hang_share += (known_hang - standing->hang_share) / REMEMBERED_CASES;
    if (!known_hang) {
        standing->timed_cases += standing->timed_cases < REMEMBERED_CASES;
        standing->case_seconds += (seconds - standing->case_seconds) / standing->timed_cases;
    }
    ledger_unlock(&worker->ledger->state);
}

Limits lanes_screening_limits(const Worker *worker, uint32_t lane) {
    Limits limits = limits_complete(worker->options->limits);
    const Standing *standing = &worker->ledger->standings[lane];
    const Screening *screening = standing->hang_share > common_hang_share ? &while_known_hangs_are_common : &generous;
    double usual = (standing->case_seconds * standing->timed_cases + screening->guess) / (standing->timed_cases + 1);
    double seconds = fmax(screening->least_seconds, screening->multiple * usual);
    limits.cpu_seconds = fmin(limits.cpu_seconds, seconds);
    limits.wall_seconds = fmin(limits.wall_seconds, 2 * seconds);
    return limits;
}

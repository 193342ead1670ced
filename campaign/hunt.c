#include "campaign/hunt.h"
#include "base/clock.h"
#include "base/hash.h"
#include "campaign/lanes.h"
#include "campaign/parser_harness.h"
#include "campaign/pool.h"
#include "campaign/record.h"
#include "campaign/seeds.h"
#include "campaign/shrink.h"
#include "campaign/triage.h"

#include <math.h>
#include <sys/time.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 200, DRAWN_RECIPES_FOR_A_SEED = 2, OWN_SECONDS_FOR_A_TURN = 300 };

static const double lane_seconds = 0.2, harness_seconds = 0.5;
static const double seed_share = 0.3, seed_head_start = 0.2, longest_head_start = 30;

static bool hunting_is_over(const Worker *worker) {
    return worker->options->cases && worker->ledger->run.now.cases >= worker->options->cases;
}

static void tally(Worker *worker, uint32_t lane, const Case *tried, const Outcome *outcome) {
    Ledger *ledger = worker->ledger;
    Tally *row = &ledger->run.targets[lane];
    bool expected = outcome->verdict == VERDICT_REJECTED && tried->grade == GRADE_TEXT;
    ledger_lock(&ledger->state);
    ledger->run.now.cases++;
    row->cases++;
    row->seconds += outcome->cpu_seconds;
    row->blocks += outcome->new_blocks;
    row->rejected += outcome->verdict == VERDICT_REJECTED && !expected;
    row->unsupported += outcome->verdict == VERDICT_UNSUPPORTED || outcome->verdict == VERDICT_CANNOT_RUN;
    ledger_unlock(&ledger->state);
    if (outcome->verdict != VERDICT_PASSED && outcome->verdict != VERDICT_FINDING && !expected)
        ledger_dismiss(ledger, "%s: %s", row->name, outcome->signature);
}

static void keep(Worker *worker, const Case *tried, const Outcome *outcome, double seconds) {
    Origin origin = {tried->recipe->target, tried->grade, record_recipe_text(&worker->arena, tried->recipe)};
    pool_add(worker, tried->text, &origin, outcome->new_blocks, seconds);
}

/* Returns the reward. */
static double try_case(Worker *worker, uint32_t lane, const Case *tried) {
    *runner_limits(worker->runner) = lanes_screening_limits(worker, lane);
    double start = clock_wall();
    Outcome outcome = runner_run(worker->runner, tried->recipe, tried->text, LAUNCH_GUIDED);
    if (outcome.verdict == VERDICT_INTERRUPTED)
        return 0;
    /* A run that sleeps uses no processor time and wastes the worker's all the same. */
    bool stalled = outcome.verdict == VERDICT_FINDING && outcome.kind == FINDING_HANG;
    double seconds = stalled ? clock_wall() - start : outcome.cpu_seconds;
    tally(worker, lane, tried, &outcome);
    lanes_note_start(worker, lane, outcome.verdict == VERDICT_CANNOT_RUN ? outcome.signature : NULL);
    bool useful =
        outcome.verdict == VERDICT_PASSED || (outcome.verdict == VERDICT_REJECTED && tried->grade == GRADE_TEXT);
    if (useful && outcome.new_blocks && worker->options->guided && !worker->options->seeds_only)
        keep(worker, tried, &outcome, seconds);
    double triage_start = clock_wall();
    Triaged triaged = outcome.verdict == VERDICT_FINDING ? triage(worker, lane, tried, &outcome) : TRIAGED_NOTHING;
    bool is_new = triaged == TRIAGED_NEW;
    worker->discovery_seconds += is_new ? clock_wall() - triage_start : 0;
    lanes_note_time(worker, lane, outcome.cpu_seconds, stalled && triaged != TRIAGED_NOTHING);
    double reward = outcome.new_blocks + (is_new ? FINDING_REWARD : 0);
    if (tried->ancestor)
        pool_credit(worker, tried->ancestor, useful ? reward : 0, useful ? seconds : 4 * seconds);
    ledger_lock(&worker->ledger->state);
    yield_record(&worker->ledger->yields, &tried->traits, seconds, reward, !useful && !is_new);
    ledger_unlock(&worker->ledger->state);
    return reward;
}

static bool next_case(Worker *worker, uint32_t lane, Case *made) {
    const Campaign *campaign = worker->campaign;
    const Target *target = campaign->lanes.items[lane].target;
    if (!worker->options->seeds_only)
        return case_make(worker, target, made);
    ledger_lock(&worker->ledger->state);
    uint32_t turn = worker->ledger->standings[lane].next_seed++;
    ledger_unlock(&worker->ledger->state);
    return campaign->user_seed_count && case_from_seed(worker, target, turn % campaign->user_seed_count, false, made);
}

static double target_turn(Worker *worker, uint32_t lane) {
    double reward = 0, end = clock_wall() + lane_seconds;
    do {
        Case made;
        int attempts = 0;
        do
            arena_reset(&worker->arena);
        while (!next_case(worker, lane, &made) && ++attempts < MOST_ATTEMPTS && !worker_must_stop(worker));
        if (attempts == MOST_ATTEMPTS)
            lanes_note_start(worker, lane, "no case with these options suits it");
        else if (!worker_must_stop(worker))
            reward += try_case(worker, lane, &made);
    } while (clock_wall() < end && !worker_must_stop(worker) && !hunting_is_over(worker) &&
             !worker->ledger->standings[lane].retired);
    return reward;
}

static void lane_turn(Worker *worker) {
    uint32_t lane = 0;
    if (!lanes_next(worker, &lane)) {
        usleep(100000);
        return;
    }
    double start = clock_wall();
    worker->discovery_seconds = 0;
    double reward = worker->campaign->lanes.items[lane].is_harness ? parser_harness_turn(worker, lane, harness_seconds)
                                                                   : target_turn(worker, lane);
    /* Confirming a new hang can take a minute. Charged for that, the target that found it would wait for several. */
    lanes_charge(worker, lane, clock_wall() - start - worker->discovery_seconds, reward);
}

static bool claim_seed(Worker *worker, uint32_t *seed) {
    const Campaign *campaign = worker->campaign;
    Ledger *ledger = worker->ledger;
    double deadline = worker->options->deadline;
    double head_start =
        deadline > 0 ? fmin(longest_head_start, seed_head_start * (deadline - campaign->started)) : longest_head_start;
    ledger_lock(&ledger->state);
    *seed = ledger->next_seed;
    bool claimed = *seed < campaign->user_seed_count &&
                   ledger->seed_seconds <= head_start + seed_share * campaign_worker_seconds(campaign);
    ledger->next_seed += claimed;
    ledger_unlock(&ledger->state);
    return claimed;
}

/* Gives one of the user's seeds, as it is, to each target that can take it. */
static bool seed_turn(Worker *worker) {
    uint32_t seed;
    if (worker->options->seeds_only || !claim_seed(worker, &seed))
        return false;
    double start = clock_wall();
    for (uint32_t lane = 0; lane < worker->campaign->lanes.count; lane++) {
        const Lane *each = &worker->campaign->lanes.items[lane];
        for (int run = 0; !each->is_harness && run <= DRAWN_RECIPES_FOR_A_SEED && !worker_must_stop(worker); run++) {
            Case made;
            arena_reset(&worker->arena);
            if (case_from_seed(worker, each->target, seed, run == 0, &made))
                try_case(worker, lane, &made);
            if (made.grade < GRADE_SELF_CHECKING)
                break;
        }
    }
    ledger_lock(&worker->ledger->state);
    worker->ledger->seed_seconds += clock_wall() - start;
    ledger_unlock(&worker->ledger->state);
    return true;
}

/* Should phistress's own code loop, SIGVTALRM ends the worker, and the supervisor starts another. */
static void wind_watchdog(void) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = OWN_SECONDS_FOR_A_TURN}, NULL);
}

void hunt(const Campaign *campaign, uint32_t index) {
    const CampaignOptions *options = campaign->options;
    Worker worker = {campaign, options, campaign->ledger, .index = index};
    Diagnostic diagnostic;
    worker.choice = choice_from_seed(hash_pair(worker_draw_seed(&worker), index));
    worker.runner = runner_open(options->toolchain, (RunnerOptions){options->limits, options->stop, campaign->coverage},
                                &diagnostic);
    if (!worker.runner) {
        ledger_fail(worker.ledger, &diagnostic);
        return;
    }
    while (!worker_must_stop(&worker)) {
        bool over = hunting_is_over(&worker);
        wind_watchdog();
        arena_reset(&worker.arena);
        if (shrink_turn(&worker, over))
            continue;
        if (over)
            break;
        if (!seed_turn(&worker))
            lane_turn(&worker);
    }
    parser_harness_close(&worker);
    runner_close(worker.runner);
    arena_free(&worker.arena);
}

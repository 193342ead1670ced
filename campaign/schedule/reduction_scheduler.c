#include "campaign/schedule/reduction_scheduler.h"
#include "campaign/triage/record.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "harness/interestingness/by_recipe.h"

#include <math.h>
#include <stdio.h>

/* A finding that fails only on some runs may not do so when its turn comes, and is given up after this many such turns.
 */
enum { TRIES_WHEN_INTERMITTENT = 4 };

/* A turn, in seconds, is as long as all of the finding's earlier turns together, within these bounds. So easy findings
 * finish first, and a hard one cannot keep the others waiting. */
static const double shortest_turn = 3, longest_turn = 30;

/* Every turn ends by confirming its result, which for a hang takes the whole time limit. So a turn lasts at least this
 * many confirmations, and stops early enough for one, with a margin and some time to save it, before the deadline. */
static const double checks_in_a_turn = 5, check_margin = 1.2, spare_seconds = 0.3;

/* In this last share of a timed campaign, up to this many seconds, reduction goes before everything else. */
static const double last_stretch_share = 0.15, longest_last_stretch = 120;

static void enter_finding(SharedState *shared, const Finding *finding) {
    SignatureState *entry = shared_signature(shared, finding->signature);
    if (!entry || entry->name[0])
        return;
    snprintf(entry->name, sizeof entry->name, "%s", file_base_name(finding->directory));
    entry->reduced = finding->reduction_done;
    entry->given_up = finding->kind == FINDING_SLOW;
    entry->check_seconds = finding->kind == FINDING_HANG ? (double)finding->time_limit : 0;
    shared->run.now.findings++;
    shared->run.now.reduced += entry->reduced;
    for (uint32_t i = 0; i < finding->aliases.count; i++) {
        SignatureState *alias = shared_signature(shared, finding->aliases.items[i]);
        if (alias && !alias->name[0])
            alias->same_as = entry;
    }
    Arena arena = {0};
    Reduction reduction;
    if (entry->reduced && record_load(&arena, finding, &reduction, &(Diagnostic){0}))
        entry->duplicate_key = duplicate_key_of(finding->kind, finding->signature, finding->pass, &reduction);
    arena_free(&arena);
}

bool reduction_scheduler_open(const Campaign *campaign, Watcher watcher, Diagnostic *diagnostic) {
    Arena arena = {0};
    Findings findings = {0};
    Strings skipped = {0};
    bool loaded = findings_load(&arena, campaign->store.directory, &findings, &skipped, diagnostic);
    for (uint32_t i = 0; i < findings.count; i++)
        enter_finding(campaign->shared, findings.items[i]);
    for (uint32_t i = 0; i < skipped.count; i++)
        watcher.note(watcher.context, arena_printf(&arena, "skipping a finding: %s", skipped.items[i]));
    arena_free(&arena);
    return loaded;
}

static double seconds_left(const Worker *worker) {
    return worker->options->deadline > 0 ? worker->options->deadline - clock_wall() : INFINITY;
}

static bool is_due(const Worker *worker) {
    const CampaignOptions *options = worker->options;
    double last_stretch =
        fmin(longest_last_stretch, last_stretch_share * (options->deadline - worker->campaign->started));
    return seconds_left(worker) < last_stretch ||
           100 * worker->shared->reduction_charged <= options->reduce_share * campaign_worker_seconds(worker->campaign);
}

/* The reducer's budget, which leaves time for its last check; 0 if the turn would not be worth having. */
static double turn_seconds(const Worker *worker, const SignatureState *entry, double least) {
    double wanted =
        fmax(checks_in_a_turn * entry->check_seconds, fmin(longest_turn, fmax(least, entry->reduce_seconds)));
    double possible = seconds_left(worker) - check_margin * entry->check_seconds - spare_seconds;
    return possible > entry->check_seconds + spare_seconds ? fmin(wanted, possible) : 0;
}

static double cost_of(const SignatureState *entry) {
    return entry->reduce_seconds + checks_in_a_turn * entry->check_seconds;
}

static SignatureState *claim(Worker *worker, bool fuzzing_is_over, double *seconds) {
    SharedState *shared = worker->shared;
    SignatureState *best = NULL;
    shared_lock(&shared->state);
    uint32_t count = fuzzing_is_over || is_due(worker) ? shared->entry_count : 0;
    for (SignatureState *entry = shared->entries; entry < shared->entries + count; entry++)
        if (entry->name[0] && !entry->reduced && !entry->given_up && !entry->owner &&
            (!best || cost_of(entry) < cost_of(best)) && turn_seconds(worker, entry, shortest_turn) > 0)
            best = entry;
    if (best) {
        best->owner = worker->index + 1;
        *seconds = fmax(spare_seconds, turn_seconds(worker, best, fuzzing_is_over ? longest_turn : shortest_turn));
        shared->reduction_charged += *seconds;
    }
    shared_unlock(&shared->state);
    return best;
}

static Finding *load(Worker *worker, const SignatureState *entry, Diagnostic *diagnostic) {
    const char *path = arena_printf(&worker->arena, "%s/%s", worker->campaign->store.findings, entry->name);
    return finding_load(&worker->arena, path, diagnostic);
}

/* The finding is read again because the supervisor may have raised its count. The caller holds the `disk` lock. */
static bool save(Worker *worker, const SignatureState *entry, const Reduction *reduction, Diagnostic *diagnostic) {
    Finding *finding = load(worker, entry, &(Diagnostic){0});
    FindingFiles files = {0};
    if (!finding || !record_describe(&worker->arena, worker->runner, worker->options->toolchain, reduction, "reduced",
                                     finding, &files, diagnostic))
        return true;
    return finding_update(finding, files.items, files.count, diagnostic);
}

static void note_absorbed(Worker *worker, SignatureState *kept, SignatureState *duplicate) {
    SharedState *shared = worker->shared;
    shared_lock(&shared->state);
    kept->unsaved_count += duplicate->unsaved_count;
    duplicate->unsaved_count = 0;
    duplicate->name[0] = '\0';
    duplicate->same_as = kept;
    shared->run.now.findings--;
    shared->run.now.reduced--;
    shared_unlock(&shared->state);
    campaign_note(worker->campaign, "merged: %s, which reduces to the same cause as %s", duplicate->signature,
                  kept->signature);
}

/* The caller holds the `disk` lock, which also guards duplicate keys and names. The older finding is the one that
 * stays. */
static bool absorb_duplicate(Worker *worker, SignatureState *entry, Diagnostic *diagnostic) {
    SharedState *shared = worker->shared;
    for (SignatureState *other = shared->entries; other < shared->entries + shared->entry_count; other++) {
        if (other == entry || !other->name[0] || !duplicate_keys_match(other->duplicate_key, entry->duplicate_key))
            continue;
        SignatureState *kept = other < entry ? other : entry, *duplicate = other < entry ? entry : other;
        Finding *first = load(worker, kept, diagnostic), *second = load(worker, duplicate, diagnostic);
        if (!first || !second)
            return true;
        finding_absorb(&worker->arena, first, second);
        if (!finding_save(first, diagnostic) || !finding_remove(&worker->arena, second, diagnostic))
            return false;
        note_absorbed(worker, kept, duplicate);
        break;
    }
    return true;
}

static void conclude(Worker *worker, SignatureState *entry, const Reduction *reduction) {
    SharedState *shared = worker->shared;
    Diagnostic diagnostic;
    shared_lock(&shared->disk);
    bool saved = save(worker, entry, reduction, &diagnostic);
    if (saved && reduction->progress.done) {
        shared_lock(&shared->state);
        entry->reduced = true;
        shared->run.now.reduced++;
        shared_unlock(&shared->state);
        entry->duplicate_key =
            duplicate_key_of(reduction->outcome.kind, entry->signature, reduction->outcome.pass, reduction);
        saved = absorb_duplicate(worker, entry, &diagnostic);
    }
    shared_unlock(&shared->disk);
    if (!saved)
        shared_fail(shared, &diagnostic);
}

/* False if the finding cannot be reduced now, as when it no longer fails. */
static bool reduce(Worker *worker, SignatureState *entry, double seconds) {
    Diagnostic diagnostic;
    Reduction reduction;
    shared_lock(&worker->shared->disk);
    const Finding *finding = load(worker, entry, &diagnostic);
    bool loaded = finding && record_load(&worker->arena, finding, &reduction, &diagnostic);
    shared_unlock(&worker->shared->disk);
    if (!loaded)
        return false;
    reduction.progress = entry->progress;
    *runner_limits(worker->runner) = record_limits(finding, worker->options->limits);
    RecipeTest failing = recipe_test(worker->runner, record_failure(finding));
    if (!reduce_run(&worker->arena, &failing.test, &reduction, (ReduceBudget){seconds, worker->options->stop},
                    &diagnostic))
        return finding->intermittent && ++entry->failed_reductions < TRIES_WHEN_INTERMITTENT;
    entry->progress = reduction.progress;
    if (reduction.outcome.verdict != VERDICT_FINDING && !reduction.progress.done)
        return true;
    Attempt last = {reduction.recipe, reduction.text, .effort = EFFORT_CONFIRM};
    if (reduction.outcome.verdict != VERDICT_FINDING &&
        interestingness_check(&failing.test, last, &reduction.outcome) != FAILURE_SAME)
        return false;
    reduction.outcome.log = arena_copy(&worker->arena, reduction.outcome.log);
    if (strcmp(reduction.outcome.signature, finding->signature) != 0)
        return false;
    conclude(worker, entry, &reduction);
    return true;
}

bool reduction_scheduler_turn(Worker *worker, bool fuzzing_is_over) {
    SharedState *shared = worker->shared;
    double start = clock_wall(), granted = 0;
    SignatureState *entry = worker->options->reduce_share ? claim(worker, fuzzing_is_over, &granted) : NULL;
    if (!entry)
        return false;
    bool possible = reduce(worker, entry, granted);
    double spent = clock_wall() - start;
    shared_lock(&shared->state);
    entry->owner = 0;
    entry->given_up = !possible;
    entry->reduce_seconds += spent;
    shared->run.reduction_seconds += spent;
    shared->reduction_charged += spent - granted;
    shared_unlock(&shared->state);
    return true;
}

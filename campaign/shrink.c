#include "campaign/shrink.h"
#include "base/clock.h"
#include "base/file.h"
#include "campaign/record.h"

#include <math.h>
#include <stdio.h>

enum { TRIES_WHEN_INTERMITTENT = 4 };

static const double shortest_turn = 3, longest_turn = 30, checks_in_a_turn = 5, spare_seconds = 0.3;
static const double last_stretch_share = 0.15, longest_last_stretch = 120;

static void enter_finding(Ledger *ledger, const Finding *finding) {
    Entry *entry = ledger_entry(ledger, finding->signature);
    if (!entry || entry->name[0])
        return;
    snprintf(entry->name, sizeof entry->name, "%s", file_base_name(finding->directory));
    entry->reduced = finding->reduction_done;
    entry->given_up = finding->kind == FINDING_SLOW;
    entry->check_seconds = finding->kind == FINDING_HANG ? (double)finding->time_limit : 0;
    ledger->run.now.findings++;
    ledger->run.now.reduced += entry->reduced;
    for (uint32_t i = 0; i < finding->aliases.count; i++) {
        Entry *alias = ledger_entry(ledger, finding->aliases.items[i]);
        if (alias && !alias->name[0])
            alias->same_as = entry;
    }
    Arena arena = {0};
    Reduction reduction;
    if (entry->reduced && record_load(&arena, finding, &reduction, &(Diagnostic){0}))
        entry->cause = cause_of(finding->kind, finding->signature, finding->pass, &reduction);
    arena_free(&arena);
}

bool shrink_open(const Campaign *campaign, Watcher watcher, Diagnostic *diagnostic) {
    Arena arena = {0};
    Findings findings = {0};
    Strings skipped = {0};
    bool loaded = findings_load(&arena, campaign->store.directory, &findings, &skipped, diagnostic);
    for (uint32_t i = 0; i < findings.count; i++)
        enter_finding(campaign->ledger, findings.items[i]);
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
           100 * worker->ledger->reduction_charged <= options->reduce_share * campaign_worker_seconds(worker->campaign);
}

/* The reducer's budget, which leaves time for its last check; 0 if the turn would not be worth having. */
static double turn_seconds(const Worker *worker, const Entry *entry, double least) {
    double wanted =
        fmax(checks_in_a_turn * entry->check_seconds, fmin(longest_turn, fmax(least, entry->reduce_seconds)));
    double possible = seconds_left(worker) - 1.2 * entry->check_seconds - spare_seconds;
    return possible > entry->check_seconds + spare_seconds ? fmin(wanted, possible) : 0;
}

static double cost_of(const Entry *entry) { return entry->reduce_seconds + checks_in_a_turn * entry->check_seconds; }

static Entry *claim(Worker *worker, bool hunting_is_over, double *seconds) {
    Ledger *ledger = worker->ledger;
    Entry *best = NULL;
    ledger_lock(&ledger->state);
    uint32_t count = hunting_is_over || is_due(worker) ? ledger->entry_count : 0;
    for (Entry *entry = ledger->entries; entry < ledger->entries + count; entry++)
        if (entry->name[0] && !entry->reduced && !entry->given_up && !entry->owner &&
            (!best || cost_of(entry) < cost_of(best)) && turn_seconds(worker, entry, shortest_turn) > 0)
            best = entry;
    if (best) {
        best->owner = worker->index + 1;
        *seconds = fmax(spare_seconds, turn_seconds(worker, best, hunting_is_over ? longest_turn : shortest_turn));
        ledger->reduction_charged += *seconds;
    }
    ledger_unlock(&ledger->state);
    return best;
}

static Finding *load(Worker *worker, const Entry *entry, Diagnostic *diagnostic) {
    const char *path = arena_printf(&worker->arena, "%s/%s", worker->campaign->store.findings, entry->name);
    return finding_load(&worker->arena, path, diagnostic);
}

/* The finding is read again because the supervisor may have raised its count. The caller holds the disk. */
static bool save(Worker *worker, const Entry *entry, const Reduction *reduction, Diagnostic *diagnostic) {
    Finding *finding = load(worker, entry, &(Diagnostic){0});
    FindingFiles files = {0};
    if (!finding || !record_describe(&worker->arena, worker->runner, worker->options->toolchain, reduction, "reduced",
                                     finding, &files, diagnostic))
        return true;
    return finding_update(finding, files.items, files.count, diagnostic);
}

static void note_absorbed(Worker *worker, Entry *kept, Entry *duplicate) {
    Ledger *ledger = worker->ledger;
    ledger_lock(&ledger->state);
    kept->unsaved_count += duplicate->unsaved_count;
    duplicate->unsaved_count = 0;
    duplicate->name[0] = '\0';
    duplicate->same_as = kept;
    ledger->run.now.findings--;
    ledger->run.now.reduced--;
    ledger_unlock(&ledger->state);
    campaign_note(worker->campaign, "merged: %s, which reduces to the same cause as %s", duplicate->signature,
                  kept->signature);
}

/* The caller holds the disk, which also guards causes and names. The older finding is the one that stays. */
static bool absorb_duplicate(Worker *worker, Entry *entry, Diagnostic *diagnostic) {
    Ledger *ledger = worker->ledger;
    for (Entry *other = ledger->entries; other < ledger->entries + ledger->entry_count; other++) {
        if (other == entry || !other->name[0] || !causes_match(other->cause, entry->cause))
            continue;
        Entry *kept = other < entry ? other : entry, *duplicate = other < entry ? entry : other;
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

static void conclude(Worker *worker, Entry *entry, const Reduction *reduction) {
    Ledger *ledger = worker->ledger;
    Diagnostic diagnostic;
    ledger_lock(&ledger->disk);
    bool saved = save(worker, entry, reduction, &diagnostic);
    if (saved && reduction->progress.done) {
        ledger_lock(&ledger->state);
        entry->reduced = true;
        ledger->run.now.reduced++;
        ledger_unlock(&ledger->state);
        entry->cause = cause_of(reduction->outcome.kind, entry->signature, reduction->outcome.pass, reduction);
        saved = absorb_duplicate(worker, entry, &diagnostic);
    }
    ledger_unlock(&ledger->disk);
    if (!saved)
        ledger_fail(ledger, &diagnostic);
}

/* False if the finding cannot be reduced now, as when it no longer fails. */
static bool reduce(Worker *worker, Entry *entry, double seconds) {
    Diagnostic diagnostic;
    Reduction reduction;
    ledger_lock(&worker->ledger->disk);
    const Finding *finding = load(worker, entry, &diagnostic);
    bool loaded = finding && record_load(&worker->arena, finding, &reduction, &diagnostic);
    ledger_unlock(&worker->ledger->disk);
    if (!loaded)
        return false;
    reduction.progress = entry->progress;
    *runner_limits(worker->runner) = record_limits(finding, worker->options->limits);
    if (!reduce_run(&worker->arena, worker->runner, &reduction, (ReduceBudget){seconds, worker->options->stop},
                    &diagnostic))
        return finding->intermittent && ++entry->failed_reductions < TRIES_WHEN_INTERMITTENT;
    entry->progress = reduction.progress;
    if (reduction.outcome.verdict != VERDICT_FINDING && !reduction.progress.done)
        return true;
    if (reduction.outcome.verdict != VERDICT_FINDING)
        reduction.outcome = runner_confirm(worker->runner, reduction.recipe, reduction.text);
    reduction.outcome.log = arena_copy(&worker->arena, reduction.outcome.log);
    if (reduction.outcome.verdict != VERDICT_FINDING || strcmp(reduction.outcome.signature, finding->signature) != 0)
        return false;
    conclude(worker, entry, &reduction);
    return true;
}

bool shrink_turn(Worker *worker, bool hunting_is_over) {
    Ledger *ledger = worker->ledger;
    double start = clock_wall(), granted = 0;
    Entry *entry = worker->options->reduce_share ? claim(worker, hunting_is_over, &granted) : NULL;
    if (!entry)
        return false;
    bool possible = reduce(worker, entry, granted);
    double spent = clock_wall() - start;
    ledger_lock(&ledger->state);
    entry->owner = 0;
    entry->given_up = !possible;
    entry->reduce_seconds += spent;
    ledger->run.reduction_seconds += spent;
    ledger->reduction_charged += spent - granted;
    ledger_unlock(&ledger->state);
    return true;
}

#include "campaign/triage.h"
#include "base/clock.h"
#include "base/file.h"
#include "campaign/record.h"

#include <ctype.h>
#include <stdio.h>

enum { CONFIRMATION_TRIES = 5, STEADINESS_RUNS = 4, HUGE_DIGITS = 7, MOST_FINDINGS = LEDGER_ENTRIES / 4 };

/* Of all the time, for each kind. A wrong result must be bisected before anyone can tell whether it is new. */
static const double fruitless_share = 0.04, fruitless_share_of_wrong_results = 0.12, first_time_multiple = 3;
static const double quick_run_seconds = 0.5;

static bool is_ignored(const Worker *worker, const char *signature) {
    const Strings *ignored = &worker->options->ignored;
    for (uint32_t i = 0; i < ignored->count; i++)
        if (strstr(signature, ignored->items[i]))
            return true;
    for (uint32_t i = 0; i < worker->options->known.count; i++)
        if (strcmp(signature, worker->options->known.items[i]) == 0)
            return true;
    return false;
}

static bool may_examine(const Worker *worker, const Entry *entry, FindingKind kind) {
    double share = kind == FINDING_WRONG_RESULT ? fruitless_share_of_wrong_results : fruitless_share;
    if (entry->examinations == 0 && kind != FINDING_HANG)
        return true;
    return worker->ledger->fruitless_seconds[kind] <=
           share * (entry->examinations ? 1 : first_time_multiple) * campaign_worker_seconds(worker->campaign);
}

/* Counts a failure that is a finding already. The caller holds the ledger's state. */
static bool count_if_known(Ledger *ledger, uint32_t lane, Entry *entry) {
    if (!entry || !entry->name[0])
        return false;
    entry->unsaved_count++;
    ledger->run.targets[lane].failures++;
    return true;
}

/* The entry, now the worker's, if the failure deserves a closer look. Otherwise NULL, with the verdict. */
static Entry *claim(Worker *worker, uint32_t lane, const Outcome *seen, Triaged *verdict) {
    Ledger *ledger = worker->ledger;
    char key[SIGNATURE_SIZE];
    snprintf(key, sizeof key, "%s%.250s", seen->provisional ? "?" : "", seen->signature);
    ledger_lock(&ledger->state);
    Entry *entry = ledger_entry(ledger, seen->provisional ? key : seen->signature);
    bool known = count_if_known(ledger, lane, entry);
    bool claimed = !known && entry && !entry->owner && may_examine(worker, entry, seen->kind);
    if (claimed)
        entry->owner = worker->index + 1;
    ledger_unlock(&ledger->state);
    if (!known && !claimed)
        ledger_dismiss(ledger, "%s: like a failure examined before", finding_kind_names[seen->kind]);
    *verdict = known ? TRIAGED_KNOWN : TRIAGED_NOTHING;
    return claimed ? entry : NULL;
}

/* Whether the text has a vector, an array or an integer so large that a constant of it honestly takes gigabytes. */
static bool names_huge_type(Span text) {
    for (size_t start = 0, end; start < text.length; start = end + 1) {
        for (end = start; end < text.length && isdigit((unsigned char)text.data[end]);)
            end++;
        bool is_width = start && text.data[start - 1] == 'i';
        if (end - start >= HUGE_DIGITS &&
            (is_width || span_starts_with(span_trim(span_slice(text, end, text.length)), "x")))
            return true;
    }
    return false;
}

/* Why the compiler cannot be blamed for what it does with this case; NULL if it can. */
static const char *objection(Worker *worker, uint32_t lane, const Case *failing, FindingKind kind) {
    if (kind == FINDING_ACCEPTS_INVALID)
        return worker_we_accept(worker, failing->text) ? "a mutant that was meant to be invalid is not" : NULL;
    bool is_exhausted = kind == FINDING_HANG || kind == FINDING_MEMORY;
    if (worker->campaign->lanes.items[lane].target->takes & TAKES_INVALID)
        return is_exhausted && names_huge_type(failing->text)
                   ? "time or memory spent on a type of millions of elements or bits"
                   : NULL;
    return worker_accepts(worker, failing->text, LAUNCH_FRESH) ? NULL : "a failure on a case that is not valid";
}

static Outcome charged(Worker *worker, uint32_t lane, Outcome outcome) {
    ledger_lock(&worker->ledger->state);
    worker->ledger->run.targets[lane].seconds += outcome.cpu_seconds;
    ledger_unlock(&worker->ledger->state);
    return outcome;
}

static bool is_intermittent(Worker *worker, uint32_t lane, const Reduction *run) {
    for (int i = 0;
         i < STEADINESS_RUNS && run->outcome.cpu_seconds < quick_run_seconds && run->outcome.kind != FINDING_HANG;
         i++) {
        Outcome again = charged(worker, lane, runner_run(worker->runner, run->recipe, run->text, LAUNCH_FRESH));
        if (again.verdict != VERDICT_INTERRUPTED &&
            (again.verdict != VERDICT_FINDING ||
             (!again.provisional && strcmp(again.signature, run->outcome.signature) != 0)))
            return true;
    }
    return false;
}

/* A fault of memory may need several tries; a slow case that was cut short needs only one. */
static void confirm(Worker *worker, uint32_t lane, FindingKind kind, Reduction *run, Finding *finding,
                    double *seconds) {
    for (int tries = 0; tries < (kind == FINDING_HANG || kind == FINDING_MEMORY ? 1 : CONFIRMATION_TRIES); tries++) {
        double start = clock_wall();
        run->outcome = charged(worker, lane, runner_confirm(worker->runner, run->recipe, run->text));
        *seconds = clock_wall() - start;
        finding->intermittent = tries > 0;
        if (run->outcome.verdict != VERDICT_PASSED)
            break;
    }
    run->outcome.log = arena_copy(&worker->arena, run->outcome.log);
}

static bool is_recorded(Worker *worker, uint32_t lane, const char *signature) {
    ledger_lock(&worker->ledger->state);
    bool known = count_if_known(worker->ledger, lane, ledger_entry(worker->ledger, signature));
    ledger_unlock(&worker->ledger->state);
    return known;
}

static void enter(Worker *worker, uint32_t lane, const Finding *finding, double check_seconds) {
    Ledger *ledger = worker->ledger;
    ledger_lock(&ledger->state);
    Entry *entry = ledger_entry(ledger, finding->signature);
    snprintf(entry->name, sizeof entry->name, "%s", file_base_name(finding->directory));
    entry->is_new = true;
    entry->check_seconds = check_seconds;
    ledger->run.now.findings++;
    ledger->run.targets[lane].findings++;
    ledger->run.targets[lane].failures++;
    ledger_unlock(&ledger->state);
    campaign_note(worker->campaign, "new%s: %s", finding->intermittent ? ", intermittent" : "", finding->signature);
}

static bool record(Worker *worker, uint32_t lane, const Case *failing, const Reduction *run, Finding *finding,
                   double check_seconds) {
    Arena *arena = &worker->arena;
    FindingFiles files = {0};
    Diagnostic diagnostic;
    if (failing->parent.length)
        VECTOR_PUSH(arena, files, (FindingFile){"parent.ll", failing->parent});
    if (failing->donor.length)
        VECTOR_PUSH(arena, files, (FindingFile){"donor.ll", failing->donor});
    if (!record_describe(arena, worker->runner, worker->options->toolchain, run, "case", finding, &files, &diagnostic))
        return false;
    bool added = false;
    ledger_lock(&worker->ledger->disk);
    if (!is_recorded(worker, lane, finding->signature) &&
        !store_add_finding(arena, &worker->campaign->store, finding, files.items, files.count, &added, &diagnostic))
        ledger_fail(worker->ledger, &diagnostic);
    if (added)
        enter(worker, lane, finding, check_seconds);
    ledger_unlock(&worker->ledger->disk);
    return added;
}

static void dismiss_outcome(Ledger *ledger, FindingKind kind, const Outcome *outcome) {
    if (outcome->verdict == VERDICT_PASSED && kind == FINDING_HANG)
        ledger_dismiss(ledger, "slow, but within the time limit");
    else if (outcome->verdict == VERDICT_PASSED)
        ledger_dismiss(ledger, "%s: not repeated by a fresh process", finding_kind_names[kind]);
    else if (outcome->verdict != VERDICT_INTERRUPTED)
        ledger_dismiss(ledger, "%s", outcome->signature);
}

static bool dismiss_if_ignored(Worker *worker, const char *signature) {
    bool ignored = is_ignored(worker, signature);
    if (ignored)
        ledger_dismiss(worker->ledger, "ignored: %s", signature);
    return ignored;
}

static Triaged examine(Worker *worker, uint32_t lane, const Case *failing, FindingKind kind) {
    Ledger *ledger = worker->ledger;
    Reduction run = {.recipe = failing->recipe, .text = failing->text};
    Finding finding = {.count = 1, .regenerate = failing->regenerate};
    double check_seconds = 0;
    const char *reason = objection(worker, lane, failing, kind);
    if (reason) {
        ledger_dismiss(ledger, "%s", reason);
        return TRIAGED_NOTHING;
    }
    if (kind == FINDING_HANG)
        run.recipe = recipe_without_verifiers(&worker->arena, run.recipe); /* or it would be waited out twice */
    confirm(worker, lane, kind, &run, &finding, &check_seconds);
    if (run.outcome.verdict != VERDICT_FINDING) {
        dismiss_outcome(ledger, kind, &run.outcome);
        return TRIAGED_NOTHING;
    }
    if (dismiss_if_ignored(worker, run.outcome.signature) || is_recorded(worker, lane, run.outcome.signature))
        return TRIAGED_KNOWN;
    if (ledger->run.now.findings >= MOST_FINDINGS || ledger->entry_count + CAMPAIGN_MOST_JOBS >= LEDGER_ENTRIES) {
        ledger_dismiss(ledger, "the directory has as many findings as it can hold");
        return TRIAGED_NOTHING;
    }
    finding.intermittent = finding.intermittent || is_intermittent(worker, lane, &run);
    return record(worker, lane, failing, &run, &finding, check_seconds) ? TRIAGED_NEW : TRIAGED_KNOWN;
}

Triaged triage(Worker *worker, uint32_t lane, const Case *failing, const Outcome *seen) {
    Ledger *ledger = worker->ledger;
    Triaged verdict = TRIAGED_KNOWN;
    Entry *entry = dismiss_if_ignored(worker, seen->signature) ? NULL : claim(worker, lane, seen, &verdict);
    if (!entry)
        return verdict;
    double start = clock_wall();
    *runner_limits(worker->runner) = limits_complete(worker->options->limits);
    verdict = examine(worker, lane, failing, seen->kind);
    ledger_lock(&ledger->state);
    entry->owner = 0;
    entry->examinations++;
    ledger->fruitless_seconds[seen->kind] += verdict == TRIAGED_NEW ? 0 : clock_wall() - start;
    ledger_unlock(&ledger->state);
    return verdict;
}

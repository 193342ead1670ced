#include "campaign/triage/triage.h"
#include "campaign/triage/record.h"
#include "core/base/clock.h"
#include "core/base/file.h"

#include <ctype.h>
#include <stdio.h>

enum {
    CONFIRMATION_TRIES = 5, /* fresh runs that a failure gets to show again; it may depend on where memory lies */
    STEADINESS_RUNS = 4,    /* further runs, any of which can mark it intermittent */
    HUGE_DIGITS = 7,        /* of a type's size */
    MOST_FINDINGS =
        MOST_SIGNATURES / 4, /* the rest of that table is for aliases and for failures that were no findings */
};

/* The share of all the time, for each kind, that may go to examining failures which prove to be nothing new. A wrong
 * result gets more, because it must be bisected before anyone can tell. So does a hang that has never been examined;
 * any other new signature is examined whatever it costs. */
static const double fruitless_share = 0.04, fruitless_share_of_wrong_results = 0.12, first_time_multiple = 3;

/* A run that takes longer is not repeated just to see whether it is intermittent. */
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

static bool may_examine(const Worker *worker, const SignatureState *entry, FindingKind kind) {
    double share = kind == FINDING_WRONG_RESULT ? fruitless_share_of_wrong_results : fruitless_share;
    if (entry->examinations == 0 && kind != FINDING_HANG)
        return true;
    return worker->shared->fruitless_seconds[kind] <=
           share * (entry->examinations ? 1 : first_time_multiple) * campaign_worker_seconds(worker->campaign);
}

/* Counts a failure that is a finding already. The caller holds the `state` lock. */
static bool count_if_known(SharedState *shared, uint32_t queue, SignatureState *entry) {
    if (!entry || !entry->name[0])
        return false;
    entry->unsaved_count++;
    shared->run.targets[queue].failures++;
    return true;
}

/* Claims the failure's signature for this worker, if it deserves a closer look. Otherwise NULL, with the verdict. */
static SignatureState *claim(Worker *worker, uint32_t queue, const Outcome *seen, Triaged *verdict) {
    SharedState *shared = worker->shared;
    char key[SIGNATURE_SIZE];
    snprintf(key, sizeof key, "%s%.250s", seen->provisional ? "?" : "", seen->signature);
    shared_lock(&shared->state);
    SignatureState *entry = shared_signature(shared, seen->provisional ? key : seen->signature);
    bool known = count_if_known(shared, queue, entry);
    bool claimed = !known && entry && !entry->owner && may_examine(worker, entry, seen->kind);
    if (claimed)
        entry->owner = worker->index + 1;
    shared_unlock(&shared->state);
    if (!known && !claimed)
        shared_dismiss(shared, "%s: like a failure examined before", finding_kind_names[seen->kind]);
    *verdict = known ? TRIAGED_KNOWN : TRIAGED_NOTHING;
    return claimed ? entry : NULL;
}

/* Whether the text has a vector, an array or an integer so large that a constant of it really needs gigabytes. */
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
static const char *objection(Worker *worker, uint32_t queue, const Case *failing, FindingKind kind) {
    if (kind == FINDING_ACCEPTS_INVALID)
        return worker_we_accept(worker, failing->text) ? "a mutant that was meant to be invalid is not" : NULL;
    bool is_exhausted = kind == FINDING_HANG || kind == FINDING_MEMORY;
    if (worker->campaign->queues.items[queue].target->takes & TAKES_INVALID)
        return is_exhausted && names_huge_type(failing->text)
                   ? "time or memory spent on a type of millions of elements or bits"
                   : NULL;
    return worker_accepts(worker, failing->text, LAUNCH_FRESH) ? NULL : "a failure on a case that is not valid";
}

static Outcome charged(Worker *worker, uint32_t queue, Outcome outcome) {
    shared_lock(&worker->shared->state);
    worker->shared->run.targets[queue].seconds += outcome.cpu_seconds;
    shared_unlock(&worker->shared->state);
    return outcome;
}

static bool is_intermittent(Worker *worker, uint32_t queue, const Reduction *run) {
    const Outcome *first = &run->outcome;
    Failure failure = {first->kind, .signature = first->signature};
    for (int i = 0; i < STEADINESS_RUNS && first->cpu_seconds < quick_run_seconds && first->kind != FINDING_HANG; i++) {
        Outcome again = charged(worker, queue, runner_run(worker->runner, run->recipe, run->text, LAUNCH_FRESH));
        if (again.verdict != VERDICT_INTERRUPTED && failure_compare(&failure, run->recipe, &again) != FAILURE_SAME)
            return true;
    }
    return false;
}

/* A fault of memory may need several tries; a slow case that was cut short needs only one. */
static void confirm(Worker *worker, uint32_t queue, FindingKind kind, Reduction *run, Finding *finding,
                    double *seconds) {
    for (int tries = 0; tries < (kind == FINDING_HANG || kind == FINDING_MEMORY ? 1 : CONFIRMATION_TRIES); tries++) {
        double start = clock_wall();
        run->outcome = charged(worker, queue, runner_confirm(worker->runner, run->recipe, run->text));
        *seconds = clock_wall() - start;
        finding->intermittent = tries > 0;
        if (run->outcome.verdict != VERDICT_PASSED)
            break;
    }
    run->outcome.log = arena_copy(&worker->arena, run->outcome.log);
}

static bool is_recorded(Worker *worker, uint32_t queue, const char *signature) {
    shared_lock(&worker->shared->state);
    bool known = count_if_known(worker->shared, queue, shared_signature(worker->shared, signature));
    shared_unlock(&worker->shared->state);
    return known;
}

static void enter(Worker *worker, uint32_t queue, const Finding *finding, double check_seconds) {
    SharedState *shared = worker->shared;
    shared_lock(&shared->state);
    SignatureState *entry = shared_signature(shared, finding->signature);
    snprintf(entry->name, sizeof entry->name, "%s", file_base_name(finding->directory));
    entry->is_new = true;
    entry->check_seconds = check_seconds;
    shared->run.now.findings++;
    shared->run.targets[queue].findings++;
    shared->run.targets[queue].failures++;
    shared_unlock(&shared->state);
    campaign_note(worker->campaign, "new%s: %s", finding->intermittent ? ", intermittent" : "", finding->signature);
}

static bool record(Worker *worker, uint32_t queue, const Case *failing, const Reduction *run, Finding *finding,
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
    shared_lock(&worker->shared->disk);
    if (!is_recorded(worker, queue, finding->signature) &&
        !store_add_finding(arena, &worker->campaign->store, finding, files.items, files.count, &added, &diagnostic))
        shared_fail(worker->shared, &diagnostic);
    if (added)
        enter(worker, queue, finding, check_seconds);
    shared_unlock(&worker->shared->disk);
    return added;
}

static void dismiss_outcome(SharedState *shared, FindingKind kind, const Outcome *outcome) {
    if (outcome->verdict == VERDICT_PASSED && kind == FINDING_HANG)
        shared_dismiss(shared, "slow, but within the time limit");
    else if (outcome->verdict == VERDICT_PASSED)
        shared_dismiss(shared, "%s: not repeated by a fresh process", finding_kind_names[kind]);
    else if (outcome->verdict != VERDICT_INTERRUPTED)
        shared_dismiss(shared, "%s", outcome->signature);
}

static bool dismiss_if_ignored(Worker *worker, const char *signature) {
    bool ignored = is_ignored(worker, signature);
    if (ignored)
        shared_dismiss(worker->shared, "ignored: %s", signature);
    return ignored;
}

static Triaged examine(Worker *worker, uint32_t queue, const Case *failing, FindingKind kind) {
    SharedState *shared = worker->shared;
    Reduction run = {.recipe = failing->recipe, .text = failing->text};
    Finding finding = {.count = 1, .regenerate = failing->regenerate};
    double check_seconds = 0;
    const char *reason = objection(worker, queue, failing, kind);
    if (reason) {
        shared_dismiss(shared, "%s", reason);
        return TRIAGED_NOTHING;
    }
    if (kind == FINDING_HANG)
        run.recipe = recipe_without_verifiers(&worker->arena, run.recipe); /* saves a second run to clear them */
    confirm(worker, queue, kind, &run, &finding, &check_seconds);
    if (run.outcome.verdict != VERDICT_FINDING) {
        dismiss_outcome(shared, kind, &run.outcome);
        return TRIAGED_NOTHING;
    }
    if (dismiss_if_ignored(worker, run.outcome.signature) || is_recorded(worker, queue, run.outcome.signature))
        return TRIAGED_KNOWN;
    if (shared->run.now.findings >= MOST_FINDINGS || shared->entry_count + CAMPAIGN_MOST_JOBS >= MOST_SIGNATURES) {
        shared_dismiss(shared, "the directory has as many findings as it can hold");
        return TRIAGED_NOTHING;
    }
    finding.intermittent = finding.intermittent || is_intermittent(worker, queue, &run);
    return record(worker, queue, failing, &run, &finding, check_seconds) ? TRIAGED_NEW : TRIAGED_KNOWN;
}

Triaged triage(Worker *worker, uint32_t queue, const Case *failing, const Outcome *seen) {
    SharedState *shared = worker->shared;
    Triaged verdict = TRIAGED_KNOWN;
    SignatureState *entry = dismiss_if_ignored(worker, seen->signature) ? NULL : claim(worker, queue, seen, &verdict);
    if (!entry)
        return verdict;
    double start = clock_wall();
    *runner_limits(worker->runner) = limits_complete(worker->options->limits);
    verdict = examine(worker, queue, failing, seen->kind);
    shared_lock(&shared->state);
    entry->owner = 0;
    entry->examinations++;
    shared->fruitless_seconds[seen->kind] += verdict == TRIAGED_NEW ? 0 : clock_wall() - start;
    shared_unlock(&shared->state);
    return verdict;
}

#include "campaign/triage/conclude.h"

#include "campaign/triage/dismiss.h"
#include "campaign/triage/known.h"
#include "campaign/triage/operations.h"
#include "campaign/triage/record.h"
#include "campaign/triage/triage.h"
#include "harness/oracle/signature.h"

#include <stdio.h>

/* The functions from here to conclude_reduction are called with the `disk` lock, which also guards duplicate keys,
 * names and signatures. */

/* The finding is read again because the supervisor may have raised its count. */
static bool save(Worker *worker, SignatureState *entry, const Reduction *reduction, Diagnostic *diagnostic) {
    Arena *arena = &worker->arena;
    Finding *finding = known_load(worker, entry);
    FindingFiles files = {0};
    if (finding && finding->kind == FINDING_WRONG_RESULT && reduction->progress.done) {
        const char *operations = operations_text(arena, operations_of(arena, reduction->text));
        shared_lock(&worker->shared->state);
        finding->signature = shared_unused_signature(
            arena, worker->shared, signature_with_operations(arena, finding->signature, operations), entry);
        snprintf(entry->signature, sizeof entry->signature, "%s", finding->signature);
        shared_unlock(&worker->shared->state);
    }
    if (!finding || !record_describe(arena, worker->runner, worker->options->toolchain, reduction, "reduced", finding,
                                     &files, diagnostic))
        return true;
    return finding_update(finding, files.items, files.count, diagnostic);
}

/* `kept` is NULL if the finding is ignored. */
static void retire(SharedState *shared, SignatureState *entry, SignatureState *kept) {
    shared_lock(&shared->state);
    if (kept && kept->name[0])
        kept->unsaved_count += entry->unsaved_count;
    entry->unsaved_count = 0;
    entry->name[0] = '\0';
    entry->same_as = kept;
    shared->run.now.findings--;
    shared->run.now.reduced -= entry->reduced;
    shared_unlock(&shared->state);
}

/* The older finding is the one that stays. Of two new ones it is the reduced one, or the one whose counterexample needs
 * less code. */
static bool is_better(const SignatureState *one, const SignatureState *other) {
    size_t size = one->duplicate_key.size, other_size = other->duplicate_key.size;
    if (one->is_new && other->is_new && one->reduced != other->reduced)
        return one->reduced;
    return one->is_new && other->is_new && size && other_size && size != other_size ? size < other_size : one < other;
}

static bool merge(Worker *worker, SignatureState *one, SignatureState *other, Diagnostic *diagnostic) {
    bool keeps_other = is_better(other, one);
    SignatureState *kept = keeps_other ? other : one, *duplicate = keeps_other ? one : other;
    Finding *first = known_load(worker, kept), *second = known_load(worker, duplicate);
    if (!first || !second || (duplicate->owner && duplicate->owner != worker->index + 1))
        return true;
    if (!finding_fold(&worker->arena, first, second, diagnostic))
        return false;
    retire(worker->shared, duplicate, kept);
    campaign_note(worker->campaign, "merged: %s, which reduces to the same cause as %s", duplicate->signature,
                  kept->signature);
    return true;
}

/* A finding of this run that proves to be one which the user has asked not to see. Its case stays, as a sample. */
static bool withdraw(Worker *worker, SignatureState *entry, SignatureState *known, const Reduction *reduction,
                     Diagnostic *diagnostic) {
    const Finding *finding = known_load(worker, entry);
    if (!finding)
        return true;
    dismiss_case(worker, (FailedRun){reduction->recipe, reduction->text, reduction->outcome.log}, "ignored: %s",
                 entry->signature);
    if (worker->shared->failed || !finding_remove(&worker->arena, finding, diagnostic))
        return worker->shared->failed;
    retire(worker->shared, entry, known);
    campaign_note(worker->campaign, "ignored: %s, now that it is reduced", entry->signature);
    return true;
}

/* One whose key matches, and that still fails. Finding that out may take a run, so no lock is held. */
static SignatureState *find_twin(Worker *worker, SignatureState *entry) {
    SharedState *shared = worker->shared;
    for (SignatureState *other = shared->entries; other < shared->entries + shared->entry_count; other++)
        if (other != entry && (other->name[0] || (other->outside && entry->is_new)) &&
            duplicate_keys_match(&other->duplicate_key, &entry->duplicate_key) && known_still_fails(worker, other))
            return other;
    return NULL;
}

void conclude_reduction(Worker *worker, SignatureState *entry, const Reduction *reduction) {
    SharedState *shared = worker->shared;
    Diagnostic diagnostic;
    shared_lock(&shared->disk);
    bool saved = save(worker, entry, reduction, &diagnostic), is_done = saved && reduction->progress.done;
    DuplicateKey key = duplicate_key_of(entry->kind, entry->signature, reduction->outcome.pass, reduction);
    bool has_key = is_done || (saved && key.is_early);
    if (has_key)
        entry->duplicate_key = key;
    if (is_done) {
        shared_lock(&shared->state);
        entry->reduced = true;
        shared->run.now.reduced++;
        shared_unlock(&shared->state);
    }
    shared_unlock(&shared->disk);

    SignatureState *twin = has_key && entry->standing == STANDING_FAILS ? find_twin(worker, entry) : NULL;
    shared_lock(&shared->disk);
    if (twin && twin->name[0])
        saved = merge(worker, entry, twin, &diagnostic);
    else if (has_key && entry->is_new && ((twin && twin->outside) || triage_ignores(worker, entry->signature)))
        saved = withdraw(worker, entry, twin && twin->outside ? twin : NULL, reduction, &diagnostic);
    shared_unlock(&shared->disk);
    if (!saved)
        shared_fail(shared, &diagnostic);
}

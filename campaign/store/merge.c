#include "campaign/store/merge.h"
#include "campaign/store/fingerprint.h"
#include "campaign/store/inputs.h"
#include "campaign/store/origin.h"
#include "campaign/store/runs.h"
#include "core/base/hash.h"

#include <unistd.h>

/* Records the fingerprint of a text, and returns whether it is new. */
static bool note_fingerprint(Merge *merge, Span text) {
    uint64_t *fingerprint = ARENA_NEW(merge->arena, uint64_t);
    *fingerprint = fingerprint_of(text);
    void **slot = map_slot(merge->arena, &merge->fingerprints, (Span){(const char *)fingerprint, sizeof *fingerprint});
    bool is_new = !*slot;
    *slot = fingerprint;
    return is_new;
}

static Span read_history(Arena *arena, const char *directory) {
    Span history;
    entry_read(arena, arena_printf(arena, "%s/" STORE_HISTORY, directory), FILE_SIZE_LIMIT, &history, &(Diagnostic){0});
    return history;
}

static bool open_merge(Merge *merge, Diagnostic *diagnostic) {
    if (merge->opened)
        return true;
    merge->opened = true;
    Findings findings = {0};
    Strings inputs = {0};
    Buffer text = {0};
    bool read = findings_load(merge->arena, merge->store->directory, &findings, &merge->skipped, diagnostic) &&
                (!merge->ignore_names || file_list(merge->arena, merge->store->corpus, &inputs, diagnostic));
    for (uint32_t i = 0; i < findings.count; i++) {
        VECTOR_PUSH(merge->arena, merge->findings, (KeptFinding){.finding = findings.items[i]});
        finding_duplicates(merge->arena, findings.items[i], &VECTOR_LAST(merge->findings).duplicates);
    }
    for (uint32_t i = 0; i < inputs.count; i++, text.length = 0)
        if (file_read(inputs.items[i], INPUT_SIZE_LIMIT, &text, &(Diagnostic){0}))
            note_fingerprint(merge, buffer_span(&text));
    buffer_free(&text);
    merge->history = read_history(merge->arena, merge->store->directory);
    return read;
}

/* The origin goes first: without one, the input would pass for a user's. */
static bool add_input(Merge *merge, Arena *scratch, Span text, const Origin *origin, Diagnostic *diagnostic) {
    bool added = false;
    if (!merge->ignore_names || note_fingerprint(merge, text)) {
        const char *path = store_input_path(scratch, merge->store, text);
        if ((origin && !file_exists(path) && !origin_save(scratch, path, origin, diagnostic)) ||
            !store_add_input(scratch, merge->store, text, &added, diagnostic))
            return false;
    }
    ++*(added ? &merge->new_inputs : &merge->known_inputs);
    return true;
}

static void skip(Merge *merge, const char *path, const Diagnostic *problem) {
    VECTOR_PUSH(merge->arena, merge->skipped, arena_printf(merge->arena, "%s: %s", path, problem->message));
}

bool merge_inputs(Merge *merge, const char *path, Diagnostic *diagnostic) {
    Strings files = {0};
    Arena scratch = {0};
    bool done =
        open_merge(merge, diagnostic) && inputs_list(merge->arena, path, merge->store->directory, &files, diagnostic);
    for (uint32_t i = 0; done && i < files.count; i++) {
        Source source;
        Diagnostic problem;
        if (inputs_load(&scratch, files.items[i], &source, &problem))
            done = add_input(merge, &scratch, source.text, NULL, diagnostic);
        else if (file_is_directory(path))
            skip(merge, files.items[i], &problem);
        else
            done = diagnostic_fail(diagnostic, "%s: %s", path, problem.message);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return done;
}

bool merge_kept_input(Merge *merge, const char *path, Diagnostic *diagnostic) {
    Arena scratch = {0};
    Span text;
    Origin origin;
    Diagnostic problem;
    bool done = open_merge(merge, diagnostic);
    if (done && !(file_read_into(&scratch, path, INPUT_SIZE_LIMIT, &text, &problem) &&
                  (text.length || diagnostic_fail(&problem, "it is empty"))))
        skip(merge, path, &problem);
    else if (done)
        done = add_input(merge, &scratch, text, origin_load(&scratch, path, &origin) ? &origin : NULL, diagnostic);
    arena_free(&scratch);
    return done;
}

static bool add_dismissed(Merge *merge, Arena *scratch, const char *path, Diagnostic *diagnostic) {
    DismissedList samples = store_list_dismissed(merge->arena, path);
    for (uint32_t i = 0; i < samples.count; i++, arena_reset(scratch)) {
        FindingFiles files = {0};
        if (!entry_read_files(scratch, samples.items[i].directory, &files, NULL, diagnostic) ||
            !store_add_dismissed(scratch, merge->store, samples.items[i].reason, files.items, files.count, diagnostic))
            return false;
    }
    return true;
}

static void keep_notes(Merge *merge, Strings notes) {
    for (uint32_t i = 0; i < notes.count; i++)
        VECTOR_PUSH(merge->arena, merge->skipped, arena_string(merge->arena, span_of(notes.items[i])));
}

/* The charts show the merged campaigns as if one had run after the other. */
static bool add_progress(Merge *merge, Arena *scratch, const char *path, Span history, Diagnostic *diagnostic) {
    const Store *store = merge->store;
    Progress *total = ARENA_NEW(scratch, Progress), *charted = ARENA_NEW(scratch, Progress);
    Strings skipped = {0};
    runs_load_total(store->directory, charted, &(Diagnostic){0});
    if (charted->sample_count == 0)
        runs_load_total(path, charted, &(Diagnostic){0});
    if (!runs_merge(scratch, store, merge->history, path, history, &skipped, diagnostic))
        return false;
    keep_notes(merge, skipped);
    runs_sum(store->directory, total);
    if (total->now.seconds == 0)
        return true;
    total->now.inputs = entry_list(scratch, store->corpus, ENTRY_FILE, NULL).count;
    total->now.findings = merge->findings.count;
    total->now.reduced = 0;
    for (uint32_t i = 0; i < merge->findings.count; i++)
        total->now.reduced += merge->findings.items[i].finding->reduction_done;
    memcpy(total->samples, charted->samples, sizeof total->samples);
    total->sample_count = charted->sample_count;
    progress_sample(total, total->now);
    return runs_save_total(store, total, diagnostic);
}

/* This comes last, since it says that the store has counts which it has only just been given. */
static bool add_history(Merge *merge, Span history, Diagnostic *diagnostic) {
    Buffer added = {0};
    for (Span line; span_next_field(&history, '\n', &line);)
        if (line.length == HASH_NAME_SIZE - 1 && !span_search(merge->history, line))
            buffer_printf(&added, "%.*s\n", SPAN_ARGS(line));
    if (added.length == 0)
        return true;
    merge->history = arena_concat(merge->arena, merge->history, buffer_span(&added));
    buffer_free(&added);
    return file_replace(arena_printf(merge->arena, "%s/" STORE_HISTORY, merge->store->directory), merge->history,
                        FILE_SYNCED, diagnostic);
}

bool merge_directory(Merge *merge, const char *path, Diagnostic *diagnostic) {
    Arena *arena = merge->arena, scratch = {0};
    Findings findings = {0};
    Strings inputs = {0};
    Span history = read_history(arena, path);
    bool done = open_merge(merge, diagnostic) && findings_load(arena, path, &findings, &merge->skipped, diagnostic);
    if (store_is_at(path))
        inputs = entry_list(arena, arena_printf(arena, "%s/corpus", path), ENTRY_FILE, &merge->skipped);
    for (uint32_t i = 0; done && i < inputs.count; i++)
        done = merge_kept_input(merge, inputs.items[i], diagnostic);
    for (uint32_t i = 0; done && i < findings.count; i++)
        done = merge_finding(merge, findings.items[i], history, diagnostic);
    done = done && add_dismissed(merge, &scratch, path, diagnostic) &&
           add_progress(merge, &scratch, path, history, diagnostic) && add_history(merge, history, diagnostic);
    arena_free(&scratch);
    return done;
}

/* Findings and progress are synced as they are written. One call is far quicker than a sync for each input. */
void merge_sync(const Merge *merge) {
    if (merge->new_inputs)
        syncfs(merge->store->lock);
}

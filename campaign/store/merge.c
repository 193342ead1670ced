#include "campaign/store/merge.h"
#include "campaign/store/finding_json.h"
#include "campaign/store/fingerprint.h"
#include "campaign/store/inputs.h"
#include "campaign/store/origin.h"
#include "campaign/store/progress.h"
#include "core/base/file.h"
#include "core/base/hash.h"

#include <sys/stat.h>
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

static const char *history_path(Merge *merge) {
    return arena_printf(merge->arena, "%s/.merged", merge->store->directory);
}

static bool open_merge(Merge *merge, Diagnostic *diagnostic) {
    if (merge->opened)
        return true;
    merge->opened = true;
    Strings inputs = {0};
    Buffer text = {0};
    bool read = findings_load(merge->arena, merge->store->directory, &merge->findings, &merge->skipped, diagnostic) &&
                (!merge->ignore_names || file_list(merge->arena, merge->store->corpus, &inputs, diagnostic));
    for (uint32_t i = 0; i < inputs.count; i++, text.length = 0)
        if (file_read(inputs.items[i], INPUT_SIZE_LIMIT, &text, &(Diagnostic){0}))
            note_fingerprint(merge, buffer_span(&text));
    buffer_free(&text);
    file_read_into(merge->arena, history_path(merge), FILE_SIZE_LIMIT, &merge->history, &(Diagnostic){0});
    return read;
}

static bool add_input(Merge *merge, Arena *scratch, Span text, const Origin *origin, Diagnostic *diagnostic) {
    bool added = false;
    if (!merge->ignore_names || note_fingerprint(merge, text)) {
        const char *path = store_add_input(scratch, merge->store, text, &added, diagnostic);
        if (!path || (added && origin && !origin_save(scratch, path, origin, diagnostic)))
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
    if (done && !file_read_into(&scratch, path, INPUT_SIZE_LIMIT, &text, &problem))
        skip(merge, path, &problem);
    else if (done)
        done = add_input(merge, &scratch, text, origin_load(&scratch, path, &origin) ? &origin : NULL, diagnostic);
    arena_free(&scratch);
    return done;
}

/* True the first time that a file with these bytes is merged, so that merging again does not add its counts twice. */
static bool first_sight(Merge *merge, const char *directory, const char *name) {
    Buffer bytes = {0};
    char hash[HASH_NAME_SIZE];
    bool read =
        file_read(arena_printf(merge->arena, "%s/%s", directory, name), FILE_SIZE_LIMIT, &bytes, &(Diagnostic){0});
    hash_name(buffer_span(&bytes), hash);
    buffer_free(&bytes);
    if (!read || span_find(merge->history, hash) || span_find(buffer_span(&merge->new_history), hash))
        return false;
    buffer_printf(&merge->new_history, "%s\n", hash);
    return true;
}

static bool read_files(Arena *arena, const Finding *finding, FindingFiles *files, Diagnostic *diagnostic) {
    Strings paths = {0};
    bool read = file_list(arena, finding->directory, &paths, diagnostic);
    for (uint32_t i = 0; read && i < paths.count; i++) {
        FindingFile file = {.name = file_base_name(paths.items[i])};
        if (strcmp(file.name, FINDING_JSON) == 0 || file_is_directory(paths.items[i]))
            continue;
        read = file_read_into(arena, paths.items[i], FILE_SIZE_LIMIT, &file.bytes, diagnostic);
        VECTOR_PUSH(arena, *files, file);
    }
    return read;
}

static off_t input_size(Arena *arena, const Finding *finding) {
    struct stat status;
    const char *input = finding_input(arena, finding);
    return input && stat(input, &status) == 0 ? status.st_size : INT32_MAX;
}

static bool is_better(Arena *arena, const Finding *one, const Finding *other) {
    if (one->intermittent != other->intermittent)
        return other->intermittent;
    if (one->reduction_done != other->reduction_done)
        return one->reduction_done;
    return input_size(arena, one) < input_size(arena, other);
}

/* Removes the files of the case that was replaced, and leaves any that the user put there. */
static void remove_stale(Arena *arena, const Finding *finding, FindingFiles files) {
    static const char *const stems[] = {"case.", "reduced.", "parent.", "donor."};
    Strings paths = {0};
    file_list(arena, finding->directory, &paths, &(Diagnostic){0});
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *name = file_base_name(paths.items[i]);
        bool stale = false;
        for (size_t stem = 0; stem < COUNT_OF(stems); stem++)
            stale |= span_starts_with(span_of(name), stems[stem]);
        for (uint32_t file = 0; file < files.count; file++)
            stale &= strcmp(name, files.items[file].name) != 0;
        if (stale)
            unlink(paths.items[i]);
    }
}

static bool join(Merge *merge, Arena *scratch, Finding *ours, Finding *theirs, Diagnostic *diagnostic) {
    FindingFiles files = {0};
    merge->known_findings++;
    if (strcmp(ours->signature, theirs->signature) != 0 || !is_better(scratch, theirs, ours)) {
        finding_absorb(merge->arena, ours, theirs);
        return finding_save(ours, diagnostic);
    }
    if (!read_files(scratch, theirs, &files, diagnostic))
        return false;
    finding_absorb(merge->arena, theirs, ours);
    theirs->directory = ours->directory;
    *ours = *theirs;
    if (!finding_update(ours, files.items, files.count, diagnostic))
        return false;
    remove_stale(scratch, ours, files);
    return true;
}

static bool add_finding(Merge *merge, Arena *scratch, Finding *finding, Diagnostic *diagnostic) {
    bool counted_before = !first_sight(merge, finding->directory, FINDING_JSON);
    for (uint32_t i = 0; i < merge->findings.count; i++) {
        Finding *ours = merge->findings.items[i];
        if (finding_has_signature(ours, finding->signature) || finding_has_signature(finding, ours->signature)) {
            finding->count = counted_before ? 0 : finding->count;
            return join(merge, scratch, ours, finding, diagnostic);
        }
    }
    FindingFiles files = {0};
    merge->new_findings++;
    VECTOR_PUSH(merge->arena, merge->findings, finding);
    return read_files(scratch, finding, &files, diagnostic) &&
           finding_create(merge->arena, finding, merge->store->findings, files.items, files.count, diagnostic);
}

/* The charts show the merged campaigns as if one had run after the other. */
static bool add_progress(Merge *merge, Arena *scratch, const char *path, Diagnostic *diagnostic) {
    if (!first_sight(merge, path, "progress.json"))
        return true;
    Progress *total = ARENA_NEW(scratch, Progress), *more = ARENA_NEW(scratch, Progress);
    Strings inputs = {0};
    progress_load(merge->store->directory, total);
    progress_load(path, more);
    file_list(scratch, merge->store->corpus, &inputs, &(Diagnostic){0});
    for (uint32_t i = 0; total->now.seconds == 0 && i < more->sample_count; i++)
        progress_sample(total, more->samples[i]);
    more->now.findings = merge->findings.count;
    more->now.inputs = inputs.count;
    more->now.blocks = more->now.blocks > total->now.blocks ? more->now.blocks : total->now.blocks;
    more->now.reduced = 0;
    for (uint32_t i = 0; i < merge->findings.count; i++)
        more->now.reduced += merge->findings.items[i]->reduction_done;
    progress_add(total, more);
    progress_sample(total, total->now);
    return progress_save(merge->store->directory, total, diagnostic);
}

static bool save_history(Merge *merge, Diagnostic *diagnostic) {
    merge->history = arena_concat(merge->arena, merge->history, buffer_span(&merge->new_history));
    buffer_free(&merge->new_history);
    return file_write(history_path(merge), merge->history, diagnostic);
}

bool merge_directory(Merge *merge, const char *path, Diagnostic *diagnostic) {
    Arena scratch = {0};
    Findings findings = {0};
    Strings inputs = {0};
    const char *corpus = arena_printf(merge->arena, "%s/corpus", path);
    bool done = open_merge(merge, diagnostic) &&
                findings_load(merge->arena, path, &findings, &merge->skipped, diagnostic) &&
                (!store_is_at(path) || !file_exists(corpus) || file_list(merge->arena, corpus, &inputs, diagnostic));
    for (uint32_t i = 0; done && i < inputs.count; i++)
        done = merge_kept_input(merge, inputs.items[i], diagnostic);
    for (uint32_t i = 0; done && i < findings.count; i++) {
        done = add_finding(merge, &scratch, findings.items[i], diagnostic);
        arena_reset(&scratch);
    }
    done = done && add_progress(merge, &scratch, path, diagnostic) && save_history(merge, diagnostic);
    buffer_free(&merge->new_history);
    arena_free(&scratch);
    return done;
}

#include "campaign/store/runs.h"

#include <inttypes.h>
#include <unistd.h>

static const char *total_path(Arena *arena, const char *directory) {
    return arena_printf(arena, "%s/" STORE_PROGRESS, directory);
}

static const char *run_path(Arena *arena, const char *directory, const char *key) {
    return arena_printf(arena, "%s/" STORE_RUNS "/%s.json", directory, key);
}

static Shares list_runs(Arena *arena, const char *directory, Strings *skipped) {
    Shares runs = {0};
    Strings paths = entry_list(arena, arena_printf(arena, "%s/" STORE_RUNS, directory), ENTRY_FILE, skipped);
    for (uint32_t i = 0; i < paths.count; i++) {
        Span name = span_of(file_base_name(paths.items[i]));
        if (span_ends_with(name, ".json"))
            VECTOR_PUSH(arena, runs, (Share){.key = arena_string(arena, span_before(name, ".json"))});
    }
    return runs;
}

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

void runs_sum(const char *directory, Progress *total) {
    Arena arena = {0}, scratch = {0};
    Progress *run = ARENA_NEW(&arena, Progress);
    Shares runs = list_runs(&arena, directory, NULL);
    memset(total, 0, sizeof *total);
    for (uint32_t i = 0; i < runs.count; i++, arena_reset(&scratch)) {
        progress_read(&scratch, run_path(&scratch, directory, runs.items[i].key), run, &(Span){0}, &(Diagnostic){0});
        /* These carry over from run to run, and the runs are in no order. */
        run->now.blocks = larger(run->now.blocks, total->now.blocks);
        run->now.inputs = larger(run->now.inputs, total->now.inputs);
        progress_add(total, run);
    }
    progress_sort(total);
    arena_free(&scratch);
    arena_free(&arena);
}

bool runs_load_total(const char *directory, Progress *total, Diagnostic *diagnostic) {
    Arena arena = {0};
    const char *path = total_path(&arena, directory);
    bool read = progress_read(&arena, path, total, &(Span){0}, diagnostic), missing = entry_type(path) == ENTRY_MISSING;
    if (!read)
        runs_sum(directory, total);
    arena_free(&arena);
    return read || missing;
}

bool runs_save_total(const Store *store, const Progress *total, Diagnostic *diagnostic) {
    Arena arena = {0};
    bool saved = progress_write(total_path(&arena, store->directory), total, diagnostic);
    arena_free(&arena);
    return saved;
}

bool runs_save(const Store *store, const Progress *run, Diagnostic *diagnostic) {
    Arena arena = {0};
    const char *key = shares_key(&arena, arena_printf(&arena, "%" PRIu64, store->run), (Span){0});
    bool saved = progress_write(run_path(&arena, store->directory, key), run, diagnostic);
    arena_free(&arena);
    return saved;
}

static bool read_run(Arena *arena, const char *path, Progress *run, Span *bytes, Strings *skipped) {
    Diagnostic problem;
    bool read = progress_read(arena, path, run, bytes, &problem);
    if (!read && entry_type(path) != ENTRY_MISSING)
        VECTOR_PUSH(arena, *skipped, arena_string(arena, span_of(problem.message)));
    return read;
}

/* 0.1.0 keeps the first sample when it resumes, and that sample's time is in nanoseconds. */
static const char *old_key(Arena *arena, const Progress *total, Span bytes) {
    return shares_key(arena, total->sample_count ? arena_printf(arena, "%a", total->samples[0].seconds) : bytes.data,
                      bytes);
}

bool runs_merge(Arena *arena, const Store *store, Span own_history, const char *source, Span source_history,
                Strings *skipped, Diagnostic *diagnostic) {
    Progress *run = ARENA_NEW(arena, Progress), *known = ARENA_NEW(arena, Progress);
    Shares ours = list_runs(arena, store->directory, NULL), theirs = list_runs(arena, source, skipped);
    Span bytes;
    bool is_old = theirs.count == 0 && read_run(arena, total_path(arena, source), run, &bytes, skipped);
    if (is_old)
        VECTOR_PUSH(arena, theirs, (Share){.key = old_key(arena, run, bytes)});
    for (uint32_t i = 0; i < theirs.count; i++) {
        const Share *share = &theirs.items[i], *own = shares_find(ours, share->key);
        if (share_is_within(*share, ours, own_history) ||
            !(is_old || read_run(arena, run_path(arena, source, share->key), run, &bytes, skipped)))
            continue;
        const char *path = run_path(arena, store->directory, own ? own->key : share->key);
        bool is_news =
            !progress_read(arena, path, known, &(Span){0}, &(Diagnostic){0}) || known->now.seconds < run->now.seconds;
        if (is_news && !file_replace(path, bytes, FILE_SYNCED, diagnostic))
            return false;
    }
    for (uint32_t i = 0; i < ours.count; i++)
        if (share_is_within(ours.items[i], theirs, source_history))
            unlink(run_path(arena, store->directory, ours.items[i].key));
    return true;
}

bool runs_adopt_total(Arena *arena, const Store *store, Diagnostic *diagnostic) {
    return list_runs(arena, store->directory, NULL).count ||
           runs_merge(arena, store, (Span){0}, store->directory, (Span){0}, &(Strings){0}, diagnostic);
}

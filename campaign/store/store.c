#include "campaign/store/store.h"
#include "core/base/file.h"
#include "core/base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* The workers of a campaign that was just killed hold its lock for a moment longer. */
enum { LOCK_TRIES = 40, LOCK_PAUSE_MICROSECONDS = 50000 };

enum { FORMAT_FILE_LIMIT = 1024 };

static void format_path(const char *directory, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/format", directory);
}

bool store_is_at(const char *directory) {
    char path[PATH_MAX];
    format_path(directory, path);
    return file_exists(path) && !file_is_directory(path);
}

bool store_check_format(const char *directory, Diagnostic *diagnostic) {
    char path[PATH_MAX];
    Buffer text = {0};
    uint64_t format = 0;
    format_path(directory, path);
    bool read = file_read(path, FORMAT_FILE_LIMIT, &text, diagnostic);
    bool numeric = read && span_to_number(span_trim(buffer_span(&text)), &format) && format > 0;
    buffer_free(&text);
    if (read && !numeric)
        return diagnostic_fail(diagnostic, "%s does not hold a campaign directory's format number", path);
    if (format > STORE_FORMAT)
        return diagnostic_fail(diagnostic, "%s has format %llu and this release reads format %d; use a newer phistress",
                               directory, (unsigned long long)format, STORE_FORMAT);
    return read;
}

/* A lock file rather than the directory, since NFS locks only what is open for writing. */
static bool take_lock(Arena *arena, Store *store, int mode, const char *shown, Diagnostic *diagnostic) {
    store->lock = open(arena_printf(arena, "%s/.lock", store->directory), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (store->lock < 0)
        return diagnostic_fail(diagnostic, "cannot write in %s: %s", shown, strerror(errno));
    for (int tries = 0; flock(store->lock, mode | LOCK_NB) != 0; tries++) {
        if (errno != EWOULDBLOCK)
            return diagnostic_fail(diagnostic, "cannot lock %s: %s", shown, strerror(errno));
        if (tries == LOCK_TRIES)
            return diagnostic_fail(diagnostic,
                                   "%s is in use by another phistress; wait for it, or use another directory", shown);
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return true;
}

static void remove_temporaries(Arena *arena, const char *directory) {
    DIR *stream = opendir(directory);
    if (!stream)
        return;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (span_starts_with(span_of(entry->d_name), STORE_TEMPORARY_PREFIX))
            file_remove_tree(arena_printf(arena, "%s/%s", directory, entry->d_name));
    closedir(stream);
}

static bool recover(const Store *store, Diagnostic *diagnostic) {
    Arena arena = {0};
    Strings findings = {0};
    remove_temporaries(&arena, store->directory);
    remove_temporaries(&arena, store->corpus);
    remove_temporaries(&arena, store->origins);
    remove_temporaries(&arena, store->findings);
    bool whole = file_list(&arena, store->findings, &findings, diagnostic);
    for (uint32_t i = 0; whole && i < findings.count; i++) {
        remove_temporaries(&arena, findings.items[i]);
        whole = finding_finish_update(&arena, findings.items[i], diagnostic);
    }
    arena_free(&arena);
    return whole;
}

static bool check_usable(Arena *arena, const char *directory, Diagnostic *diagnostic) {
    Strings entries = {0};
    if (!file_make_directories(directory, diagnostic) || !file_list(arena, directory, &entries, diagnostic))
        return false;
    if (store_is_at(directory))
        return store_check_format(directory, diagnostic);
    for (uint32_t i = 0; i < entries.count; i++)
        if (strcmp(file_base_name(entries.items[i]), "lost+found") != 0)
            return diagnostic_fail(diagnostic, "%s holds other files and is not a campaign directory; name a new one",
                                   directory);
    return true;
}

bool store_open(Arena *arena, Store *store, const char *directory, Diagnostic *diagnostic) {
    char resolved[PATH_MAX], format[PATH_MAX];
    *store = (Store){.lock = -1};
    if (!check_usable(arena, directory, diagnostic))
        return false;
    if (!realpath(directory, resolved))
        return diagnostic_fail(diagnostic, "cannot open %s: %s", directory, strerror(errno));
    store->directory = arena_string(arena, span_of(resolved));
    store->corpus = arena_printf(arena, "%s/corpus", resolved);
    store->origins = arena_printf(arena, "%s/" STORE_ORIGINS, resolved);
    store->findings = arena_printf(arena, "%s/findings", resolved);
    format_path(store->directory, format);
    bool opened =
        take_lock(arena, store, LOCK_EX, directory, diagnostic) &&
        (file_exists(format) || file_write(format, span_of(arena_printf(arena, "%d\n", STORE_FORMAT)), diagnostic)) &&
        file_make_directories(store->corpus, diagnostic) && file_make_directories(store->origins, diagnostic) &&
        file_make_directories(store->findings, diagnostic) && recover(store, diagnostic);
    if (!opened)
        store_close(store);
    return opened;
}

bool store_hold_around(Arena *arena, Store *store, const char *finding, Diagnostic *diagnostic) {
    char resolved[PATH_MAX];
    *store = (Store){.lock = -1};
    if (!realpath(arena_printf(arena, "%s/..", finding), resolved) || !span_ends_with(span_of(resolved), "/findings"))
        return true;
    const char *directory = arena_string(arena, (Span){resolved, strlen(resolved) - strlen("/findings")});
    store->directory = directory;
    return !store_is_at(directory) ||
           (store_check_format(directory, diagnostic) && take_lock(arena, store, LOCK_SH, directory, diagnostic));
}

void store_close(Store *store) {
    if (store->lock >= 0)
        close(store->lock);
    store->lock = -1;
}

const char *store_add_input(Arena *arena, const Store *store, Span bytes, bool *added, Diagnostic *diagnostic) {
    char name[HASH_NAME_SIZE];
    hash_name(bytes, name);
    const char *path = arena_printf(arena, "%s/%s.ll", store->corpus, name);
    bool is_new = !file_exists(path);
    if (added)
        *added = is_new;
    return !is_new || file_write(path, bytes, diagnostic) ? path : NULL;
}

bool store_add_finding(Arena *arena, const Store *store, Finding *finding, const FindingFile *files, size_t file_count,
                       bool *added, Diagnostic *diagnostic) {
    const char *directory = arena_printf(arena, "%s/%s", store->findings, finding_id(arena, finding));
    *added = !finding_is_at(arena, directory);
    if (*added)
        return finding_create(arena, finding, store->findings, files, file_count, diagnostic);
    Finding *earlier = finding_load(arena, directory, diagnostic);
    if (!earlier)
        return false;
    earlier->count += finding->count;
    finding->directory = earlier->directory;
    return finding_save(earlier, diagnostic);
}

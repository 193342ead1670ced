#include "campaign/store/store.h"
#include "campaign/store/recover.h"
#include "core/base/choice.h"
#include "core/base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The workers of a campaign that was just killed hold its lock for a moment longer. */
enum { LOCK_TRIES = 40, LOCK_PAUSE_MICROSECONDS = 50000 };

enum { FORMAT_FILE_LIMIT = 1024 };

static void path_in(const char *directory, const char *name, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/%s", directory, name);
}

bool store_is_at(const char *directory) {
    char path[PATH_MAX];
    path_in(directory, "format", path);
    EntryType type = entry_type(path);
    return type != ENTRY_MISSING && type != ENTRY_DIRECTORY;
}

/* A power cut could leave the format file of 0.1.0, which did not sync it, empty or filled with zeros. */
static bool is_blank(const char *directory, Span text) {
    char findings[PATH_MAX];
    path_in(directory, "findings", findings);
    return (text.length == 0 || text.data[0] == '\0') && entry_type(findings) == ENTRY_DIRECTORY;
}

/* `format` is 0 if the file is blank. */
static bool read_format(const char *directory, uint64_t *format, Diagnostic *diagnostic) {
    char path[PATH_MAX];
    Arena arena = {0};
    Span text;
    path_in(directory, "format", path);
    bool read = entry_read(&arena, path, FORMAT_FILE_LIMIT, &text, diagnostic);
    bool known = read && (is_blank(directory, text) || (span_to_number(span_trim(text), format) && *format > 0));
    arena_free(&arena);
    if (read && !known)
        return diagnostic_fail(diagnostic, "%s does not hold a campaign directory's format number", path);
    if (*format > STORE_FORMAT)
        return diagnostic_fail(diagnostic, "%s has format %llu and this release reads format %d; use a newer phistress",
                               directory, (unsigned long long)*format, STORE_FORMAT);
    return read;
}

bool store_check_format(const char *directory, Diagnostic *diagnostic) {
    return read_format(directory, &(uint64_t){0}, diagnostic);
}

/* A lock file rather than the directory, since NFS locks only what is open for writing. */
static bool take_lock(Arena *arena, Store *store, int mode, const char *shown, Diagnostic *diagnostic) {
    const char *path = arena_printf(arena, "%s/.lock", store->directory);
    if (entry_type(path) == ENTRY_OTHER)
        unlink(path);
    store->lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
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

static bool check_usable(Arena *arena, const char *directory, uint64_t *format, Diagnostic *diagnostic) {
    Strings entries = {0};
    if (!file_make_directories(directory, diagnostic) || !file_list(arena, directory, &entries, diagnostic))
        return false;
    if (store_is_at(directory))
        return read_format(directory, format, diagnostic);
    for (uint32_t i = 0; i < entries.count; i++)
        if (strcmp(file_base_name(entries.items[i]), "lost+found") != 0)
            return diagnostic_fail(diagnostic, "%s holds other files and is not a campaign directory; name a new one",
                                   directory);
    return true;
}

static bool write_format(Arena *arena, Store *store, Diagnostic *diagnostic) {
    const char *path = arena_printf(arena, "%s/format", store->directory);
    if (store_is_at(store->directory))
        VECTOR_PUSH(arena, store->notes, arena_printf(arena, "%s is empty; writing it again", path));
    /* The directory may be new, and its parent one that the user cannot read. */
    file_sync_parent(store->directory, &(Diagnostic){0});
    return file_replace(path, span_of(arena_printf(arena, "%d\n", STORE_FORMAT)), FILE_SYNCED, diagnostic);
}

static bool hold_findings(Store *store, Diagnostic *diagnostic) {
    store->held_findings = open(store->findings, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return store->held_findings >= 0 ||
           diagnostic_fail(diagnostic, "cannot open %s: %s", store->findings, strerror(errno));
}

bool store_open(Arena *arena, Store *store, const char *directory, Diagnostic *diagnostic) {
    char resolved[PATH_MAX];
    uint64_t format = 0;
    *store = (Store){.run = hash_pair(choice_fresh_seed(), choice_fresh_seed()), .lock = -1, .held_findings = -1};
    if (!check_usable(arena, directory, &format, diagnostic))
        return false;
    if (!realpath(directory, resolved))
        return diagnostic_fail(diagnostic, "cannot open %s: %s", directory, strerror(errno));
    store->directory = arena_string(arena, span_of(resolved));
    store->corpus = arena_printf(arena, "%s/corpus", resolved);
    store->origins = arena_printf(arena, "%s/" STORE_ORIGINS, resolved);
    store->findings = arena_printf(arena, "%s/findings", resolved);
    bool opened = take_lock(arena, store, LOCK_EX, directory, diagnostic) &&
                  (format || write_format(arena, store, diagnostic)) && store_recover(arena, store, diagnostic) &&
                  hold_findings(store, diagnostic);
    if (!opened)
        store_close(store);
    return opened;
}

bool store_is_in_place(const Store *store, Diagnostic *diagnostic) {
    struct stat held, named;
    if (fstat(store->held_findings, &held) == 0 && lstat(store->findings, &named) == 0 && held.st_dev == named.st_dev &&
        held.st_ino == named.st_ino)
        return true;
    return diagnostic_fail(diagnostic, "%s was deleted or moved while it was in use",
                           file_is_directory(store->corpus) ? store->findings : store->directory);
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
    if (store->findings && store->held_findings >= 0)
        close(store->held_findings);
    store->lock = store->held_findings = -1;
}

const char *store_input_path(Arena *arena, const Store *store, Span bytes) {
    char name[HASH_NAME_SIZE];
    hash_name(bytes, name);
    return arena_printf(arena, "%s/%s.ll", store->corpus, name);
}

const char *store_add_input(Arena *arena, const Store *store, Span bytes, bool *added, Diagnostic *diagnostic) {
    const char *path = store_input_path(arena, store, bytes);
    bool is_new = !file_exists(path);
    if (added)
        *added = is_new;
    return !is_new || file_replace(path, bytes, 0, diagnostic) ? path : NULL;
}

/* The signature is part of the key, so that the shares of two findings of one run add up when one absorbs the other. */
void store_count_finding(Arena *arena, const Store *store, Finding *finding, uint64_t more) {
    const char *identity = arena_printf(arena, "%" PRIu64 " %s", store->run, finding->signature);
    shares_at(arena, &finding->shares, shares_key(arena, identity, (Span){0}))->amount += more;
    finding->count += more;
}

bool store_add_finding(Arena *arena, const Store *store, Finding *finding, const FindingFile *files, size_t file_count,
                       bool *added, Diagnostic *diagnostic) {
    uint64_t count = finding->count;
    finding->count = 0;
    finding->shares = (Shares){0};
    store_count_finding(arena, store, finding, count);
    return *added = finding_create(arena, finding, store->findings, files, file_count, diagnostic);
}

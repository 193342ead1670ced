#include "campaign/store/entry.h"
#include "campaign/store/store.h"
#include "core/base/hash.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_SLUG = 40 };

EntryType entry_type(const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return ENTRY_MISSING;
    return S_ISREG(status.st_mode) ? ENTRY_FILE : S_ISDIR(status.st_mode) ? ENTRY_DIRECTORY : ENTRY_OTHER;
}

bool entry_check(const char *path, EntryType type, Diagnostic *diagnostic) {
    static const char *const complaints[] = {
        [ENTRY_FILE] = "a file, not a directory",
        [ENTRY_DIRECTORY] = "a directory, not a file",
        [ENTRY_OTHER] = "a symbolic link or a special file",
    };
    EntryType found = entry_type(path);
    return found == type || found == ENTRY_MISSING || diagnostic_fail(diagnostic, "%s is %s", path, complaints[found]);
}

bool entry_read(Arena *arena, const char *path, size_t limit, Span *text, Diagnostic *diagnostic) {
    *text = (Span){0};
    return entry_check(path, ENTRY_FILE, diagnostic) && file_read_into(arena, path, limit, text, diagnostic);
}

static Strings of_type(Arena *arena, Strings paths, EntryType type, Strings *skipped) {
    Strings chosen = {0};
    for (uint32_t i = 0; i < paths.count; i++) {
        Diagnostic problem;
        EntryType found = entry_type(paths.items[i]);
        if (found == type)
            VECTOR_PUSH(arena, chosen, paths.items[i]);
        else if (skipped && found == ENTRY_OTHER && !entry_check(paths.items[i], type, &problem))
            VECTOR_PUSH(arena, *skipped, arena_string(arena, span_of(problem.message)));
    }
    return chosen;
}

Strings entry_list(Arena *arena, const char *directory, EntryType type, Strings *skipped) {
    Strings paths = {0};
    Diagnostic problem;
    if (entry_type(directory) != ENTRY_MISSING &&
        !(entry_check(directory, ENTRY_DIRECTORY, &problem) && file_list(arena, directory, &paths, &problem)) &&
        skipped)
        VECTOR_PUSH(arena, *skipped, arena_string(arena, span_of(problem.message)));
    return of_type(arena, paths, type, skipped);
}

bool entry_read_files(Arena *arena, const char *directory, FindingFiles *files, Strings *skipped,
                      Diagnostic *diagnostic) {
    Strings paths = {0};
    bool read = file_list(arena, directory, &paths, diagnostic);
    paths = of_type(arena, paths, ENTRY_FILE, skipped);
    for (uint32_t i = 0; read && i < paths.count; i++) {
        FindingFile file = {.name = file_base_name(paths.items[i])};
        read = file_read_into(arena, paths.items[i], FILE_SIZE_LIMIT, &file.bytes, diagnostic);
        VECTOR_PUSH(arena, *files, file);
    }
    return read;
}

const char *entry_free_path(Arena *arena, const char *parent, const char *name) {
    const char *path = arena_printf(arena, "%s/%s", parent, name);
    for (unsigned number = 2; entry_type(path) != ENTRY_MISSING; number++)
        path = arena_printf(arena, "%s/%s-%u", parent, name, number);
    return path;
}

static void append_slug(Buffer *name, const char *text) {
    size_t limit = name->length + LONGEST_SLUG;
    while (*text) {
        size_t length = 0;
        while (isalnum((uint8_t)text[length]))
            length++;
        if (name->length + length >= limit)
            return;
        if (length && name->length)
            buffer_putc(name, '-');
        for (size_t i = 0; i < length; i++)
            buffer_putc(name, (char)tolower((uint8_t)text[i]));
        text += length ? length : 1;
    }
}

const char *entry_name(Arena *arena, const char *prefix, const char *words, const char *identity) {
    Buffer name = {0};
    char hash[HASH_NAME_SIZE];
    hash_name(span_of(identity), hash);
    buffer_puts(&name, prefix);
    append_slug(&name, words);
    buffer_printf(&name, "%s%.8s", name.length ? "-" : "", hash);
    return buffer_take(arena, &name).data;
}

static bool fail_to_create(Diagnostic *diagnostic, const char *path) {
    return diagnostic_fail(diagnostic, "cannot create %s: %s", path, strerror(errno));
}

bool entry_make_directory(const char *path, Diagnostic *diagnostic) {
    if (mkdir(path, 0777) == 0)
        return file_sync_parent(path, diagnostic);
    return errno == EEXIST ? entry_check(path, ENTRY_DIRECTORY, diagnostic) : fail_to_create(diagnostic, path);
}

/* It is built under a hidden name and then renamed. */
bool entry_make_whole(Arena *arena, const char *path, const char *replaced, const FindingFile *files, size_t count,
                      Diagnostic *diagnostic) {
    const char *staging = arena_printf(arena, "%.*s" STORE_TEMPORARY_PREFIX "%ld.new",
                                       (int)(file_base_name(path) - path), path, (long)gettid());
    file_remove_tree(staging);
    bool made = mkdir(staging, 0777) == 0 || fail_to_create(diagnostic, path);
    for (const FindingFile *file = files; made && file < files + count; file++) {
        unsigned flags = FILE_SYNCED | (span_ends_with(span_of(file->name), ".sh") ? FILE_EXECUTABLE : 0);
        made = file_create(arena_printf(arena, "%s/%s", staging, file->name),
                           arena_printf(arena, "%s/%s", replaced, file->name), file->bytes, flags) ||
               diagnostic_fail(diagnostic, "cannot write %s/%s: %s", replaced, file->name, strerror(errno));
    }
    made = made && file_sync_parent(arena_printf(arena, "%s/.", staging), diagnostic) &&
           (rename(staging, path) == 0 || fail_to_create(diagnostic, path));
    if (!made)
        file_remove_tree(staging);
    return made && file_sync_parent(path, diagnostic);
}

bool entry_move(const char *from, const char *to, Diagnostic *diagnostic) {
    if (rename(from, to) != 0)
        return diagnostic_fail(diagnostic, "cannot move %s to %s: %s", from, to, strerror(errno));
    return file_sync_parent(to, diagnostic) && file_sync_parent(from, diagnostic);
}

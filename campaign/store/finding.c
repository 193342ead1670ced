/* A finding's directory. It is built under a hidden name and then renamed, so that it is never seen half made. */
#include "campaign/store/finding_json.h"
#include "campaign/store/store.h"
#include "core/base/file.h"
#include "core/base/hash.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* An update is first written whole into this subdirectory, and its files then replace the finding's own. */
#define UPDATE_NAME ".update"

enum { LONGEST_SLUG = 40, LOG_SIZE_LIMIT = 16 << 20 };

const char *finding_summary(const Finding *finding) {
    const char *text = finding->signature, *kind = finding_kind_names[finding->kind];
    size_t length = strlen(kind);
    return strncmp(text, kind, length) == 0 && strncmp(text + length, ": ", 2) == 0 ? text + length + 2 : text;
}

/* The first words of a text, as a piece of a file name. */
static void append_slug(Buffer *id, const char *text) {
    size_t limit = id->length + LONGEST_SLUG;
    while (*text) {
        size_t length = 0;
        while (isalnum((uint8_t)text[length]))
            length++;
        if (id->length + length >= limit)
            return;
        if (length)
            buffer_putc(id, '-');
        for (size_t i = 0; i < length; i++)
            buffer_putc(id, (char)tolower((uint8_t)text[i]));
        text += length ? length : 1;
    }
}

const char *finding_id(Arena *arena, const Finding *finding) {
    Buffer id = {0};
    char hash[HASH_NAME_SIZE];
    hash_name(span_of(finding->signature), hash);
    buffer_puts(&id, finding_kind_names[finding->kind]);
    append_slug(&id, finding_summary(finding));
    const char *text = arena_printf(arena, "%s-%.8s", buffer_string(&id), hash);
    buffer_free(&id);
    return text;
}

static bool write_files(Arena *arena, const char *directory, const FindingFile *files, size_t count,
                        Diagnostic *diagnostic) {
    for (size_t i = 0; i < count; i++) {
        unsigned mode = span_ends_with(span_of(files[i].name), ".sh") ? 0777 : 0666;
        if (!file_write_mode(arena_printf(arena, "%s/%s", directory, files[i].name), files[i].bytes, mode, diagnostic))
            return false;
    }
    return true;
}

static bool write_json(Arena *arena, const Finding *finding, const char *directory, Diagnostic *diagnostic) {
    const char *earlier = finding->directory ? arena_printf(arena, "%s/" FINDING_JSON, finding->directory) : NULL;
    FindingFile file = {FINDING_JSON, finding_json(arena, finding, earlier)};
    return write_files(arena, directory, &file, 1, diagnostic);
}

bool finding_save(const Finding *finding, Diagnostic *diagnostic) {
    Arena arena = {0};
    bool saved = write_json(&arena, finding, finding->directory, diagnostic);
    arena_free(&arena);
    return saved;
}

/* Makes `directory`, a new entry of `parent`, out of finding.json and the files. */
static bool make_whole(Arena *arena, const Finding *finding, const char *parent, const char *directory,
                       const FindingFile *files, size_t file_count, Diagnostic *diagnostic) {
    const char *staging = arena_printf(arena, "%s/" STORE_TEMPORARY_PREFIX "%ld.new", parent, (long)gettid());
    file_remove_tree(staging);
    bool made = file_make_directories(staging, diagnostic) &&
                write_files(arena, staging, files, file_count, diagnostic) &&
                write_json(arena, finding, staging, diagnostic);
    if (made && rename(staging, directory) != 0)
        made = diagnostic_fail(diagnostic, "cannot create %s: %s", directory, strerror(errno));
    if (!made)
        file_remove_tree(staging);
    return made;
}

static const char *timestamp(Arena *arena) {
    char text[32];
    struct tm fields;
    time_t now = time(NULL);
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &fields));
    return arena_string(arena, span_of(text));
}

bool finding_create(Arena *arena, Finding *finding, const char *parent, const FindingFile *files, size_t file_count,
                    Diagnostic *diagnostic) {
    const char *directory = arena_printf(arena, "%s/%s", parent, finding_id(arena, finding));
    if (!finding->first_seen)
        finding->first_seen = timestamp(arena);
    if (!make_whole(arena, finding, parent, directory, files, file_count, diagnostic))
        return false;
    finding->directory = directory;
    return true;
}

bool finding_finish_update(Arena *arena, const char *directory, Diagnostic *diagnostic) {
    const char *update = arena_printf(arena, "%s/" UPDATE_NAME, directory);
    Strings paths = {0};
    if (!file_is_directory(update))
        return true;
    if (!file_list(arena, update, &paths, diagnostic))
        return false;
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *path = arena_printf(arena, "%s/%s", directory, file_base_name(paths.items[i]));
        if (rename(paths.items[i], path) != 0)
            return diagnostic_fail(diagnostic, "cannot write %s: %s", path, strerror(errno));
    }
    file_remove_tree(update);
    return true;
}

bool finding_update(const Finding *finding, const FindingFile *files, size_t file_count, Diagnostic *diagnostic) {
    Arena arena = {0};
    const char *directory = finding->directory, *update = arena_printf(&arena, "%s/" UPDATE_NAME, directory);
    bool updated = finding_finish_update(&arena, directory, diagnostic) &&
                   make_whole(&arena, finding, directory, update, files, file_count, diagnostic) &&
                   finding_finish_update(&arena, directory, diagnostic);
    arena_free(&arena);
    return updated;
}

bool finding_remove(Arena *arena, const Finding *finding, Diagnostic *diagnostic) {
    const char *directory = finding->directory;
    const char *hidden = arena_printf(arena, "%.*s" STORE_TEMPORARY_PREFIX "%ld.old",
                                      (int)(file_base_name(directory) - directory), directory, (long)gettid());
    if (rename(directory, hidden) != 0)
        return diagnostic_fail(diagnostic, "cannot remove %s: %s", directory, strerror(errno));
    file_remove_tree(hidden);
    return true;
}

bool finding_has_signature(const Finding *finding, const char *signature) {
    return strcmp(finding->signature, signature) == 0 || strings_contain(finding->aliases, signature);
}

void finding_absorb(Arena *arena, Finding *finding, const Finding *other) {
    finding->count += other->count;
    if (other->first_seen && (!finding->first_seen || strcmp(other->first_seen, finding->first_seen) < 0))
        finding->first_seen = other->first_seen;
    for (uint32_t i = 0; i <= other->aliases.count; i++) {
        const char *signature = i < other->aliases.count ? other->aliases.items[i] : other->signature;
        if (!finding_has_signature(finding, signature))
            VECTOR_PUSH(arena, finding->aliases, signature);
    }
}

const char *finding_file(Arena *arena, const Finding *finding, const char *stem) {
    const char *preferred = arena_printf(arena, "%s/%s.ll", finding->directory, stem);
    const char *prefix = arena_printf(arena, "%s.", stem);
    Strings paths = {0};
    if (file_exists(preferred))
        return preferred;
    file_list(arena, finding->directory, &paths, &(Diagnostic){0});
    for (uint32_t i = 0; i < paths.count; i++)
        if (span_starts_with(span_of(file_base_name(paths.items[i])), prefix))
            return paths.items[i];
    return NULL;
}

const char *finding_input(Arena *arena, const Finding *finding) {
    const char *reduced = finding_file(arena, finding, "reduced");
    return reduced ? reduced : finding_file(arena, finding, "case");
}

Span finding_log(Arena *arena, const Finding *finding) {
    Span log = {0};
    file_read_into(arena, arena_printf(arena, "%s/log", finding->directory), LOG_SIZE_LIMIT, &log, &(Diagnostic){0});
    const char *complaint = span_find(log, "*** Bad machine code");
    return span_trim(span_slice(log, complaint ? (size_t)(complaint - log.data) : 0, log.length));
}

static void load_into(Arena *arena, const char *directory, Findings *findings, Strings *skipped) {
    Diagnostic diagnostic = {0};
    Finding *finding = finding_load(arena, directory, &diagnostic);
    if (finding)
        VECTOR_PUSH(arena, *findings, finding);
    else
        VECTOR_PUSH(arena, *skipped, arena_string(arena, span_of(diagnostic.message)));
}

bool finding_is_at(Arena *arena, const char *directory) {
    return file_exists(arena_printf(arena, "%s/" FINDING_JSON, directory));
}

bool findings_load(Arena *arena, const char *path, Findings *findings, Strings *skipped, Diagnostic *diagnostic) {
    if (finding_is_at(arena, path)) {
        Finding *finding = finding_load(arena, path, diagnostic);
        if (finding)
            VECTOR_PUSH(arena, *findings, finding);
        return finding;
    }
    const char *nested = arena_printf(arena, "%s/findings", path);
    bool campaign = store_is_at(path), has_level = file_is_directory(nested);
    if (campaign && !store_check_format(path, diagnostic))
        return false;
    Strings paths = {0};
    if (!file_list(arena, has_level ? nested : path, &paths, diagnostic))
        return false;
    uint32_t before = findings->count + skipped->count;
    for (uint32_t i = 0; i < paths.count; i++)
        if (has_level ? file_is_directory(paths.items[i]) : finding_is_at(arena, paths.items[i]))
            load_into(arena, paths.items[i], findings, skipped);
    if (!campaign && !has_level && findings->count + skipped->count == before)
        return diagnostic_fail(diagnostic, "%s is not a campaign directory and holds no findings", path);
    return true;
}

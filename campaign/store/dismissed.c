/* dismissed/ID/: one sample for each reason why failures made no finding. */
#include "campaign/store/store.h"

#define REASON_NAME "reason"

enum { REASON_SIZE_LIMIT = 64 << 10 };

bool store_add_dismissed(Arena *arena, const Store *store, const char *reason, const FindingFile *files, size_t count,
                         Diagnostic *diagnostic) {
    const char *parent = arena_printf(arena, "%s/" STORE_DISMISSED, store->directory);
    const char *path = arena_printf(arena, "%s/%s", parent, entry_name(arena, "", reason, reason));
    Strings samples = {0};
    if (entry_type(path) != ENTRY_MISSING)
        return true;
    if (!entry_make_directory(parent, diagnostic) || !file_list(arena, parent, &samples, diagnostic))
        return false;
    if (samples.count >= STORE_MOST_DISMISSED)
        return true;
    FindingFiles all = {0};
    VECTOR_PUSH(arena, all, (FindingFile){REASON_NAME, span_of(arena_printf(arena, "%s\n", reason))});
    for (size_t i = 0; i < count; i++)
        if (strcmp(files[i].name, REASON_NAME) != 0)
            VECTOR_PUSH(arena, all, files[i]);
    /* Another worker may have been quicker. */
    return entry_make_whole(arena, path, path, all.items, all.count, diagnostic) || entry_type(path) == ENTRY_DIRECTORY;
}

DismissedList store_list_dismissed(Arena *arena, const char *directory) {
    DismissedList samples = {0};
    Strings paths = entry_list(arena, arena_printf(arena, "%s/" STORE_DISMISSED, directory), ENTRY_DIRECTORY, NULL);
    for (uint32_t i = 0; i < paths.count; i++) {
        Span text;
        const char *path = arena_printf(arena, "%s/" REASON_NAME, paths.items[i]);
        if (entry_read(arena, path, REASON_SIZE_LIMIT, &text, &(Diagnostic){0}) && span_ends_with(text, "\n"))
            VECTOR_PUSH(arena, samples,
                        (Dismissed){paths.items[i], arena_string(arena, span_slice(text, 0, text.length - 1))});
    }
    return samples;
}

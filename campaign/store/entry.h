/* The files and directories inside a campaign directory or a finding.
 *
 * Such a directory may come from anyone, so only plain files and directories count as its entries: a symbolic link
 * could lead outside it, and a pipe could block for ever. These functions check a path's last name, and their callers
 * the names before it. Write with file_replace, which follows no link. */
#pragma once

#include "core/base/file.h"

typedef enum { ENTRY_MISSING, ENTRY_FILE, ENTRY_DIRECTORY, ENTRY_OTHER } EntryType;

/* A file to be written. A name that ends in .sh is made executable. */
typedef struct {
    const char *name;
    Span bytes;
} FindingFile;

typedef VECTOR(FindingFile) FindingFiles;

EntryType entry_type(const char *path);

/* Fails, saying what `path` is instead, unless it is of that type or is missing. */
bool entry_check(const char *path, EntryType type, Diagnostic *diagnostic);

/* Like file_read_into, for a plain file. */
bool entry_read(Arena *arena, const char *path, size_t limit, Span *text, Diagnostic *diagnostic);

/* The entries of one type in `directory`, in order; none unless that is a plain directory. Links and pipes get a line
 * in `skipped`, which may be NULL. */
Strings entry_list(Arena *arena, const char *directory, EntryType type, Strings *skipped);

/* Appends the files of `directory`, which the caller has checked. `skipped` is as above. */
bool entry_read_files(Arena *arena, const char *directory, FindingFiles *files, Strings *skipped,
                      Diagnostic *diagnostic);

/* PARENT/NAME, or PARENT/NAME-2 and so on if that is taken. */
const char *entry_free_path(Arena *arena, const char *parent, const char *name);

/* A name for a directory: `prefix`, the first words of `words`, and a hash of `identity`. */
const char *entry_name(Arena *arena, const char *prefix, const char *words, const char *identity);

/* These survive a power cut once they have returned. */

/* Makes a directory unless it is there. Its parent must exist. */
bool entry_make_directory(const char *path, Diagnostic *diagnostic);

/* Makes a directory with these files, all at once or not at all. Each takes its mode from the file of its name in
 * `replaced`, if there is one. */
bool entry_make_whole(Arena *arena, const char *path, const char *replaced, const FindingFile *files, size_t count,
                      Diagnostic *diagnostic);

bool entry_move(const char *from, const char *to, Diagnostic *diagnostic);

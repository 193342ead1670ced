/* Whole files and directories. Every failure's message names the path and the cause. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/diagnostic.h"
#include "core/base/vector.h"

/* The largest input that any command reads. */
#define FILE_SIZE_LIMIT ((size_t)1 << 30)

/* Appends the file to `out`; "-" is standard input. A file of more than `limit` bytes is refused. */
bool file_read(const char *path, size_t limit, Buffer *out, Diagnostic *diagnostic);
bool file_read_into(Arena *arena, const char *path, size_t limit, Span *text, Diagnostic *diagnostic);

enum {
    FILE_EXECUTABLE = 1,
    FILE_PRIVATE = 2, /* for its owner alone, unless it replaces a file */
    FILE_SYNCED = 4,  /* it survives a power cut once the call has returned, which costs milliseconds */
};

/* Writes a temporary file beside `path` and renames it, so that a reader sees the old file or the whole new one. A file
 * that was there keeps its mode and ACL, and its owner and group where that is allowed. A symbolic link or a pipe is
 * replaced.
 */
bool file_replace(const char *path, Span bytes, unsigned flags, Diagnostic *diagnostic);

/* The same for a path that the user named: a symbolic link is followed, and a device or pipe is written in place. */
bool file_write(const char *path, Span bytes, Diagnostic *diagnostic);

/* Makes a new file that is to be renamed to `replaced`, and is never more open than a file that is there. On failure
 * errno holds the cause. */
bool file_create(const char *path, const char *replaced, Span bytes, unsigned flags);

/* Syncs the directory that holds `path`, so that its entries survive a power cut. */
bool file_sync_parent(const char *path, Diagnostic *diagnostic);

/* Writes all of `bytes` to a descriptor. On failure errno holds the cause. */
bool file_write_all(int descriptor, Span bytes);

bool file_exists(const char *path);
bool file_is_directory(const char *path);

/* Whether both paths lead to one file or directory. Either may be NULL. */
bool file_is_same(const char *one, const char *other);

/* Like mkdir -p. */
bool file_make_directories(const char *path, Diagnostic *diagnostic);

/* Appends the paths of a directory's entries in byte order, leaving out names that start with a dot. */
bool file_list(Arena *arena, const char *directory, Strings *paths, Diagnostic *diagnostic);

/* Like rm -rf; symbolic links are not followed. True if nothing is left. */
bool file_remove_tree(const char *path);

/* What follows the last slash. */
const char *file_base_name(const char *path);

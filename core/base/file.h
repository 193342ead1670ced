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

/* Writes a temporary file beside `path` and renames it, so that a reader sees the old file or the whole new one. A
 * symbolic link is followed, and a device or pipe is written in place. `mode` is subject to the umask. */
bool file_write_mode(const char *path, Span bytes, unsigned mode, Diagnostic *diagnostic);
bool file_write(const char *path, Span bytes, Diagnostic *diagnostic);

/* Writes all of `bytes` to a descriptor. On failure errno holds the cause. */
bool file_write_all(int descriptor, Span bytes);

bool file_exists(const char *path);
bool file_is_directory(const char *path);

/* Like mkdir -p. */
bool file_make_directories(const char *path, Diagnostic *diagnostic);

/* Appends the paths of a directory's entries in byte order, leaving out names that start with a dot. */
bool file_list(Arena *arena, const char *directory, Strings *paths, Diagnostic *diagnostic);

/* Like rm -rf; symbolic links are not followed. True if nothing is left. */
bool file_remove_tree(const char *path);

/* What follows the last slash. */
const char *file_base_name(const char *path);

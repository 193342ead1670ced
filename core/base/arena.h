/* Memory by lifetime: everything taken from an arena is released at once.
 *
 * A zeroed Arena is ready to use. Allocation never returns NULL: inputs are bounded by stated limits, so running out
 * of memory is not an error that callers can handle, and it aborts with a message. */
#pragma once

#include "core/base/span.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct {
    ArenaChunk *chunk;
    char *next;
    size_t left;
} Arena;

/* Zeroed memory, aligned for any type. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_array(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_array(arena, count, sizeof(Type)))

/* A copy of `old_size` bytes at the start of `new_size` zeroed ones. */
void *arena_grow(Arena *arena, const void *old, size_t old_size, size_t new_size);

/* These results end in a NUL that their length does not count. */
Span arena_copy(Arena *arena, Span text);
Span arena_concat(Arena *arena, Span first, Span second);
char *arena_string(Arena *arena, Span text);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Releases every allocation but keeps the newest chunk, so that a loop over many inputs seldom calls malloc. */
void arena_reset(Arena *arena);
void arena_free(Arena *arena);

/* An arena's contents at one moment. Restoring puts them back at the same addresses, so pointers among them hold, and
 * releases what was allocated since. The arena must not be reset in between. The caller frees `bytes`. */
typedef struct {
    Arena arena;
    char *bytes;
} ArenaSnapshot;

ArenaSnapshot arena_save(const Arena *arena);
void arena_restore(Arena *arena, const ArenaSnapshot *snapshot);

/* realloc that aborts with a message rather than fail. */
void *memory_resize(void *memory, size_t size);

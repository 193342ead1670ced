#include "core/base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 16, FIRST_CHUNK = 32 << 10, LARGEST_CHUNK = 8 << 20 };

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    _Alignas(ALIGNMENT) char bytes[];
};

void *memory_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        fprintf(stderr, "phistress: out of memory (%zu bytes wanted)\n", size);
        abort();
    }
    return resized;
}

/* Free space is poisoned, so that AddressSanitizer sees overruns and stale pointers inside a chunk too. */
static void start_chunk(Arena *arena, ArenaChunk *chunk) {
    *arena = (Arena){.chunk = chunk, .next = chunk->bytes, .left = chunk->size};
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

static void add_chunk(Arena *arena, size_t needed) {
    size_t size = arena->chunk ? 2 * arena->chunk->size : FIRST_CHUNK;
    if (size > LARGEST_CHUNK)
        size = LARGEST_CHUNK;
    if (size < needed)
        size = needed;
    ArenaChunk *chunk = memory_resize(NULL, sizeof *chunk + size);
    chunk->older = arena->chunk;
    chunk->size = size;
    start_chunk(arena, chunk);
}

static void *take(Arena *arena, size_t size) {
    size_t padded = size ? (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1) : ALIGNMENT;
    if (padded > arena->left)
        add_chunk(arena, padded);
    char *memory = arena->next;
    arena->next += padded;
    arena->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t size) { return memset(take(arena, size), 0, size); }

void *arena_array(Arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > SIZE_MAX / 2)
        total = SIZE_MAX / 2; /* fails in memory_resize, with its message */
    return arena_alloc(arena, total);
}

void *arena_grow(Arena *arena, const void *old, size_t old_size, size_t new_size) {
    char *memory = take(arena, new_size);
    if (old_size)
        memcpy(memory, old, old_size);
    memset(memory + old_size, 0, new_size - old_size);
    return memory;
}

Span arena_copy(Arena *arena, Span text) { return (Span){arena_string(arena, text), text.length}; }

Span arena_concat(Arena *arena, Span first, Span second) {
    char *text = arena_grow(arena, first.data, first.length, first.length + second.length + 1);
    if (second.length)
        memcpy(text + first.length, second.data, second.length);
    return (Span){text, first.length + second.length};
}

char *arena_string(Arena *arena, Span text) { return arena_grow(arena, text.data, text.length, text.length + 1); }

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = take(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_reset(Arena *arena) {
    if (!arena->chunk)
        return;
    free_chunks(arena->chunk->older);
    arena->chunk->older = NULL;
    start_chunk(arena, arena->chunk);
}

void arena_free(Arena *arena) {
    free_chunks(arena->chunk);
    *arena = (Arena){0};
}

static size_t bytes_in_use(const Arena *arena, const ArenaChunk *chunk) {
    return chunk->size - (chunk == arena->chunk ? arena->left : 0);
}

ArenaSnapshot arena_save(const Arena *arena) {
    ArenaSnapshot snapshot = {.arena = *arena};
    size_t saved = 0;
    for (ArenaChunk *chunk = arena->chunk; chunk; chunk = chunk->older) {
        size_t size = bytes_in_use(arena, chunk);
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, size);
        snapshot.bytes = memory_resize(snapshot.bytes, saved + size);
        memcpy(snapshot.bytes + saved, chunk->bytes, size);
        saved += size;
    }
    return snapshot;
}

void arena_restore(Arena *arena, const ArenaSnapshot *snapshot) {
    for (ArenaChunk *newer; (newer = arena->chunk) != snapshot->arena.chunk; free(newer))
        arena->chunk = newer->older;
    *arena = snapshot->arena;
    const char *saved = snapshot->bytes;
    for (ArenaChunk *chunk = arena->chunk; chunk; chunk = chunk->older) {
        memcpy(chunk->bytes, saved, bytes_in_use(arena, chunk));
        saved += bytes_in_use(arena, chunk);
    }
}

/* Growable arrays in an arena. A zeroed vector is empty; pushing is amortised O(1) and may move the items. */
#pragma once

#include "core/base/arena.h"

#define VECTOR(Item)                                                                                                   \
    struct {                                                                                                           \
        __typeof__(Item) *items;                                                                                       \
        uint32_t count, capacity;                                                                                      \
    }

/* Returns storage for at least one item more than `count`, updating `capacity`. */
static inline void *vector_make_room(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 2;
    return arena_grow(arena, items, count * size, *capacity * size);
}

/* `vector` is evaluated several times. The item is evaluated first, so it may come from the vector itself. */
#define VECTOR_PUSH(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __typeof__(*(vector).items) pushed_ = (__VA_ARGS__);                                                           \
        (vector).items = vector_make_room(arena, (vector).items, (vector).count, &(vector).capacity, sizeof pushed_);  \
        (vector).items[(vector).count++] = pushed_;                                                                    \
    } while (0)

#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])
#define VECTOR_POP(vector) ((vector).items[--(vector).count])

typedef VECTOR(const char *) Strings;
typedef VECTOR(Span) Spans;
typedef VECTOR(uint32_t) Numbers;

/* For qsort: byte order. */
static inline int strings_order(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static inline bool strings_contain(Strings strings, const char *text) {
    for (uint32_t index = 0; index < strings.count; index++)
        if (strcmp(strings.items[index], text) == 0)
            return true;
    return false;
}

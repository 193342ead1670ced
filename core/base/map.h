/* A hash map from bytes to pointers, in an arena. A zeroed Map is empty.
 *
 * It cannot be iterated, so no output can come to depend on its order. Operations are amortised O(key length). */
#pragma once

#include "core/base/arena.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

/* The value stored under `key`, or NULL. */
void *map_get(const Map *map, Span key);

/* Where the value for `key` lives, holding NULL if the key is new. Valid until the next insertion.
 * The key's bytes are not copied and must outlive the map. */
void **map_slot(Arena *arena, Map *map, Span key);

/* Makes room for `count` keys in all, which saves rehashing when their number is known. */
void map_reserve(Arena *arena, Map *map, size_t count);

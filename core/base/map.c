#include "core/base/map.h"

#include "core/base/hash.h"

enum { FIRST_CAPACITY = 16 };

struct MapEntry {
    const char *key; /* NULL in a free entry */
    uint32_t length, hash;
    void *value;
};

static MapEntry *find_entry(const Map *map, Span key, uint32_t hash) {
    for (size_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && span_equal((Span){entry->key, entry->length}, key)))
            return entry;
    }
}

/* The capacity is a power of two, and the table is kept at most two thirds full. */
void map_reserve(Arena *arena, Map *map, size_t count) {
    if (3 * count <= 2 * map->capacity)
        return;
    Map grown = {.count = map->count, .capacity = FIRST_CAPACITY};
    while (3 * count > 2 * grown.capacity)
        grown.capacity *= 2;
    grown.entries = ARENA_ARRAY(arena, MapEntry, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        const MapEntry *entry = &map->entries[i];
        if (entry->key)
            *find_entry(&grown, (Span){entry->key, entry->length}, entry->hash) = *entry;
    }
    *map = grown;
}

void *map_get(const Map *map, Span key) {
    return map->count ? find_entry(map, key, (uint32_t)hash_bytes(key))->value : NULL;
}

void **map_slot(Arena *arena, Map *map, Span key) {
    map_reserve(arena, map, map->count + 1);
    uint32_t hash = (uint32_t)hash_bytes(key);
    MapEntry *entry = find_entry(map, key, hash);
    if (!entry->key) {
        *entry = (MapEntry){.key = key.data ? key.data : "", .length = (uint32_t)key.length, .hash = hash};
        map->count++;
    }
    return &entry->value;
}

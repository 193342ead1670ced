/* A hash table for the names of one function. Private to core/text/.
 *
 * It is a Map cut down to what short keys need and written to be inlined, since looking up names is much of the cost
 * of reading and of writing. A zeroed table is empty. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    const char *key; /* NULL in a free entry */
    uint32_t length, hash;
    void *value;
} NameEntry;

typedef struct {
    NameEntry *entries;
    uint32_t count, capacity;
} NameTable;

/* Makes room for `count` names in all. */
void name_table_reserve(Arena *arena, NameTable *table, size_t count);

static inline uint64_t bytes_at(const char *at, size_t size) {
    uint64_t word = 0;
    memcpy(&word, at, size);
    return word;
}

/* Packs a name of up to eight bytes into one word, or the last eight bytes of a longer one. */
static inline uint64_t name_tail(const char *data, size_t length) {
    if (length >= 8)
        return bytes_at(data + length - 8, 8);
    if (length >= 4)
        return bytes_at(data, 4) << 32 | bytes_at(data + length - 4, 4);
    return length ? bytes_at(data, 1) << 16 | bytes_at(data + length / 2, 1) << 8 | bytes_at(data + length - 1, 1) : 0;
}

/* Fibonacci hashing: the multiplier is 2^64 divided by the golden ratio. */
static inline uint64_t name_mix(uint64_t state) {
    state *= 0x9E3779B97F4A7C15;
    return state ^ state >> 32;
}

static inline uint32_t name_hash(Span name) {
    uint64_t state = name.length;
    for (size_t at = 0; at + 8 < name.length; at += 8)
        state = name_mix(state ^ bytes_at(name.data + at, 8));
    return (uint32_t)name_mix(name_mix(state ^ name_tail(name.data, name.length)));
}

static inline bool names_equal(const char *a, const char *b, size_t length) {
    for (size_t at = 0; at + 8 < length; at += 8)
        if (bytes_at(a + at, 8) != bytes_at(b + at, 8))
            return false;
    return name_tail(a, length) == name_tail(b, length);
}

/* Where the value for `name` lives, as map_slot gives it. */
static inline __attribute__((always_inline)) void **name_slot(Arena *arena, NameTable *table, Span name) {
    if (3 * (size_t)table->count >= 2 * (size_t)table->capacity)
        name_table_reserve(arena, table, 2 * (size_t)table->count + 1);
    uint32_t hash = name_hash(name);
    for (uint32_t i = hash;; i++) {
        NameEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key) {
            *entry = (NameEntry){name.data ? name.data : "", (uint32_t)name.length, hash, NULL};
            table->count++;
            return &entry->value;
        }
        if (entry->hash == hash && entry->length == name.length && names_equal(entry->key, name.data, name.length))
            return &entry->value;
    }
}

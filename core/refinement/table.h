/* A hash table from 64-bit hashes to numbers that is emptied in constant time. A zeroed KeyTable is empty. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    uint64_t key;
    uint32_t value, age;
} TableEntry;

typedef struct {
    TableEntry *entries;
    uint32_t count, capacity, age;
} KeyTable;

static inline void table_clear(KeyTable *table) {
    table->count = 0;
    table->age++;
}

/* Where the value for `key` lives, holding 0 if the key is new. Valid until the next call. */
uint32_t *table_slot(Arena *arena, KeyTable *table, uint64_t key);

/* 0 if the key is not there. */
uint32_t table_get(const KeyTable *table, uint64_t key);

/* Combines two numbers into a key. It is called for every value that is drawn, so it is cheaper than hash_pair. */
static inline uint64_t mix(uint64_t first, uint64_t second) {
    uint64_t bits = (first ^ first >> 29) * 0xBF58476D1CE4E5B9 + second * 0x9E3779B97F4A7C15 + 1;
    bits = (bits ^ bits >> 32) * 0x94D049BB133111EB;
    return bits ^ bits >> 29;
}

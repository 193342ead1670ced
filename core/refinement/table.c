#include "core/refinement/table.h"

enum { FIRST_CAPACITY = 64 };

static TableEntry *find(const KeyTable *table, uint64_t key) {
    for (uint64_t at = key;; at++) {
        TableEntry *entry = &table->entries[at & (table->capacity - 1)];
        if (entry->age != table->age + 1 || entry->key == key)
            return entry;
    }
}

static void grow(Arena *arena, KeyTable *table) {
    KeyTable old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->entries = ARENA_ARRAY(arena, TableEntry, table->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].age == old.age + 1)
            *find(table, old.entries[i].key) = old.entries[i];
}

uint32_t *table_slot(Arena *arena, KeyTable *table, uint64_t key) {
    if (2 * table->count >= table->capacity)
        grow(arena, table);
    TableEntry *entry = find(table, key);
    if (entry->age != table->age + 1) {
        *entry = (TableEntry){key, 0, table->age + 1};
        table->count++;
    }
    return &entry->value;
}

uint32_t table_get(const KeyTable *table, uint64_t key) {
    const TableEntry *entry = table->count ? find(table, key) : NULL;
    return entry && entry->age == table->age + 1 ? entry->value : 0;
}

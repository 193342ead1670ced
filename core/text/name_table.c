#include "core/text/name_table.h"

enum { FIRST_CAPACITY = 16 };

void name_table_reserve(Arena *arena, NameTable *table, size_t count) {
    NameTable grown = {.count = table->count, .capacity = FIRST_CAPACITY};
    while (3 * count > 2 * (size_t)grown.capacity || grown.capacity <= table->capacity)
        grown.capacity *= 2;
    grown.entries = ARENA_ARRAY(arena, NameEntry, grown.capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        uint32_t place = table->entries[i].hash;
        if (!table->entries[i].key)
            continue;
        while (grown.entries[place & (grown.capacity - 1)].key)
            place++;
        grown.entries[place & (grown.capacity - 1)] = table->entries[i];
    }
    *table = grown;
}

#include "core/base/hash.h"

#include <inttypes.h>
#include <stdio.h>

/* Inlined, so that the library and the preloaded server add nothing to their users' link lines. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(Span bytes) { return XXH3_64bits(bytes.data, bytes.length); }

uint64_t hash_pair(uint64_t first, uint64_t second) {
    unsigned char bytes[sizeof second];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(second >> 8 * i);
    return XXH3_64bits_withSeed(bytes, sizeof bytes, first);
}

void hash_name(Span bytes, char name[HASH_NAME_SIZE]) {
    snprintf(name, HASH_NAME_SIZE, "%016" PRIx64, hash_bytes(bytes));
}

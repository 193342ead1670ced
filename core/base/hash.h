/* XXH3, for content names, signatures and hash maps. */
#pragma once

#include "core/base/span.h"

enum { HASH_NAME_SIZE = 17 };

uint64_t hash_bytes(Span bytes);
uint64_t hash_pair(uint64_t first, uint64_t second);

/* The hash as `xxhsum -H3` prints it: 16 hexadecimal digits, then a NUL. */
void hash_name(Span bytes, char name[HASH_NAME_SIZE]);

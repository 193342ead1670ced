/* Testing sixteen bytes at once, with the vector types that gcc and clang have on every target. Private to core/text/.
 */
#pragma once

#include "core/base/span.h"

enum { CHUNK_SIZE = 16 };
typedef uint8_t Chunk __attribute__((vector_size(CHUNK_SIZE)));

/* The result of comparing a Chunk: all ones in each byte that passed. */
typedef char Matches __attribute__((vector_size(CHUNK_SIZE)));

static inline Chunk chunk_at(const char *at) {
    Chunk chunk;
    memcpy(&chunk, at, sizeof chunk);
    return chunk;
}

/* The index of the first byte that passed, or CHUNK_SIZE. */
static inline unsigned first_match(Matches matches) {
#ifdef __SSE2__
    return (unsigned)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128(matches) | 1u << CHUNK_SIZE);
#else
    unsigned index = 0;
    while (index < CHUNK_SIZE && !matches[index])
        index++;
    return index;
#endif
}

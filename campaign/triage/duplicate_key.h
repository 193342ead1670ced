/* One fault may be noticed at two places, and so get two signatures. Findings whose reduced cases have matching keys
 * are taken to be one. */
#pragma once

#include "campaign/reduce/reduce.h"

/* Hashes of what a tool fails on: with the back end, and without it. The second is 0 unless code that the back ends
 * share is to blame. */
typedef struct {
    uint64_t on_one_back_end, on_any;
} DuplicateKey;

/* `pass` may be NULL. O(text). */
DuplicateKey duplicate_key_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction);

static inline bool duplicate_keys_match(DuplicateKey a, DuplicateKey b) {
    return a.on_one_back_end == b.on_one_back_end || (a.on_any && a.on_any == b.on_any);
}

/* Telling from reduced cases that two signatures are one fault, noticed at two places. */
#pragma once

#include "campaign/reduce/reduce.h"

/* Hashes of what a tool fails on: for one machine, and for any. The second is 0 unless shared code is to blame. */
typedef struct {
    uint64_t on_one_back_end, on_any;
} DuplicateKey;

/* `pass` may be NULL. O(text). */
DuplicateKey duplicate_key_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction);

static inline bool duplicate_keys_match(DuplicateKey a, DuplicateKey b) {
    return a.on_one_back_end == b.on_one_back_end || (a.on_any && a.on_any == b.on_any);
}

/* One fault may be noticed at two places, and so get two signatures. Findings whose reduced cases have matching keys
 * are taken to be one. */
#pragma once

#include "campaign/reduce/reduce.h"

enum { OPERATION_WORDS = 8 };

/* Hashes of what a tool fails on: with the back end, and without it. The second is 0 unless code that the back ends
 * share is to blame. */
typedef struct {
    uint64_t on_one_back_end, on_any;

    /* For a wrong result, the first hash is of its pass, and this has a bit for each of the case's operations. */
    uint64_t operations[OPERATION_WORDS];
} DuplicateKey;

/* `pass` may be NULL. O(text). */
DuplicateKey duplicate_key_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction);

bool duplicate_keys_match(const DuplicateKey *a, const DuplicateKey *b);

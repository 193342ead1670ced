/* Telling from reduced cases that two signatures are one fault, noticed at two places. */
#pragma once

#include "campaign/reduce/reduce.h"

/* Hashes of what a tool fails on: for one machine, and for any. The second is 0 unless shared code is to blame. */
typedef struct {
    uint64_t on_one_machine, on_any;
} Cause;

/* `pass` may be NULL. O(text). */
Cause cause_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction);

static inline bool causes_match(Cause a, Cause b) {
    return a.on_one_machine == b.on_one_machine || (a.on_any && a.on_any == b.on_any);
}

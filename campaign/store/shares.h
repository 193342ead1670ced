/* Counts that can be merged any number of times, in any order.
 *
 * A total is kept as shares, one for each run that added to it. Only that run raises its share, so merging takes the
 * larger of two shares with one key, and never adds them.
 *
 * A key is a hash. Release 0.1.0 kept no shares, so all that it counted in one file is one share, with the key ID-HASH.
 * ID stays the same when 0.1.0 raises the count, and alone tells shares apart. HASH is that of the file, which is how a
 * directory's .merged says that 0.1.0 has added the file's counts to the directory's own. */
#pragma once

#include "core/base/vector.h"

typedef struct {
    const char *key;
    uint64_t amount;
} Share;

typedef VECTOR(Share) Shares;

/* The key of `identity`. `old_file` is empty, or the bytes of the file that 0.1.0 wrote. */
const char *shares_key(Arena *arena, const char *identity, Span old_file);

/* NULL if there is none. O(shares). */
Share *shares_find(Shares shares, const char *key);

/* The share with that key, added with an amount of 0 if it is new. */
Share *shares_at(Arena *arena, Shares *shares, const char *key);

uint64_t shares_total(Shares shares);

void shares_join(Arena *arena, Shares *shares, Shares others);

/* Whether 0.1.0 has made `share` a part of one of the `others`, whose directory has the .merged file `history`. */
bool share_is_within(Share share, Shares others, Span history);

#include "campaign/store/shares.h"
#include "core/base/hash.h"

enum { HASH_DIGITS = HASH_NAME_SIZE - 1 };

const char *shares_key(Arena *arena, const char *identity, Span old_file) {
    char id[HASH_NAME_SIZE], hash[HASH_NAME_SIZE];
    hash_name(span_of(identity), id);
    if (old_file.length == 0)
        return arena_string(arena, span_of(id));
    hash_name(old_file, hash);
    return arena_printf(arena, "%s-%s", id, hash);
}

Share *shares_find(Shares shares, const char *key) {
    for (uint32_t i = 0; i < shares.count; i++)
        if (strncmp(shares.items[i].key, key, HASH_DIGITS) == 0)
            return &shares.items[i];
    return NULL;
}

Share *shares_at(Arena *arena, Shares *shares, const char *key) {
    Share *share = shares_find(*shares, key);
    if (share)
        return share;
    VECTOR_PUSH(arena, *shares, (Share){.key = key});
    return &VECTOR_LAST(*shares);
}

uint64_t shares_total(Shares shares) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < shares.count; i++)
        total += shares.items[i].amount;
    return total;
}

void shares_join(Arena *arena, Shares *shares, Shares others) {
    for (uint32_t i = 0; i < others.count; i++) {
        Share *share = shares_at(arena, shares, others.items[i].key);
        if (share->amount < others.items[i].amount)
            share->amount = others.items[i].amount;
    }
}

bool share_is_within(Share share, Shares others, Span history) {
    return strlen(share.key) == 2 * HASH_DIGITS + 1 && span_find(history, share.key + HASH_DIGITS + 1) &&
           !shares_find(others, share.key);
}

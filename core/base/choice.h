/* The one source of randomness: a seeded generator (SplitMix64).
 *
 * The same seed gives the same choices on any machine. Never draw twice in one expression or argument list: C leaves
 * the order open, and gcc and clang choose differently. */
#pragma once

#include "core/base/span.h"

typedef struct {
    uint64_t state;
} Choice;

Choice choice_from_seed(uint64_t seed);

/* A seed from the operating system, for when the user gave none. Below 2^32, so that it is easy to quote. */
uint64_t choice_fresh_seed(void);

uint64_t choice_bits(Choice *choice);

/* In [0, bound). `bound` must not be 0. */
uint32_t choice_below(Choice *choice, uint32_t bound);

/* In [low, high]. */
static inline uint32_t choice_between(Choice *choice, uint32_t low, uint32_t high) {
    return low + choice_below(choice, high - low + 1);
}

static inline bool choice_percent(Choice *choice, uint32_t percent) { return choice_below(choice, 100) < percent; }

/* In [low, high], each power of two about as likely as the next: mostly small, now and then large. */
uint32_t choice_skewed(Choice *choice, uint32_t low, uint32_t high);

/* One of the bits that are set in `mask`, which must not be 0. */
uint32_t choice_set_bit(Choice *choice, uint32_t mask);

void choice_shuffle(Choice *choice, void *items, size_t count, size_t item_size);

#define CHOICE_OF(choice, array) ((array)[choice_below(choice, (uint32_t)COUNT_OF(array))])
#define CHOICE_IN(choice, vector) ((vector).items[choice_below(choice, (vector).count)])

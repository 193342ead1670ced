#include "core/base/choice.h"

#include "core/base/hash.h"

#include <assert.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* The seed is hashed first. Otherwise related seeds could give SplitMix64 streams that are shifted copies of each
 * other. */
Choice choice_from_seed(uint64_t seed) { return (Choice){.state = hash_pair(0, seed)}; }

uint64_t choice_fresh_seed(void) {
    uint32_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        seed = (uint32_t)hash_pair((uint64_t)time(NULL), (uint64_t)getpid());
    return seed;
}

/* SplitMix64, with its published constants. */
uint64_t choice_bits(Choice *choice) {
    uint64_t bits = choice->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint32_t choice_below(Choice *choice, uint32_t bound) {
    assert(bound > 0);
    return (uint32_t)((choice_bits(choice) >> 32) * bound >> 32);
}

uint32_t choice_skewed(Choice *choice, uint32_t low, uint32_t high) {
    uint32_t range = high - low;
    if (range == 0)
        return low;
    uint32_t width = choice_between(choice, 1, 32 - (uint32_t)__builtin_clz(range));
    uint32_t limit = (uint32_t)((UINT64_C(1) << width) - 1);
    return low + choice_between(choice, limit >> 1, limit < range ? limit : range);
}

uint32_t choice_set_bit(Choice *choice, uint32_t mask) {
    for (uint32_t skip = choice_below(choice, (uint32_t)__builtin_popcount(mask)); skip; skip--)
        mask &= mask - 1;
    return mask & -mask;
}

void choice_shuffle(Choice *choice, void *items, size_t count, size_t item_size) {
    char *bytes = items;
    for (; count > 1; count--) {
        char *last = bytes + (count - 1) * item_size;
        char *other = bytes + choice_below(choice, (uint32_t)count) * item_size;
        for (size_t i = 0; i < item_size; i++) {
            char byte = last[i];
            last[i] = other[i];
            other[i] = byte;
        }
    }
}

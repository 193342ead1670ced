#include "base/choice.h"

#include "base/hash.h"

#include <assert.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

/* Hashed, because SplitMix64's streams for related states are shifted copies of one another. */
Choice choice_from_seed(uint64_t seed) { return (Choice){.state = hash_pair(0, seed)}; }

Choice choice_from_bytes(Span bytes) { return (Choice){.bytes = bytes}; }

uint64_t choice_fresh_seed(void) {
    uint32_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed)
        seed = (uint32_t)hash_pair((uint64_t)time(NULL), (uint64_t)getpid());
    return seed;
}

static uint64_t take_bytes(Choice *choice, size_t wanted) {
    size_t count = wanted < choice->bytes.length ? wanted : choice->bytes.length;
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits = bits << 8 | (unsigned char)choice->bytes.data[i];
    choice->bytes = span_slice(choice->bytes, count, choice->bytes.length);
    choice->state = choice->state * 31 + bits;
    return bits;
}

uint64_t choice_bits(Choice *choice) {
    if (choice->bytes.length)
        return take_bytes(choice, 8);
    uint64_t bits = choice->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint32_t choice_below(Choice *choice, uint32_t bound) {
    assert(bound > 0);
    if (choice->bytes.length)
        return (uint32_t)(take_bytes(choice, bound <= 256 ? 1 : 4) % bound);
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

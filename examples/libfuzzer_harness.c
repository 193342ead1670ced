/* A libFuzzer harness of your own, with phistress as its mutator. Only the last three functions concern phistress.
 *
 *     clang -fsanitize=fuzzer libfuzzer_harness.c $(pkg-config --cflags --libs phistress) -o harness
 *     ./harness -max_len=20000 -len_control=0
 *
 * The code under test stands in for a compiler with a bug: it keeps a phi's entries in an array that is too short. */
#include <phistress.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM_FOR_ENTRIES = 40 };

static void compile(const char *text) {
    for (const char *phi = text; (phi = strstr(phi + 1, "= phi i32 ["));) {
        int entries = 0;
        for (const char *at = phi; *at && *at != '\n'; at++)
            entries += *at == '[';
        if (entries > ROOM_FOR_ENTRIES) {
            fprintf(stderr, "no room for a phi with %d entries\n", entries);
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    if (text && size)
        compile(memcpy(text, data, size));
    free(text);
    return 0;
}

static Phistress *context(void) {
    static Phistress *made;
    if (!made) {
        made = phistress_new();
        phistress_set(made, "mode", "preserve,valid"); /* leave this out to fuzz a parser too */
    }
    return made;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    return phistress_fuzz_mutate(context(), data, size, max_size, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor, size_t donor_size,
                                 uint8_t *out, size_t max_size, unsigned seed) {
    return phistress_fuzz_crossover(context(), data, size, donor, donor_size, out, max_size, seed);
}

/* A libFuzzer harness that finds wrong code, with phistress as its oracle and its mutator.
 *
 *     clang -fsanitize=fuzzer oracle_harness.c $(pkg-config --cflags --libs phistress) -o harness
 *     ./harness -max_len=20000 -len_control=0
 *
 * Put your own optimiser in place of `optimise`, which has a bug: it takes every logical shift for an arithmetic one.
 */
#include <phistress.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void optimise(char *text) {
    for (char *shift = text; (shift = strstr(shift, "= lshr "));)
        shift[2] = 'a';
}

static Phistress *context(void) {
    static Phistress *made;
    if (!made) {
        made = phistress_new();
        phistress_set(made, "mode", "preserve,valid");
    }
    return made;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *output = calloc(size + 1, 1);
    if (output && size) {
        optimise(memcpy(output, data, size));
        if (phistress_compare(context(), data, size, output, size, 0) == PHISTRESS_WRONG) {
            fprintf(stderr, "miscompiled: %s\n%s", phistress_mismatch(context()), phistress_report(context()));
            abort();
        }
    }
    free(output);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    return phistress_fuzz_mutate(context(), data, size, max_size, seed);
}

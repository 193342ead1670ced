/* phistress: a generator and mutator of LLVM IR text, and an oracle for wrong code, for use in other people's fuzzers.
 *
 * Build with `pkg-config --cflags --libs phistress`. It needs no LLVM, keeps no global state, and gives the same bytes
 * for the same version, settings, input and seed. A context is for one thread at a time. */
#ifndef PHISTRESS_H
#define PHISTRESS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Settings and working memory. */
typedef struct Phistress Phistress;

const char *phistress_version(void);

/* Never returns NULL: the library aborts if memory runs out. */
Phistress *phistress_new(void);
void phistress_free(Phistress *context);

/* Changes a setting. Names and values are those of the command line, without the dashes:
 *   for generating  shape, fan-in, phis, depth, blocks, regions, with, without, triple, dialect
 *   for mutating    mode, only, steps
 *   for comparing   inputs (256 by default), pedantic ("yes" or "no")
 * `mode` may be a list such as "preserve,valid", and each call then picks one. A NULL value restores the default.
 * Returns 0, or -1 if the name or value is not known. */
int phistress_set(Phistress *context, const char *name, const char *value);

/* Why the last call failed. */
const char *phistress_error(const Phistress *context);

/* These two return NUL-terminated text, which stays valid until the context makes more, or NULL on failure. They store
 * its length in `length`, unless that is NULL. `donor` is a second file to splice from, and may be NULL. */
const char *phistress_generate(Phistress *context, uint64_t seed, size_t *length);
const char *phistress_mutate(Phistress *context, const void *data, size_t size, const void *donor, size_t donor_size,
                             uint64_t seed, size_t *length);

/* The bodies of LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver. They take any bytes, add no comments, now and
 * then generate a new case, and return the size written, or 0 if nothing fitted. Unless `mode` or `steps` is set they
 * pick among all four modes and take a few steps. */
size_t phistress_fuzz_mutate(Phistress *context, uint8_t *data, size_t size, size_t max_size, uint64_t seed);
size_t phistress_fuzz_crossover(Phistress *context, const uint8_t *data, size_t size, const uint8_t *donor,
                                size_t donor_size, uint8_t *out, size_t max_size, uint64_t seed);

typedef enum {
    PHISTRESS_UNREADABLE = -1, /* one of the texts is not a module; phistress_error says why */
    PHISTRESS_UNCHANGED,
    PHISTRESS_AGREES,      /* on the inputs that were judged, which proves nothing */
    PHISTRESS_WRONG,       /* there is a counterexample */
    PHISTRESS_INCONCLUSIVE /* functions changed, and none of them could be judged */
} PhistressVerdict;

/* Searches for an input on which a function of `target` does not refine its namesake in `source`, as `phistress
 * compare` does. Both are whole modules of LLVM assembly, in any dialect. */
PhistressVerdict phistress_compare(Phistress *context, const void *source, size_t source_size, const void *target,
                                   size_t target_size, uint64_t seed);

/* These two are valid until the next comparison. The report is the text that the command prints. The mismatch is one
 * line with no names or numbers, for telling faults apart: "more poison: nsw on add". It is empty unless the verdict
 * was PHISTRESS_WRONG, and otherwise that of the first wrong function. */
const char *phistress_report(Phistress *context);
const char *phistress_mismatch(Phistress *context);

#ifdef __cplusplus
}
#endif

#endif

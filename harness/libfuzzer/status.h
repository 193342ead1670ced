/* What a libFuzzer harness has done so far, for whoever started it.
 *
 * If $PHISTRESS_STATUS names a file, the harness makes it hold one FuzzerStatus and updates it in place after every
 * input. A restarted harness adds to the counts that it finds there, but counts its blocks afresh. */
#pragma once

#include <stdint.h>

typedef enum {
    INPUT_VALID,
    INPUT_PARSE_ERROR,
    INPUT_VERIFIER_ERROR,
    INPUT_FATAL_ERROR, /* LLVM gave up on purpose */
    INPUT_CRASH,       /* and the harness carried on */
    INPUT_OVERTIME,    /* likewise */
    INPUT_END_COUNT
} InputEnd;

typedef struct {
    uint64_t runs;
    uint64_t blocks; /* reached by this process; 0 without breakpoints */
    uint64_t ends[INPUT_END_COUNT];
} FuzzerStatus;

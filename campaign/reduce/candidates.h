/* Deciding whether a candidate still shows the bug, with as few runs of the compiler as will do.
 *
 * A candidate is first checked in process. The compiler's verdict is then taken the quick way: through the fork server,
 * without blame, and for a hang or a memory hog under a small part of the limit. Now and then the best candidate is
 * confirmed the slow way. If that fails, the reducer goes back to the last confirmed one and takes more care. */
#pragma once

#include "campaign/reduce/reduce.h"
#include "campaign/reduce/trace.h"

typedef struct {
    Arena *arena; /* the caller's */
    Interestingness *test;
    Reduction *confirmed;
    ReduceProgress progress;
    double deadline;
    const volatile sig_atomic_t *stop;

    /* What every candidate must have in common with the original. */
    bool valid;             /* our verifier accepts it */
    bool llvm_accepts;      /* so does llvm-as */
    const char *fault;      /* or else why our verifier rejects it, if the bug is that LLVM does not */
    uint32_t frozen;        /* it has at most this many functions that we cannot model */
    uint32_t disagreements; /* and at most this many calls that differ from their callee */
    bool opaque;            /* edits of the IR may not reach all of it, so it is also cut as text */

    const Recipe *recipe;
    Buffer text; /* the best so far */
    uint64_t weight;
    const Trace *trace; /* of `text`, if it is a self-checking program */
    bool unconfirmed;
    bool taken_back; /* set when `progress` went back with the text, and cleared by the caller */

    Arena kept, traced, scratch;
    Map rejected; /* hashes of candidates */
} Reducer;

/* How a candidate claims to improve on the best so far. */
typedef enum {
    GAIN_WEIGHT, /* its module_weight must be lower */
    GAIN_ANY,    /* any change to the text will do */
    GAIN_RECIPE, /* its recipe is simpler, whatever its text */
} Gain;

/* False if the case does not fail as the test asks. The reducer must be closed either way. */
bool reducer_open(Reducer *reducer, Diagnostic *diagnostic);
void reducer_close(Reducer *reducer);

bool reducer_must_pause(const Reducer *reducer);

/* Whether the candidate became the best. Its recipe must outlive the reducer. */
bool reducer_offer(Reducer *reducer, const Recipe *recipe, Span text, Gain gain);

/* Hands the best candidate and the progress over to `confirmed`, or goes back to those. */
void reducer_confirm(Reducer *reducer);

/* Notes whether the best candidate, found with a list of opt's passes, fails in the default pipeline too. */
void reducer_check_default(Reducer *reducer);

/* A quick run that is not judged. */
Outcome reducer_run_once(Reducer *reducer, const Recipe *recipe, Span text);

/* Tries the IR from just before the guilty pass, with that pass alone. */
bool reducer_restart(Reducer *reducer);

/* Making the next case for a target, and choosing its recipe. */
#pragma once

#include "campaign/worker.h"

typedef struct {
    Span text;
    const Recipe *recipe;
    Grade grade; /* at best: LLVM has yet to see it */
    Traits traits;
    const char
        *regenerate; /* commands to run in a finding's directory, which holds the next two if they are not empty */
    Span parent, donor;
    Input *ancestor; /* the kept input that it is a mutant of, or NULL */
} Case;

/* In the worker's arena. False if this attempt gave nothing; another may. */
bool case_make(Worker *worker, const Target *target, Case *made);

/* A seed as it is, with the target's most ordinary recipe or with a drawn one. */
bool case_from_seed(Worker *worker, const Target *target, uint32_t seed, bool plain, Case *made);

/* The judgement on one step, from how its process ended and what it printed. It runs nothing. */
#pragma once

#include "harness/oracle/outcome.h"
#include "harness/process/process.h"
#include "harness/recipe/recipe.h"

typedef struct {
    const Recipe *recipe;
    const Step *step;
    ProcessResult result;
    Span log;
    Span culprit; /* the pass to name, where blame has found one that the log does not show */
} Evidence;

/* Sets the verdict, kind, signature and pass. */
void oracle_judge(const Evidence *evidence, Outcome *outcome);

/* The messages by which a compiler owns up to a fault of its own; the list ends in NULL. */
extern const char *const oracle_internal_errors[];

/* Those by which it refuses its command line. */
extern const char *const oracle_usage_errors[];

/* The details of a hang that is not one of CPU time. */
#define HANG_ASLEEP "asleep"
#define HANG_FLOOD "output flood"

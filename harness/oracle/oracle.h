/* The verdict on one step, and its signature, from how its process ended and what it printed. It runs nothing. */
#pragma once

#include "harness/oracle/rules.h"

typedef struct {
    const Recipe *recipe;
    const Step *step;
    ProcessResult result;
    Span log;
    Span culprit;   /* the pass to name, where blame has found one that the log does not show */
    Span backtrace; /* see harness/backtrace/backtrace.h; may be empty */
} Evidence;

RuleScope oracle_scope(const Recipe *recipe, const Step *step);

/* Sets the verdict, kind, signature, bucket, site and pass. */
void oracle_judge(const Evidence *evidence, Outcome *outcome);

/* Judging one pair of functions on one input. */
#pragma once

#include "core/refinement/trace.h"

enum { MOST_PATHS = 8 }; /* that choices may lead a source along */

typedef enum { JUDGED_AGREES, JUDGED_WRONG, JUDGED_NOT, JUDGED_BEFORE } Judgement;

typedef struct {
    World world;
    const Function *source, *target;
    uint64_t fuel;    /* for a source run */
    bool seeks_cycle; /* in a source that runs out of it */
    uint64_t steps;   /* of all runs so far */
    KeyTable judged;  /* the hashes of inputs, which are not judged twice; emptied to allow that */
    RunTrace traces[MOST_PATHS];

    /* Of the latest input, if it was not judged. */
    RunEnding obstacle;
    bool is_in_target;
    uint32_t stoppable; /* the last event, from 1, at which the source could have stopped short of that; or 0 */
} Judge;

/* Afterwards World.drawing holds the input's parts, and if it is wrong, World.difference and the target say how. */
Judgement judge_input(Judge *judge, const CallInput *input);

/* search.c. Fills in the verdict, the count of inputs and the reason. `entered` counts, by the id of each function of
 * the source module, the agreeing inputs on which it ran. */
void search_inputs(Judge *judge, CompareOptions options, Comparison *comparison, uint32_t *entered);

/* shrink.c. The judge has just found `input` wrong. Leaves it having found a smaller one wrong in the same way. */
void shrink_input(Judge *judge, CallInput input);

/* describe.c. Of the input that the judge has just found wrong. */
Counterexample describe_counterexample(Judge *judge);

/* Giving a batch to opt, judging each function of it, and tracing a failure of the whole to the function that caused
 * it.
 *
 * Every member is counted as one case: the others are run again without one that fails. */
#pragma once

#include "campaign/cases/batch.h"

/* Marks the promising members, and returns the reward. */
double batch_run(Worker *worker, uint32_t queue, Batch *batch);

/* Reduction within a campaign: short turns, of which the next goes to the finding that has had the least time.
 *
 * Reduction takes at most its share of the time while there is fuzzing to do, and all of it in the last stretch of a
 * timed run. */
#pragma once

#include "campaign/workers/worker.h"

/* Gives one finding a turn. False if none is due. */
bool reduction_scheduler_turn(Worker *worker, bool fuzzing_is_over);

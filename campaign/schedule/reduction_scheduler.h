/* Reduction within a campaign: short turns, the finding that has had least going first.
 *
 * Reduction takes at most its share of the time while there is hunting to do, and all of it in the last stretch of a
 * timed run. Findings that reduce to the same case become one. */
#pragma once

#include "campaign/schedule/worker.h"

/* Enters the directory's findings in the ledger. One that cannot be read is left alone, with a note. */
bool reduction_scheduler_open(const Campaign *campaign, Watcher watcher, Diagnostic *diagnostic);

/* Gives one finding a turn. False if none is due. */
bool reduction_scheduler_turn(Worker *worker, bool fuzzing_is_over);

/* A worker's main loop. Each turn goes to reducing a finding, to one of the user's seeds, or to new cases for a queue.
 */
#pragma once

#include "campaign/workers/worker.h"

/* Returns when the campaign stops or has nothing left to do. */
void worker_loop(const Campaign *campaign, uint32_t index);

/* A worker's life: turns of reduction, of seeds as they are, and of new cases for one lane after another. */
#pragma once

#include "campaign/schedule/worker.h"

/* Returns when the campaign stops or has nothing left to do. */
void worker_loop(const Campaign *campaign, uint32_t index);

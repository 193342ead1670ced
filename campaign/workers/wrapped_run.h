/* Making and running one batch of wrapped functions, and halving it if it fails. */
#pragma once

#include "campaign/workers/worker.h"

/* Returns the reward. */
double wrapped_turn(Worker *worker, uint32_t queue);

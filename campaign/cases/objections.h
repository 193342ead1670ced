/* Saying why a seed is of no use to a campaign. */
#pragma once

#include "campaign/workers/worker.h"

/* Why no target can take the seed, in the worker's arena; NULL if one can. */
const char *seed_objections(Worker *worker, Span text, Grade grade);

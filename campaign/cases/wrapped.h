/* Batches for the targets that take only programs: many wrapped functions (gen/wrapped.h), each of them a case. */
#pragma once

#include "campaign/cases/cases.h"
#include "gen/wrapped.h"

typedef struct {
    Wrapper *wrapper;
    const Recipe *recipe;
    CaseTags tags;
    WrappedFunction *functions;
    uint32_t count;
} WrappedBatch;

/* wrapper_search, for a function that has none of these features and needs no runtime library. */
bool wrapped_search_without(Wrapper *wrapper, WrappedFunction *function, FeatureSet without);

/* These work in the worker's arena. A batch may have fewer functions than `most`, or none. */
WrappedBatch wrapped_batch_make(Worker *worker, const Target *target, uint32_t most);

/* A program of some consecutive functions. False if the recipe's dialect cannot express it. */
bool wrapped_batch_part(Worker *worker, const WrappedBatch *batch, uint32_t first, uint32_t count, Case *part);

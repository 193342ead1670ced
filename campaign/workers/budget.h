/* The most memory that each part of a campaign may take, and the campaign that fits a machine. */
#pragma once

#include "campaign/workers/machine.h"
#include "harness/process/process.h"

/* The bytes that a worker, and its fuzz-parser, may allocate. They grow with the limit on a compiler, as cases do. */
uint64_t budget_for_worker(Limits limits);
uint64_t budget_for_parser(Limits limits);

typedef struct {
    uint32_t jobs;
    uint64_t memory_limit; /* of a compiler */
    bool has_parser;       /* each worker may have a fuzz-parser */
} Budget;

/* The bytes that the campaign takes if all of its processes reach their ceilings at once. */
uint64_t budget_total(Budget budget);

/* Chooses `jobs` and `memory_limit` where they are 0. The result may still not fit. */
Budget budget_fit(Budget wanted, Machine machine);

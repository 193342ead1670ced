#include "campaign/workers/budget.h"

#define MEGABYTES(count) ((uint64_t)(count) << 20)

/* In megabytes. A worker usually holds about 10, and fuzz-parser sets 256 aside for its heap. */
enum {
    LEAST_FOR_WORKER = 128,
    LEAST_FOR_PARSER = 384,
    LEAST_LIMIT = 256, /* below which compilers that are in order would be reported */
    LIMIT_STEP = 64,
    CODE_COPY = 128, /* LLVM's code with breakpoints: one for the campaign, and one for each fuzz-parser */
    HELPERS = 64,    /* the supervisor; or a worker's monitor, fork servers and log */
};

static uint64_t share_of(Limits limits, uint64_t divisor, uint64_t least) {
    uint64_t share = limits_complete(limits).memory / divisor;
    return share > least ? share : least;
}

uint64_t budget_for_worker(Limits limits) { return share_of(limits, 4, MEGABYTES(LEAST_FOR_WORKER)); }

uint64_t budget_for_parser(Limits limits) { return share_of(limits, 2, MEGABYTES(LEAST_FOR_PARSER)); }

uint64_t budget_total(Budget budget) {
    Limits limits = {.memory = budget.memory_limit};
    uint64_t job = MEGABYTES(HELPERS) + budget_for_worker(limits) + limits_memory_ceiling(limits) +
                   (budget.has_parser ? budget_for_parser(limits) + MEGABYTES(CODE_COPY) : 0);
    return MEGABYTES(HELPERS + CODE_COPY) + budget.jobs * job;
}

/* The limit decides what is a finding, so a machine that is merely busy does not lower it: half of the memory counts
 * as free. */
static uint64_t default_limit(bool has_parser, Machine machine) {
    uint64_t room = machine.free_memory > machine.memory / 2 ? machine.free_memory : machine.memory / 2;
    Budget single = {1, limits_complete((Limits){0}).memory, has_parser};
    while (budget_total(single) > room && single.memory_limit > MEGABYTES(LEAST_LIMIT))
        single.memory_limit -= MEGABYTES(LIMIT_STEP);
    return single.memory_limit;
}

Budget budget_fit(Budget wanted, Machine machine) {
    Budget budget = wanted;
    if (!wanted.memory_limit)
        budget.memory_limit = default_limit(wanted.has_parser, machine);
    if (!wanted.jobs)
        for (budget.jobs = machine.processors; budget.jobs > 1 && budget_total(budget) > machine.free_memory;)
            budget.jobs--;
    return budget;
}

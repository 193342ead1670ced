#include "cli/fuzz/jobs.h"

#include "campaign/workers/budget.h"
#include "cli/common/command.h"

#include <inttypes.h>

static void explain(Budget wanted, Budget chosen, Machine machine) {
    uint64_t limit = chosen.memory_limit >> 20, room = machine.free_memory >> 20;
    bool fewer_jobs = !wanted.jobs && chosen.jobs < machine.processors;
    bool lower_limit = !wanted.memory_limit && chosen.memory_limit < limits_complete((Limits){0}).memory;
    if (budget_total(chosen) > machine.free_memory)
        command_note("warning: -j %u with --memory-limit %" PRIu64 " may take %" PRIu64 " MB of memory, and %" PRIu64
                     " MB are free",
                     chosen.jobs, limit, budget_total(chosen) >> 20, room);
    else if (fewer_jobs || lower_limit)
        command_note("using -j %u with --memory-limit %" PRIu64 ", to fit the %" PRIu64 " MB of memory that are free",
                     chosen.jobs, limit, room);
}

void jobs_fit(Arena *arena, CampaignOptions *options) {
    Machine machine = machine_measure(arena, "");
    if (machine.processors > CAMPAIGN_MOST_JOBS)
        machine.processors = CAMPAIGN_MOST_JOBS;
    Budget wanted = {options->jobs, options->limits.memory,
                     .has_parser = !options->seeds_only && targets_find(options->targets, "parser")};
    Budget chosen = budget_fit(wanted, machine);
    explain(wanted, chosen, machine);
    options->jobs = chosen.jobs;
    options->limits.memory = chosen.memory_limit;
}

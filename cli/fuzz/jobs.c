#include "cli/fuzz/jobs.h"

#include "core/base/file.h"

#include <sched.h>

/* A container may see more processors than its quota lets it use. */
static uint32_t available_processors(Arena *arena) {
    cpu_set_t set;
    uint64_t count = sched_getaffinity(0, sizeof set, &set) == 0 ? (uint64_t)CPU_COUNT(&set) : 1, quota, period;
    Span text, first;
    if (file_read_into(arena, "/sys/fs/cgroup/cpu.max", 64, &text, &(Diagnostic){0}) &&
        span_next_field(&text, ' ', &first) && span_to_number(first, &quota) &&
        span_to_number(span_trim(text), &period) && quota && period && (quota + period - 1) / period < count)
        count = (quota + period - 1) / period;
    return (uint32_t)(count < CAMPAIGN_MOST_JOBS ? count : CAMPAIGN_MOST_JOBS);
}

void jobs_fit(Arena *arena, CampaignOptions *options) {
    if (!options->jobs)
        options->jobs = available_processors(arena);
}

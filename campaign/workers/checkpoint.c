#include "campaign/workers/checkpoint.h"
#include "campaign/report/publish.h"
#include "core/base/clock.h"
#include "core/base/file.h"

/* For Graphviz, at each checkpoint. The graphs that it does not get to are drawn at the next. */
static const double drawing_seconds = 1;

static const char *path_of(Arena *arena, const Checkpoint *checkpoint, const char *name) {
    return arena_printf(arena, "%s/%s", checkpoint->campaign->store.directory, name);
}

void checkpoint_open(Checkpoint *checkpoint, Campaign *campaign, Monitor *monitor) {
    Arena arena = {0};
    checkpoint->campaign = campaign;
    checkpoint->monitor = monitor;
    progress_load(campaign->store.directory, &checkpoint->earlier);
    campaign->first_draw = checkpoint->earlier.draws;
    if (campaign->coverage && campaign->options->guided)
        coverage_map_load(campaign->coverage, path_of(&arena, checkpoint, "coverage"), &(Diagnostic){0});
    arena_free(&arena);
}

void checkpoint_observe(Checkpoint *checkpoint) {
    const Campaign *campaign = checkpoint->campaign;
    shared_lock(&campaign->shared->state);
    checkpoint->run = campaign->shared->run;
    shared_unlock(&campaign->shared->state);
    checkpoint->run.now.seconds = clock_wall() - campaign->started;
    checkpoint->run.now.blocks = campaign->coverage ? coverage_map_count(campaign->coverage) : 0;
    progress_sample(&checkpoint->earlier, sample_sum(checkpoint->earlier.now, checkpoint->run.now));
}

static bool save_count(Arena *arena, const Campaign *campaign, SignatureState *entry, Diagnostic *diagnostic) {
    shared_lock(&campaign->shared->state);
    uint64_t more = entry->name[0] ? entry->unsaved_count : 0;
    entry->unsaved_count -= more;
    shared_unlock(&campaign->shared->state);
    Finding *finding =
        more ? finding_load(arena, arena_printf(arena, "%s/%s", campaign->store.findings, entry->name), diagnostic)
             : NULL;
    if (!finding)
        return true; /* its user may have moved it away */
    finding->count += more;
    return finding_save(finding, diagnostic);
}

static bool save_counts(Arena *arena, const Campaign *campaign, Diagnostic *diagnostic) {
    SharedState *shared = campaign->shared;
    bool saved = true;
    shared_lock(&shared->disk);
    for (uint32_t i = 0; saved && i < shared->entry_count; i++)
        saved = save_count(arena, campaign, &shared->entries[i], diagnostic);
    shared_unlock(&shared->disk);
    return saved;
}

static bool save_progress(Arena *arena, const Checkpoint *checkpoint, Diagnostic *diagnostic) {
    Progress *total = ARENA_NEW(arena, Progress);
    *total = checkpoint->earlier;
    progress_add(total, &checkpoint->run);
    progress_sort(total);
    return progress_save(checkpoint->campaign->store.directory, total, diagnostic);
}

/* An unguided run keeps no inputs, so what it reached must not count as reached later. */
static bool save_coverage(Arena *arena, Checkpoint *checkpoint, Diagnostic *diagnostic) {
    const Campaign *campaign = checkpoint->campaign;
    if (!campaign->options->guided || checkpoint->run.now.blocks == checkpoint->saved_blocks)
        return true;
    checkpoint->saved_blocks = checkpoint->run.now.blocks;
    return coverage_map_save(campaign->coverage, path_of(arena, checkpoint, "coverage"), diagnostic);
}

static bool save_report(Arena *arena, const Checkpoint *checkpoint, bool running, Diagnostic *diagnostic) {
    PublishOptions options = {checkpoint->campaign->store.directory, .running = running, .seconds = drawing_seconds};
    Buffer page = {0};
    bool saved = publish(arena, checkpoint->monitor, options, &page, &(Strings){0}, diagnostic) &&
                 file_write(path_of(arena, checkpoint, "report.html"), buffer_span(&page), diagnostic);
    buffer_free(&page);
    return saved;
}

bool checkpoint_save(Checkpoint *checkpoint, bool running, Diagnostic *diagnostic) {
    Arena arena = {0};
    checkpoint_observe(checkpoint);
    bool saved = save_counts(&arena, checkpoint->campaign, diagnostic) &&
                 save_progress(&arena, checkpoint, diagnostic) && save_coverage(&arena, checkpoint, diagnostic) &&
                 save_report(&arena, checkpoint, running, diagnostic);
    arena_free(&arena);
    return saved;
}

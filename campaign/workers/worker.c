/* Small services for every part of a worker. */
#include "campaign/workers/worker.h"
#include "core/base/clock.h"
#include "core/base/hash.h"
#include "core/ir/verify.h"
#include "core/text/text.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

void campaign_note(const Campaign *campaign, const char *format, ...) {
    char line[PIPE_BUF] = {0}; /* a write of this size is atomic */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    (void)!write(campaign->notes, line, sizeof line);
}

double campaign_worker_seconds(const Campaign *campaign) {
    return (clock_wall() - campaign->started) * campaign->options->jobs;
}

bool campaign_is_steered(const Campaign *campaign) {
    return campaign_is_shaped(campaign->options) || campaign->options->gen.without;
}

double worker_seconds_left(const Worker *worker) {
    return worker->options->deadline > 0 ? worker->options->deadline - clock_wall() : INFINITY;
}

uint64_t worker_draw_seed(Worker *worker) {
    const CampaignOptions *options = worker->options;
    shared_lock(&worker->shared->state);
    uint64_t draw = worker->campaign->first_draw + worker->shared->run.draws++;
    shared_unlock(&worker->shared->state);
    return ((hash_pair(options->seed, 0) >> 24) + draw) * options->shards + options->shard;
}

uint32_t worker_pick(Worker *worker, const double *weights, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    double point = total * (double)(choice_bits(&worker->choice) >> 11) * 0x1p-53;
    uint32_t chosen = count;
    for (uint32_t i = 0; i < count && point >= 0; point -= weights[i++])
        chosen = weights[i] > 0 ? i : chosen;
    return chosen;
}

bool worker_we_accept(Worker *worker, Span text) {
    Module *module = text_read(&worker->arena, text, &(Diagnostic){0});
    return module && verify_module(module, &(Fault){0});
}

bool worker_accepts(Worker *worker, Span text, Launch launch) {
    if (!worker->campaign->can_verify)
        return worker_we_accept(worker, text);
    Verdict verdict = runner_verify(worker->runner, text, launch);
    return verdict == VERDICT_INTERRUPTED ? worker_we_accept(worker, text) : verdict == VERDICT_PASSED;
}

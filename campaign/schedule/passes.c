#include "campaign/schedule/passes.h"

#include "harness/catalog/passes.h"
#include "harness/recipe/pipeline.h"
#include "harness/runner/comparison.h"

#include <math.h>

/* Of a pass's cases, one in this many is measured. That takes a run for each pass of the list, so a longer list than
 * SHORT_LIST is measured less often in proportion. */
enum { SAMPLING_INTERVAL = 32, SHORT_LIST = 4 };

/* A pass counts as having had this many seconds before it has had any. */
static const double prior_seconds = 0.5;

/* Powers by which a pass's weight falls. Above 1, the first evens out the time between cheap and costly passes; the
 * second is steep, so that a pass with one finding is hardly held back and one with twice its allowance nearly stops.
 */
static const double time_steepness = 1.5, finding_steepness = 4;

/* A pass gets half its weight once it has this many findings. That number grows by one in so many seconds of the
 * workers'. */
static const double fresh_findings = 2, seconds_for_a_finding = 600;

static Spans counted_passes(Arena *arena, const char *pipeline) {
    Spans all = pipeline_passes(arena, pipeline), counted = {0};
    for (uint32_t i = 0; i < all.count; i++)
        if (pass_may_change_code(all.items[i]))
            VECTOR_PUSH(arena, counted, all.items[i]);
    return counted;
}

static Span row_name(Span pass) { return pass_is_pipeline(pass) ? pass : span_before(pass, "<"); }

/* The caller holds the `state` lock. */
static Tally *row_of(Worker *worker, Span pass) {
    return progress_pass(&worker->shared->run, arena_string(&worker->arena, row_name(pass)));
}

static bool is_repeat(Spans passes, uint32_t index) {
    for (uint32_t i = 0; i < index; i++)
        if (span_equal(row_name(passes.items[i]), row_name(passes.items[index])))
            return true;
    return false;
}

void passes_count(Worker *worker, const Recipe *recipe, uint32_t cases, double seconds) {
    uint32_t step;
    if (!recipe_find_step(recipe, TOOL_OPTIMISER, &step))
        return;
    Spans passes = counted_passes(&worker->arena, step_pipeline(&recipe->steps.items[step]));
    shared_lock(&worker->shared->state);
    for (uint32_t i = 0; i < passes.count; i++) {
        Tally *row = row_of(worker, passes.items[i]);
        row->cases += is_repeat(passes, i) ? 0 : cases;
        row->seconds += seconds / passes.count;
    }
    shared_unlock(&worker->shared->state);
}

static void count_changes(Worker *worker, Span pass, uint32_t functions, uint32_t changed) {
    shared_lock(&worker->shared->state);
    Tally *row = row_of(worker, pass);
    row->functions += functions;
    row->changed += changed;
    shared_unlock(&worker->shared->state);
}

static bool is_due(Worker *worker, Spans passes) {
    bool due = false;
    shared_lock(&worker->shared->state);
    for (uint32_t i = 0; i < passes.count; i++) {
        const Tally *row = row_of(worker, passes.items[i]);
        due |= row->functions * SAMPLING_INTERVAL * (1 + passes.count / SHORT_LIST) < row->cases;
    }
    shared_unlock(&worker->shared->state);
    return due;
}

/* opt puts loops into canonical form before it runs such a pass, which is not that pass's doing. */
static bool is_loop_pass(Span pass) {
    const Pass *row = pass_find_by_name(span_before(pass, "<"));
    return row && (row->scope == PASS_LOOP || row->scope == PASS_LOOP_MEMORY_SSA);
}

typedef struct {
    Worker *worker;
    const Batch *batch;
    const Recipe *recipe;
    Span before; /* the batch as the last run left it */
    double seconds;
} Sampling;

/* Runs the pipeline as far as `pass`, with `last` in its place. Returns how many members that changed, or -1. */
static int64_t run_until(Sampling *sampling, Span pass, Span last) {
    Worker *worker = sampling->worker;
    Arena *arena = &worker->arena;
    const char *pipeline = pipeline_until(arena, step_pipeline(&sampling->recipe->steps.items[0]), pass, last);
    Outcome outcome = runner_run(worker->runner, recipe_with_pipeline(arena, sampling->recipe, 0, pipeline),
                                 sampling->batch->whole.text, LAUNCH_SERVED);
    const Step *comparison = &VECTOR_LAST(sampling->batch->whole.recipe->steps);
    sampling->seconds += outcome.cpu_seconds;
    Comparer *comparer =
        outcome.verdict == VERDICT_PASSED ? runner_comparer(worker->runner, arena, comparison, sampling->before) : NULL;
    if (!comparer || !runner_read_file(worker->runner, arena, VECTOR_LAST(comparison->words), &sampling->before))
        return -1;
    Comparisons all = compare_modules(comparer, (CompareOptions){.inputs = 1});
    int64_t changed = 0;
    for (const Comparison *each = all.items; each < all.items + all.count; each++)
        changed += each->verdict != COMPARED_UNCHANGED && !each->is_internal;
    return changed < sampling->batch->members.count ? changed : sampling->batch->members.count;
}

double passes_count_changes(Worker *worker, const Batch *batch) {
    Arena *arena = &worker->arena;
    Sampling sampling = {worker, batch,
                         recipe_without_verifiers(arena, recipe_without_comparison(arena, batch->whole.recipe)),
                         .before = batch->whole.text};
    Spans passes = counted_passes(arena, step_pipeline(&sampling.recipe->steps.items[0]));
    if (passes.count == 1 && !is_loop_pass(passes.items[0])) {
        count_changes(worker, passes.items[0], batch->passed, batch->changed);
        return 0;
    }
    if (batch->passed < batch->members.count || !is_due(worker, passes))
        return 0;
    for (const Span *pass = passes.items; pass < passes.items + passes.count; pass++) {
        int64_t changed = is_loop_pass(*pass) ? run_until(&sampling, *pass, SPAN("no-op-loop")) : 0;
        if (changed < 0 || (changed = run_until(&sampling, *pass, *pass)) < 0)
            break;
        if (!is_repeat(passes, (uint32_t)(pass - passes.items)))
            count_changes(worker, *pass, batch->members.count, (uint32_t)changed);
    }
    return sampling.seconds;
}

void passes_note_finding(Worker *worker, const char *pass) {
    shared_lock(&worker->shared->state);
    if (*pass)
        row_of(worker, span_of(pass))->findings++;
    shared_unlock(&worker->shared->state);
}

double passes_freshness(Worker *worker, const char *pipeline) {
    const Progress *run = &worker->shared->run;
    Spans passes = pipeline_passes(&worker->arena, pipeline);
    uint64_t most = 0;
    shared_lock(&worker->shared->state);
    for (const Tally *row = run->passes; row < run->passes + run->pass_count; row++)
        for (uint32_t i = 0; row->findings > most && i < passes.count; i++)
            most = span_is(row_name(passes.items[i]), row->name) ? row->findings : most;
    shared_unlock(&worker->shared->state);
    double allowance = fresh_findings + campaign_worker_seconds(worker->campaign) / seconds_for_a_finding;
    return 1 / (1 + pow((double)most / allowance, finding_steepness));
}

double passes_appeal(Worker *worker, const char *pipeline) {
    const Progress *run = &worker->shared->run;
    Spans passes = counted_passes(&worker->arena, pipeline);
    double mean = 0;
    shared_lock(&worker->shared->state);
    for (uint32_t i = 0; i < run->pass_count; i++)
        mean += run->passes[i].seconds / run->pass_count;
    double seconds = passes.count ? row_of(worker, passes.items[0])->seconds : mean;
    shared_unlock(&worker->shared->state);
    return passes_freshness(worker, pipeline) * pow((mean + prior_seconds) / (seconds + prior_seconds), time_steepness);
}

/* Choosing sizes and measuring them. */
#include "campaign/scale/probe.h"

#include "campaign/cases/features.h"
#include "core/base/clock.h"
#include "harness/oracle/signature.h"

#include <math.h>

enum {
    LARGEST_CASE = 16 << 20, /* bytes, past which nothing grows */
    MOST_GROWN = 24,         /* sizes, before those that settle a doubt or fill a gap */
    USUAL_RETREATS = 5,
    STARTING_RUNS = 3,
    CONFIRMING_ROUNDS = 2,
    CROSS_CHECKS = 2,
    NEIGHBOUR_DIVISOR = 32, /* each cross-check is smaller by this part */
    MOST_LEAST_SIZE = 64,
};

/* What a cost must exceed start-up by to count as measured. */
static const double noise[COST_COUNT] = {[COST_TIME] = 0.04, [COST_MEMORY] = 16 << 20};

const char *const axis_names[AXIS_COUNT] = {"fan-in", "phis", "depth", "blocks"};

Reach probe_reach(double seconds) { return (Reach){seconds, LARGEST_CASE, .stride = 2, .retreats = USUAL_RETREATS}; }

static GenOptions with_size(GenOptions options, Axis axis, uint32_t size) {
    uint32_t *sizes[AXIS_COUNT] = {&options.fan_in, &options.phis, &options.depth, &options.blocks};
    *sizes[axis] = size;
    return options;
}

GenOptions probe_options(const Probe *probe, uint32_t size) { return with_size(probe->options, probe->axis, size); }

uint32_t probe_least_size(GenOptions options, Axis axis) {
    Diagnostic diagnostic;
    for (uint32_t size = 2; size <= MOST_LEAST_SIZE; size++) {
        GenOptions sized = with_size(options, axis, size);
        if (gen_options_check(&sized, &diagnostic))
            return size;
    }
    return 0;
}

bool probe_write_case(const Probe *probe, uint32_t size, Buffer *out) {
    GenOptions options = probe_options(probe, size);
    return gen_write_case(&options, out, &(Diagnostic){0});
}

Span probe_case(Arena *arena, const Probe *probe, uint32_t size) {
    Buffer text = {0};
    probe_write_case(probe, size, &text);
    return buffer_take(arena, &text);
}

const char *probe_command(Arena *arena, const Probe *probe, uint32_t size) {
    GenOptions options = probe_options(probe, size);
    Buffer command = {0};
    gen_command(&options, &command);
    return buffer_take(arena, &command).data;
}

Recipe *probe_recipe(Arena *arena, const Recipe *recipe) {
    Recipe *copy = recipe_without_comparison(arena, recipe);
    while (copy->steps.count > 1 && VECTOR_LAST(copy->steps).role != STEP_COMPILE)
        copy->steps.count--;
    for (uint32_t i = 0; i < copy->steps.count && strcmp(copy->target, "cmd") != 0; i++) {
        Strings *words = &copy->steps.items[i].words;
        uint32_t kept = 0;
        for (uint32_t j = 0; j < words->count; j++)
            if (!word_is_verifier(words->items[j]))
                words->items[kept++] = words->items[j];
        words->count = kept;
    }
    return copy;
}

static SizeSample *sample_of(Arena *arena, Probe *probe, uint32_t size) {
    uint32_t place = 0;
    while (place < probe->samples.count && probe->samples.items[place].size < size)
        place++;
    if (place < probe->samples.count && probe->samples.items[place].size == size)
        return &probe->samples.items[place];
    VECTOR_PUSH(arena, probe->samples, (SizeSample){0});
    SizeSample *sample = &probe->samples.items[place];
    memmove(sample + 1, sample, (probe->samples.count - 1 - place) * sizeof *sample);
    *sample = (SizeSample){size, .costs = {INFINITY, INFINITY}};
    return sample;
}

/* Noise only ever adds to a cost, so the least of several runs is the best estimate. */
bool probe_measure(Arena *arena, Runner *runner, Probe *probe, uint32_t size) {
    Buffer text = {0};
    probe->interrupted |= probe->reach.end > 0 && clock_wall() > probe->reach.end;
    bool made = !probe->interrupted && probe_write_case(probe, size, &text) &&
                !features_in(buffer_span(&text), probe->forbidden);
    Outcome outcome = made ? runner_run(runner, probe->recipe, buffer_span(&text), LAUNCH_FRESH) : (Outcome){0};
    /* Memory is polled, so a run may slip past the limit. Such a size would not pass again when it is confirmed. */
    if (outcome.verdict == VERDICT_PASSED && outcome.peak_memory > limits_complete(*runner_limits(runner)).memory)
        outcome_sign(&outcome, FINDING_MEMORY, span_of(probe->recipe->target), NULL, "");
    probe->cpu_seconds += outcome.cpu_seconds;
    probe->interrupted |= outcome.verdict == VERDICT_INTERRUPTED;
    if (made && outcome.verdict == VERDICT_PASSED) {
        SizeSample *sample = sample_of(arena, probe, size);
        sample->bytes = (double)text.length;
        sample->costs[COST_TIME] = fmin(sample->costs[COST_TIME], outcome.cpu_seconds);
        sample->costs[COST_MEMORY] = fmin(sample->costs[COST_MEMORY], (double)outcome.peak_memory);
    } else if (made) {
        probe->failed_size = size;
        probe->failure = outcome;
        probe->failure.log = (Span){0};
    }
    buffer_free(&text);
    return made && outcome.verdict == VERDICT_PASSED;
}

/* A slow start is a noisy one too. */
static double noise_of(const Probe *probe, Cost cost) {
    return fmax(noise[cost], cost == COST_TIME ? probe->samples.items[0].costs[cost] / 2 : 0);
}

static Measurement measurement_of(const SizeSample *sample, Cost cost) {
    return (Measurement){sample->bytes, sample->costs[cost]};
}

static void fit_costs(Arena *arena, Probe *probe) {
    Measurement *measurements = ARENA_ARRAY(arena, Measurement, probe->samples.count);
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        for (uint32_t i = 0; i < probe->samples.count; i++)
            measurements[i] = measurement_of(&probe->samples.items[i], cost);
        probe->fits[cost] = fit_growth(measurements, probe->samples.count, noise_of(probe, cost));
    }
}

/* A stride beyond the last size, or less where that would overshoot the reach by far or was found to be too much. */
static uint32_t next_size(const Probe *probe) {
    const SizeSample *last = &VECTOR_LAST(probe->samples);
    double factor = fmin(probe->reach.stride, probe->reach.bytes / last->bytes);
    if (probe->samples.count > 1 && last->costs[COST_TIME] > 4 * noise[COST_TIME]) {
        double power =
            log(last->costs[COST_TIME] / last[-1].costs[COST_TIME]) / log((double)last->size / last[-1].size);
        factor = fmin(factor, pow(fmax(3, 1.2 * probe->reach.seconds / last->costs[COST_TIME]), 1 / fmax(1, power)));
    }
    if (probe->failed_size)
        factor = fmin(factor, sqrt((double)probe->failed_size / last->size));
    return (uint32_t)fmax(last->size + 1, last->size * factor);
}

bool probe_overran(const Probe *probe) {
    const Outcome *failure = &probe->failure;
    /* A program that is cut short counts as a wrong result. */
    bool was_stopped = failure->process.end != PROCESS_EXITED && failure->process.end != PROCESS_SIGNALLED;
    return failure->verdict == VERDICT_FINDING &&
           (failure->kind == FINDING_HANG || failure->kind == FINDING_MEMORY || was_stopped);
}

static bool is_large_enough(const Probe *probe) {
    const SizeSample *last = &VECTOR_LAST(probe->samples);
    return last->costs[COST_TIME] >= probe->reach.seconds || last->bytes > probe->reach.bytes / 2 ||
           probe->samples.count >= MOST_GROWN;
}

static void grow(Arena *arena, Runner *runner, Probe *probe) {
    for (uint32_t retreats = 0; !is_large_enough(probe);) {
        uint32_t size = next_size(probe);
        if (size == probe->failed_size || (probe->failed_size && retreats++ == probe->reach.retreats))
            return;
        if (!probe_measure(arena, runner, probe, size) && (size != probe->failed_size || !probe_overran(probe)))
            return;
    }
}

/* Steep growth leaps from the noise to the limit, leaving too few points between. */
static bool fill_gaps(Arena *arena, Runner *runner, Probe *probe) {
    for (uint32_t added = 0; added < FIT_POINTS; added++) {
        uint32_t widest = 0;
        double widest_leap = 6;
        for (uint32_t i = 1; i < probe->samples.count; i++) {
            const SizeSample *high = &probe->samples.items[i], *low = high - 1;
            double leap = high->costs[COST_TIME] / fmax(low->costs[COST_TIME], noise[COST_TIME]);
            if (leap > widest_leap && high->size > low->size + 1) {
                widest = i;
                widest_leap = leap;
            }
        }
        const SizeSample *high = &probe->samples.items[widest];
        if (widest && !probe_measure(arena, runner, probe, (high->size + high[-1].size) / 2))
            return false;
    }
    return true;
}

/* The cost that looks steep but falls short of proof, or COST_COUNT. */
static Cost cost_in_doubt(Arena *arena, Probe *probe) {
    fit_costs(arena, probe);
    Cost cost = 0;
    while (cost < COST_COUNT && !(probe->fits[cost].steep && !probe->fits[cost].super_linear))
        cost++;
    return cost;
}

static void look_further(Arena *arena, Runner *runner, Probe *probe) {
    if (cost_in_doubt(arena, probe) != COST_COUNT && !probe->failed_size &&
        VECTOR_LAST(probe->samples).bytes < probe->reach.bytes / 2)
        probe_measure(arena, runner, probe, next_size(probe));
}

/* If a limit left no room above, the size that the proof lacks may lie where the cost rises out of the noise. */
static bool look_lower(Arena *arena, Runner *runner, Probe *probe) {
    for (uint32_t added = 0; added < FIT_POINTS && probe_overran(probe); added++) {
        Cost cost = cost_in_doubt(arena, probe);
        if (cost == COST_COUNT)
            break;
        const SizeSample *start = probe->samples.items, *high = start + 1;
        while (high->costs[cost] - start->costs[cost] < noise_of(probe, cost))
            high++;
        if (!probe_measure(arena, runner, probe, (high->size + high[-1].size) / 2))
            return false;
    }
    return true;
}

static bool is_super_linear(const Probe *probe) {
    return probe->fits[COST_TIME].super_linear || probe->fits[COST_MEMORY].super_linear;
}

/* Growth is not vouched for if one of the runs that were to prove it failed. */
static bool conclude(Probe *probe, bool steady) {
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        probe->fits[cost].super_linear &= steady;
    return is_super_linear(probe);
}

void probe_grow(Arena *arena, Runner *runner, Probe *probe) {
    uint32_t least = probe_least_size(probe->options, probe->axis);
    for (int run = 0; run < STARTING_RUNS; run++)
        if (!probe_measure(arena, runner, probe, least))
            return;
    grow(arena, runner, probe);
    fit_costs(arena, probe);
}

bool probe_survey(Arena *arena, Runner *runner, Probe *probe) {
    if (probe->samples.count < 2)
        return false;
    look_further(arena, runner, probe);
    bool steady = !probe->interrupted && fill_gaps(arena, runner, probe) && look_lower(arena, runner, probe);
    fit_costs(arena, probe);
    return conclude(probe, steady);
}

/* Goes over the sizes in turn, rather than repeating each at once, so that a busy spell touches them all alike. That
 * includes the least: a start-up cost that is taken too high makes any growth look steep. */
bool probe_confirm(Arena *arena, Runner *runner, Probe *probe) {
    for (int round = 0; round < CONFIRMING_ROUNDS && is_super_linear(probe); round++) {
        uint32_t first = probe->samples.count;
        for (Cost cost = 0; cost < COST_COUNT; cost++)
            if (probe->fits[cost].super_linear && probe->fits[cost].first < first)
                first = probe->fits[cost].first;
        for (uint32_t i = probe->samples.count; i-- > 0;)
            if ((i >= first || i == 0) && !probe_measure(arena, runner, probe, probe->samples.items[i].size))
                return conclude(probe, false);
        fit_costs(arena, probe);
    }
    return is_super_linear(probe);
}

bool probe_is_steep(const SizeSample *start, const SizeSample *low, const SizeSample *high, Cost cost) {
    return high->costs[cost] - start->costs[cost] >= noise[cost] &&
           fit_is_steep(measurement_of(start, cost), measurement_of(low, cost), measurement_of(high, cost));
}

bool probe_cross_check(Arena *arena, Runner *runner, Probe *probe) {
    const SizeSample *samples = probe->samples.items;
    uint32_t size = VECTOR_LAST(probe->samples).size;
    for (int checks = 0; checks < CROSS_CHECKS && is_super_linear(probe); checks++) {
        Probe other = {probe->options, probe->axis, probe->recipe, probe->reach, .forbidden = probe->forbidden};
        size -= 1 + size / NEIGHBOUR_DIVISOR;
        /* Growth so steep that it leaves no size in between needs no check. */
        if (size <= samples[probe->samples.count - 2].size)
            break;
        bool passed = probe_measure(arena, runner, &other, size);
        probe->cpu_seconds += other.cpu_seconds;
        probe->interrupted |= other.interrupted;
        if (!passed)
            return conclude(probe, false);
        for (Cost cost = 0; cost < COST_COUNT; cost++) {
            Fit *fit = &probe->fits[cost];
            fit->super_linear &= probe_is_steep(samples, samples + fit->first, other.samples.items, cost);
        }
    }
    return is_super_linear(probe);
}

void probe_run(Arena *arena, Runner *runner, Probe *probe) {
    probe_grow(arena, runner, probe);
    if (probe_survey(arena, runner, probe) && probe_confirm(arena, runner, probe))
        conclude(probe, probe_blame(arena, runner, probe));
}

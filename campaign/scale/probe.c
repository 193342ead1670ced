/* Choosing sizes and measuring them. */
#include "campaign/scale/probe.h"

#include "core/text/text.h"

#include <math.h>

enum {
    LARGEST_CASE = 16 << 20, /* bytes, past which nothing grows */
    MOST_GROWN = 24,         /* sizes, before those that settle a doubt or fill a gap */
    MOST_SAMPLES = MOST_GROWN + 1 + 2 * FIT_POINTS,
    MOST_RETREATS = 4, /* from a size that overran its limits */
    CONFIRMING_ROUNDS = 2,
    MOST_LEAST_SIZE = 64,
};

/* What a cost must exceed start-up by to count as measured. */
static const double noise[COST_COUNT] = {[COST_TIME] = 0.04, [COST_MEMORY] = 16 << 20};

const char *const axis_names[AXIS_COUNT] = {"fan-in", "phis", "depth", "blocks"};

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
    Arena arena = {0};
    Diagnostic diagnostic;
    GenOptions options = probe_options(probe, size);
    Module *module = gen_case(&arena, &options, NULL, &diagnostic);
    if (module)
        text_write(module, out);
    arena_free(&arena);
    return module != NULL;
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
static bool measure(Arena *arena, Runner *runner, Probe *probe, uint32_t size) {
    Buffer text = {0};
    bool made = probe_write_case(probe, size, &text);
    Outcome outcome = made ? runner_run(runner, probe->recipe, buffer_span(&text), LAUNCH_FRESH) : (Outcome){0};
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

static void fit_costs(Probe *probe) {
    Measurement measurements[MOST_SAMPLES];
    for (Cost cost = 0; cost < COST_COUNT; cost++) {
        for (uint32_t i = 0; i < probe->samples.count; i++)
            measurements[i] = (Measurement){probe->samples.items[i].bytes, probe->samples.items[i].costs[cost]};
        probe->fits[cost] = fit_growth(measurements, probe->samples.count, noise_of(probe, cost));
    }
}

/* Twice the last size, or less where that would overshoot the time by far or was found to be too much. */
static uint32_t next_size(const Probe *probe) {
    const SizeSample *last = &VECTOR_LAST(probe->samples);
    double factor = 2;
    if (probe->samples.count > 1 && last->costs[COST_TIME] > 4 * noise[COST_TIME]) {
        double power =
            log(last->costs[COST_TIME] / last[-1].costs[COST_TIME]) / log((double)last->size / last[-1].size);
        factor = fmin(2, pow(fmax(3, 1.2 * probe->seconds / last->costs[COST_TIME]), 1 / fmax(1, power)));
    }
    if (probe->failed_size)
        factor = fmin(factor, sqrt((double)probe->failed_size / last->size));
    return (uint32_t)fmax(last->size + 1, last->size * factor);
}

static bool overran(const Probe *probe) {
    return probe->failure.verdict == VERDICT_FINDING &&
           (probe->failure.kind == FINDING_HANG || probe->failure.kind == FINDING_MEMORY);
}

static bool is_large_enough(const Probe *probe) {
    const SizeSample *last = &VECTOR_LAST(probe->samples);
    return last->costs[COST_TIME] >= probe->seconds || last->bytes > LARGEST_CASE / 2.0 ||
           probe->samples.count >= MOST_GROWN;
}

static void grow(Arena *arena, Runner *runner, Probe *probe) {
    for (uint32_t retreats = 0; retreats <= MOST_RETREATS && !is_large_enough(probe);) {
        uint32_t size = next_size(probe);
        if (size == probe->failed_size)
            return;
        retreats += probe->failed_size != 0;
        if (!measure(arena, runner, probe, size) && (size != probe->failed_size || !overran(probe)))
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
        if (widest && !measure(arena, runner, probe, (high->size + high[-1].size) / 2))
            return false;
    }
    return true;
}

/* The cost that looks steep but falls short of proof, or COST_COUNT. */
static Cost cost_in_doubt(Probe *probe) {
    fit_costs(probe);
    Cost cost = 0;
    while (cost < COST_COUNT && !(probe->fits[cost].steep && !probe->fits[cost].super_linear))
        cost++;
    return cost;
}

static void look_further(Arena *arena, Runner *runner, Probe *probe) {
    if (cost_in_doubt(probe) != COST_COUNT && !probe->failed_size &&
        VECTOR_LAST(probe->samples).bytes < LARGEST_CASE / 2.0)
        measure(arena, runner, probe, next_size(probe));
}

/* If a limit left no room above, the size that the proof lacks may lie where the cost rises out of the noise. */
static bool look_lower(Arena *arena, Runner *runner, Probe *probe) {
    for (uint32_t added = 0; added < FIT_POINTS && overran(probe); added++) {
        Cost cost = cost_in_doubt(probe);
        if (cost == COST_COUNT)
            break;
        const SizeSample *start = probe->samples.items, *high = start + 1;
        while (high->costs[cost] - start->costs[cost] < noise_of(probe, cost))
            high++;
        if (!measure(arena, runner, probe, (high->size + high[-1].size) / 2))
            return false;
    }
    return true;
}

/* Goes over the sizes in turn, rather than repeating each at once, so that a busy spell touches them all alike. */
static bool confirm(Arena *arena, Runner *runner, Probe *probe) {
    for (int round = 0; round < CONFIRMING_ROUNDS; round++) {
        uint32_t first = probe->samples.count;
        for (Cost cost = 0; cost < COST_COUNT; cost++)
            if (probe->fits[cost].super_linear && probe->fits[cost].first < first)
                first = probe->fits[cost].first;
        for (uint32_t i = probe->samples.count; i-- > first;)
            if (!measure(arena, runner, probe, probe->samples.items[i].size))
                return false;
        fit_costs(probe);
    }
    return true;
}

void probe_run(Arena *arena, Runner *runner, Probe *probe) {
    uint32_t least = probe_least_size(probe->options, probe->axis);
    for (int run = 0; run < 3; run++)
        if (!measure(arena, runner, probe, least))
            return;
    grow(arena, runner, probe);
    look_further(arena, runner, probe);
    bool steady = probe->failure.verdict != VERDICT_INTERRUPTED && fill_gaps(arena, runner, probe) &&
                  look_lower(arena, runner, probe);
    fit_costs(probe);
    if (!steady || !confirm(arena, runner, probe))
        probe->fits[COST_TIME].super_linear = probe->fits[COST_MEMORY].super_linear = false;
    if (probe->fits[COST_TIME].super_linear || probe->fits[COST_MEMORY].super_linear)
        probe->pass = probe_blame(arena, runner, probe);
}

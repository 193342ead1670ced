/* The installed library: settings by name, the mix of modes that suits a fuzzer's inner loop, and the oracle. */
#include "harness/library/phistress.h"

#include "core/base/choice.h"
#include "core/base/version.h"
#include "core/refinement/summary.h"
#include "core/text/load.h"
#include "core/text/text.h"
#include "gen/gen.h"
#include "mutate/mutate.h"

#include <stdlib.h>

enum { FUZZ_TRIES = 8, FUZZ_LAST_RESORT_TRIES = 2, FUZZ_GENERATE_PERCENT = 2, FUZZ_MOST_STEPS = 4 };
enum { DEFAULT_INPUTS = 256 };

/* Text mutations reach most of a parser. The others are what gets a case past the verifier. */
static const uint32_t fuzz_weights[MODE_COUNT] = {
    [MODE_PRESERVE] = 3, [MODE_VALID] = 6, [MODE_INVALID] = 2, [MODE_TEXT] = 89};

struct Phistress {
    GenOptions gen;
    char *shape, *triple; /* what `gen` points to */
    Dialect dialect;
    uint32_t modes; /* a bit for each; 0 if not set */
    uint32_t steps; /* 0 if not set */
    MutationSet only;
    uint32_t inputs; /* 0 if not set */
    bool pedantic;

    Arena arena;
    Buffer texts[2]; /* the last result and the next, so that a result can be passed back in */
    Buffer *out;
    Buffer report, mismatch;
    Diagnostic error;
};

const char *phistress_version(void) { return PHISTRESS_VERSION; }

Phistress *phistress_new(void) { return memset(memory_resize(NULL, sizeof(Phistress)), 0, sizeof(Phistress)); }

void phistress_free(Phistress *context) {
    if (!context)
        return;
    free(context->shape);
    free(context->triple);
    arena_free(&context->arena);
    buffer_free(&context->texts[0]);
    buffer_free(&context->texts[1]);
    buffer_free(&context->report);
    buffer_free(&context->mismatch);
    free(context);
}

const char *phistress_error(const Phistress *context) { return context->error.message; }

/* Each sets `field` from `value`, or to its default if that is NULL. On failure the field is as it was. */
typedef bool Setter(void *field, const char *value, Diagnostic *error);

static bool set_text(void *field, const char *value, Diagnostic *error) {
    (void)error;
    char *copy = value ? memcpy(memory_resize(NULL, strlen(value) + 1), value, strlen(value) + 1) : NULL;
    free(*(char **)field);
    *(char **)field = copy;
    return true;
}

static bool set_shape(void *field, const char *value, Diagnostic *error) {
    return gen_options_check(&(GenOptions){.shape = value}, error) && set_text(field, value, error);
}

static bool set_number(uint32_t *field, const char *value, uint32_t most, Diagnostic *error) {
    uint64_t number = 0;
    if (value && (!span_to_number(span_of(value), &number) || number < 1 || number > most))
        return diagnostic_fail(error, "'%s' is not a whole number from 1 to %u", value, most);
    *field = (uint32_t)number;
    return true;
}

static bool set_size(void *field, const char *value, Diagnostic *error) {
    return set_number(field, value, UINT32_MAX, error);
}

static bool set_regions(void *field, const char *value, Diagnostic *error) {
    return set_number(field, value, GEN_MOST_REGIONS, error);
}

static bool set_steps(void *field, const char *value, Diagnostic *error) {
    return set_number(field, value, MUTATE_MOST_STEPS, error);
}

static bool set_inputs(void *field, const char *value, Diagnostic *error) {
    return set_number(field, value, COMPARE_MOST_INPUTS, error);
}

static bool set_switch(void *field, const char *value, Diagnostic *error) {
    if (value && !span_is_listed(span_of(value), " yes no "))
        return diagnostic_fail(error, "'%s' is neither yes nor no", value);
    *(bool *)field = value && strcmp(value, "yes") == 0;
    return true;
}

static bool set_features(void *field, const char *value, Diagnostic *error) {
    FeatureSet features = 0;
    if (value && !features_parse(value, &features, error))
        return false;
    *(FeatureSet *)field = features;
    return true;
}

static bool set_dialect(void *field, const char *value, Diagnostic *error) {
    Dialect dialect = DIALECT_PTR;
    if (value && !dialect_parse(value, &dialect, error))
        return false;
    *(Dialect *)field = dialect;
    return true;
}

static bool set_modes(void *field, const char *value, Diagnostic *error) {
    uint32_t modes = 0;
    Mode mode;
    for (Span rest = span_or_empty(value), name; span_next_field(&rest, ',', &name); modes |= 1u << mode)
        if (!mode_parse(name, &mode, error))
            return false;
    *(uint32_t *)field = modes;
    return true;
}

static bool set_only(void *field, const char *value, Diagnostic *error) {
    MutationSet only = 0;
    if (value && !mutations_parse(value, &only, error))
        return false;
    if (mutations_mode(only) == MODE_COUNT)
        return diagnostic_fail(error, "the mutations named are of different modes");
    *(MutationSet *)field = only;
    return true;
}

static const struct {
    const char *name;
    Setter *set;
    size_t offset;
} settings[] = {
    {"shape", set_shape, offsetof(Phistress, shape)},
    {"fan-in", set_size, offsetof(Phistress, gen.fan_in)},
    {"phis", set_size, offsetof(Phistress, gen.phis)},
    {"depth", set_size, offsetof(Phistress, gen.depth)},
    {"blocks", set_size, offsetof(Phistress, gen.blocks)},
    {"regions", set_regions, offsetof(Phistress, gen.regions)},
    {"with", set_features, offsetof(Phistress, gen.with)},
    {"without", set_features, offsetof(Phistress, gen.without)},
    {"triple", set_text, offsetof(Phistress, triple)},
    {"dialect", set_dialect, offsetof(Phistress, dialect)},
    {"mode", set_modes, offsetof(Phistress, modes)},
    {"only", set_only, offsetof(Phistress, only)},
    {"steps", set_steps, offsetof(Phistress, steps)},
    {"inputs", set_inputs, offsetof(Phistress, inputs)},
    {"pedantic", set_switch, offsetof(Phistress, pedantic)},
};

int phistress_set(Phistress *context, const char *name, const char *value) {
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (strcmp(name, settings[i].name) == 0)
            return settings[i].set((char *)context + settings[i].offset, value, &context->error) ? 0 : -1;
    diagnostic_fail(&context->error, "unknown setting '%s'", name);
    return -1;
}

static void begin_text(Phistress *context) {
    arena_reset(&context->arena);
    context->out = &context->texts[context->out == &context->texts[0]];
    context->out->length = 0;
}

/* Returns the new text. On failure it switches back to the other buffer, so that the last result stays valid through
 * the next call. */
static const char *end_text(Phistress *context, bool made, size_t *length) {
    if (length)
        *length = made ? context->out->length : 0;
    if (made)
        return buffer_string(context->out);
    context->out = &context->texts[context->out == &context->texts[0]];
    return NULL;
}

static bool generate(Phistress *context, uint64_t seed, bool recorded) {
    GenOptions options = context->gen;
    options.shape = context->shape;
    options.triple = context->triple;
    options.seed = seed;
    options.without |= features_beyond_dialect(context->dialect);
    if (context->dialect != DIALECT_PTR)
        options.more_options = arena_printf(&context->arena, "--dialect %s", dialect_name(context->dialect));
    Module *module = gen_case(&context->arena, &options, NULL, &context->error);
    if (module && !recorded)
        module->header = (Span){0};
    return module && text_write_as(module, context->dialect, context->out, &context->error);
}

const char *phistress_generate(Phistress *context, uint64_t seed, size_t *length) {
    begin_text(context);
    return end_text(context, generate(context, seed, true), length);
}

/* Picks a mode by fuzz_weights, from those whose bit is set in `modes`. */
static Mode pick_mode(uint32_t modes, Choice *choice) {
    Mode chosen = MODE_VALID;
    uint32_t total = 0;
    for (Mode mode = 0; mode < MODE_COUNT; mode++)
        if (modes >> mode & 1 && choice_below(choice, total += fuzz_weights[mode]) < fuzz_weights[mode])
            chosen = mode;
    return chosen;
}

static uint32_t modes_or(const Phistress *context, uint32_t otherwise) {
    return context->modes ? context->modes : context->only ? 1u << mutations_mode(context->only) : otherwise;
}

const char *phistress_mutate(Phistress *context, const void *data, size_t size, const void *donor, size_t donor_size,
                             uint64_t seed, size_t *length) {
    Choice choice = choice_from_seed(~seed);
    MutateOptions options = {pick_mode(modes_or(context, 1u << MODE_VALID), &choice), context->only, context->steps,
                             seed, .donor = {donor, donor ? donor_size : 0}};
    begin_text(context);
    return end_text(context,
                    mutate_text(&context->arena, (Span){data, size}, &options, context->out, NULL, &context->error),
                    length);
}

/* One attempt at a mutant. The last resort is a generated case, for input that the allowed modes cannot mutate, such as
 * the empty one that a fuzzer starts with. */
static bool fuzz_once(Phistress *context, Span text, Span donor, Choice *choice, bool is_last_resort) {
    MutateOptions options = {.only = context->only, .donor = donor, .unrecorded = true};
    options.mode = pick_mode(modes_or(context, (1u << MODE_COUNT) - 1), choice);
    options.steps = context->steps ? context->steps : choice_skewed(choice, 0, FUZZ_MOST_STEPS);
    options.seed = choice_bits(choice);
    if (is_last_resort || choice_percent(choice, FUZZ_GENERATE_PERCENT))
        return generate(context, options.seed, false);
    return mutate_text(&context->arena, text, &options, context->out, NULL, &context->error);
}

size_t phistress_fuzz_crossover(Phistress *context, const uint8_t *data, size_t size, const uint8_t *donor,
                                size_t donor_size, uint8_t *out, size_t max_size, uint64_t seed) {
    Choice choice = choice_from_seed(seed);
    Span text = {(const char *)data, size}, other = {(const char *)donor, donor ? donor_size : 0};
    for (uint32_t i = 0; i < FUZZ_TRIES; i++) {
        size_t length;
        begin_text(context);
        bool made = fuzz_once(context, text, other, &choice, i >= FUZZ_TRIES - FUZZ_LAST_RESORT_TRIES) &&
                    context->out->length <= max_size;
        const char *result = end_text(context, made, &length);
        if (result && length) {
            memcpy(out, result, length);
            return length;
        }
    }
    return 0;
}

size_t phistress_fuzz_mutate(Phistress *context, uint8_t *data, size_t size, size_t max_size, uint64_t seed) {
    return phistress_fuzz_crossover(context, data, size, NULL, 0, data, max_size, seed);
}

static Module *read_side(Phistress *context, const char *side, Span text) {
    Module *module = text_read(&context->arena, text.length ? text : SPAN(""), &context->error);
    module = module ? module_in_ptr_dialect(module, NULL, &context->error) : NULL;
    if (!module)
        diagnostic_name_file(&context->error, side);
    return module;
}

static void note_mismatch(Phistress *context, Comparisons comparisons) {
    for (uint32_t i = 0; i < comparisons.count && !context->mismatch.length; i++) {
        const Counterexample *found = &comparisons.items[i].counterexample;
        if (comparisons.items[i].verdict == COMPARED_WRONG)
            buffer_printf(&context->mismatch, "%s%s%s", mismatch_names[found->mismatch], *found->cause ? ": " : "",
                          found->cause);
    }
}

PhistressVerdict phistress_compare(Phistress *context, const void *source, size_t source_size, const void *target,
                                   size_t target_size, uint64_t seed) {
    static const PhistressVerdict verdicts[] = {[COMPARED_UNCHANGED] = PHISTRESS_UNCHANGED,
                                                [COMPARED_AGREES] = PHISTRESS_AGREES,
                                                [COMPARED_WRONG] = PHISTRESS_WRONG,
                                                [COMPARED_INCONCLUSIVE] = PHISTRESS_INCONCLUSIVE};
    arena_reset(&context->arena);
    context->report.length = context->mismatch.length = 0;
    Module *before = read_side(context, "source", (Span){source, source_size});
    Module *after = before ? read_side(context, "target", (Span){target, target_size}) : NULL;
    if (!after)
        return PHISTRESS_UNREADABLE;
    CompareOptions options = {context->inputs ? context->inputs : DEFAULT_INPUTS, seed, .shrink = true,
                              .pedantic = context->pedantic};
    Comparisons comparisons = compare_modules(comparer_new(&context->arena, before, after), options);
    comparisons_write(comparisons, &context->report);
    note_mismatch(context, comparisons);
    return verdicts[comparisons_verdict(comparisons)];
}

const char *phistress_report(Phistress *context) { return buffer_string(&context->report); }

const char *phistress_mismatch(Phistress *context) { return buffer_string(&context->mismatch); }

#include "gen/options.h"

#include "gen/subset.h"

#include <ctype.h>
#include <stdio.h>

/* The limit on the product of two sizes, such as --phis times --fan-in. A case of this size fits in a few gigabytes. */
#define LARGEST_PRODUCT 20000000u

const char *const size_options[SIZE_COUNT] = {"--fan-in", "--phis", "--depth", "--blocks"};

const Shape *options_shape(const GenOptions *options) {
    for (size_t i = 0; options->shape && shape_at(i); i++)
        if (strcmp(shape_at(i)->name, options->shape) == 0)
            return shape_at(i);
    return NULL;
}

uint32_t options_size(const GenOptions *options, Dimension dimension) {
    const uint32_t sizes[SIZE_COUNT] = {options->fan_in, options->phis, options->depth, options->blocks};
    return sizes[dimension];
}

bool options_have_size(const GenOptions *options) {
    return options->fan_in || options->phis || options->depth || options->blocks;
}

bool gen_shape_at(size_t index, const char **name, const char **summary) {
    const Shape *shape = shape_at(index);
    *name = shape ? shape->name : "mixed";
    *summary = shape ? shape->summary : "all of these and more, nested in each other, with features drawn by the seed";
    return shape || shape_at(index - 1);
}

void gen_shape_sizes(const char *name, Buffer *out) {
    const Shape *shape = options_shape(&(GenOptions){.shape = name});
    const char *separator = "";
    for (Dimension dimension = 0; shape && dimension < SIZE_COUNT; dimension++) {
        const SizeRange *range = &shape->sizes[dimension];
        if (range->most)
            buffer_printf(out, "%s%s %u to %u", separator, size_options[dimension], range->least, range->most);
        separator = range->most ? ", " : separator;
    }
    if (!shape)
        buffer_puts(out, "--regions, or any sizes that one shape takes");
}

static bool refuse_size(const GenOptions *options, const Shape *shape, Dimension dimension, Diagnostic *diagnostic) {
    Buffer sizes = {0};
    gen_shape_sizes(shape->name, &sizes);
    diagnostic_fail(diagnostic, "the shape %s cannot honour %s %u; it takes %s", shape->name, size_options[dimension],
                    options_size(options, dimension), buffer_string(&sizes));
    buffer_free(&sizes);
    return false;
}

static bool refuse_features(const char *problem, FeatureSet features, Diagnostic *diagnostic) {
    Buffer names = {0};
    features_write(features, &names);
    diagnostic_fail(diagnostic, "%s %s", problem, buffer_string(&names));
    buffer_free(&names);
    return false;
}

bool options_suit(const GenOptions *options, const Shape *shape, Diagnostic *diagnostic) {
    for (Dimension dimension = 0; dimension < SIZE_COUNT; dimension++) {
        uint32_t size = options_size(options, dimension);
        if (size && (size < shape->sizes[dimension].least || size > shape->sizes[dimension].most))
            return refuse_size(options, shape, dimension, diagnostic);
    }
    if ((uint64_t)options->phis * (options->fan_in > options->blocks ? options->fan_in : options->blocks) >
        LARGEST_PRODUCT)
        return diagnostic_fail(diagnostic, "--phis times --fan-in or --blocks can be at most %u", LARGEST_PRODUCT);
    if (shape->meshed && options->blocks && options->blocks < MESH_BLOCKS_PER_ENTRY * options->fan_in)
        return diagnostic_fail(diagnostic, "with --fan-in %u the shape %s takes --blocks %u or more", options->fan_in,
                               shape->name, MESH_BLOCKS_PER_ENTRY * options->fan_in);
    char name[64];
    snprintf(name, sizeof name, "the shape %s", shape->name);
    if (shape->needs && !subset_suffices(options, shape->needs, name, diagnostic))
        return false;
    if (!(shape->needs & options->without))
        return true;
    diagnostic_fail(diagnostic, "the shape %s cannot do without", shape->name);
    return refuse_features(diagnostic->message, shape->needs & options->without, diagnostic);
}

static bool is_plain_word(const char *text) {
    for (const char *at = text; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("-_.", *at))
            return false;
    return *text != '\0';
}

/* With an exact number of phis, the checksum must go through memory. */
static bool check_subset(const GenOptions *options, Diagnostic *diagnostic) {
    if (!subset_suffices(options, 0, "every case", diagnostic) ||
        (options->phis && !subset_suffices(options, FEATURE_SET(MEMORY), "--phis", diagnostic)))
        return false;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++) {
        char name[64];
        snprintf(name, sizeof name, "the feature %s", feature_table[feature].name);
        if (options->with & FEATURE_BIT(feature) && !subset_suffices(options, FEATURE_BIT(feature), name, diagnostic))
            return false;
    }
    return true;
}

bool gen_options_check(const GenOptions *options, Diagnostic *diagnostic) {
    if (subset_is_limited(&options->subset) && !check_subset(options, diagnostic))
        return false;
    if (options->with & options->without)
        return refuse_features("both asked for and ruled out:", options->with & options->without, diagnostic);
    if (options->triple && !is_plain_word(options->triple))
        return diagnostic_fail(diagnostic, "'%s' is not a triple, such as x86_64-linux-gnu", options->triple);
    if (options->regions && (options_shape(options) || options_have_size(options)))
        return diagnostic_fail(diagnostic, "--regions is for the shape mixed, with no other size");
    if (options_shape(options))
        return options_suit(options, options_shape(options), diagnostic);
    if (options->shape && strcmp(options->shape, "mixed") != 0)
        return diagnostic_fail(diagnostic, "unknown shape '%s' ('phistress list shapes' names them)", options->shape);
    for (size_t i = 0; shape_at(i); i++)
        if (!options_have_size(options) || options_suit(options, shape_at(i), diagnostic))
            return true;
    return diagnostic_fail(
        diagnostic,
        "no shape can honour these sizes and features together ('phistress list shapes' says what each takes)");
}

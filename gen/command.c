/* GenOptions as a command line, and back. */
#include "gen/options.h"

static void write_features(const char *option, FeatureSet set, Buffer *out) {
    buffer_puts(out, set ? option : "");
    features_write(set, out);
}

void gen_command(const GenOptions *options, Buffer *out) {
    buffer_puts(out, "phistress gen --shape ");
    buffer_puts(out, options->shape ? options->shape : "mixed");
    buffer_puts(out, " --seed ");
    buffer_unsigned(out, options->seed);
    for (Dimension dimension = 0; dimension < SIZE_COUNT; dimension++)
        if (options_size(options, dimension))
            buffer_printf(out, " %s %u", size_options[dimension], options_size(options, dimension));
    if (options->regions)
        buffer_printf(out, " --regions %u", options->regions);
    write_features(" --with ", options->with, out);
    write_features(" --without ", options->without, out);
    if (subset_limits_types(&options->subset)) {
        buffer_puts(out, " --types ");
        subset_write_types(&options->subset, out);
    }
    if (subset_limits_ops(&options->subset)) {
        buffer_puts(out, " --ops ");
        subset_write_ops(&options->subset, out);
    }
    if (options->triple)
        buffer_printf(out, " --triple %s", options->triple);
    if (options->more_options && *options->more_options)
        buffer_printf(out, " %s", options->more_options);
}

static bool parse_size(Span option, Span value, GenOptions *options) {
    uint32_t *sizes[SIZE_COUNT] = {&options->fan_in, &options->phis, &options->depth, &options->blocks};
    uint32_t *size = span_is(option, "--regions") ? &options->regions : NULL;
    for (Dimension dimension = 0; dimension < SIZE_COUNT; dimension++)
        size = span_is(option, size_options[dimension]) ? sizes[dimension] : size;
    uint64_t number;
    if (!size || !span_to_number(value, &number) ||
        number > (size == &options->regions ? GEN_MOST_REGIONS : UINT32_MAX))
        return false;
    *size = (uint32_t)number;
    return true;
}

static bool parse_option(Span option, const char *value, GenOptions *options, Diagnostic *diagnostic) {
    if (span_is(option, "--with") || span_is(option, "--without"))
        return features_parse(value, span_is(option, "--with") ? &options->with : &options->without, diagnostic);
    if (span_is(option, "--types"))
        return subset_keep_types(&options->subset, value, diagnostic);
    if (span_is(option, "--ops"))
        return subset_keep_ops(&options->subset, value, diagnostic);
    if (span_is(option, "--shape") || span_is(option, "--triple")) {
        *(span_is(option, "--shape") ? &options->shape : &options->triple) = value;
        return true;
    }
    return (span_is(option, "--seed") ? span_to_number(span_of(value), &options->seed)
                                      : parse_size(option, span_of(value), options)) ||
           diagnostic_fail(diagnostic, "'%.*s %s' does not describe a program", SPAN_ARGS(option), value);
}

bool gen_parse_command(Arena *arena, const char *command, GenOptions *options, Diagnostic *diagnostic) {
    static const char start[] = "phistress gen ";
    *options = (GenOptions){0};
    if (!span_starts_with(span_of(command), start))
        return diagnostic_fail(diagnostic, "it is not a command of 'phistress gen'");
    Span rest = span_of(command + strlen(start));
    for (Span option; span_next_field(&rest, ' ', &option);) {
        Span value = SPAN("");
        span_next_field(&rest, ' ', &value);
        if (!parse_option(option, arena_string(arena, value), options, diagnostic))
            return false;
    }
    return gen_options_check(options, diagnostic);
}

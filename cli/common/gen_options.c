#include "cli/common/gen_options.h"

const Option gen_option_table[] = {
    {"shape", "S", "the shape ('phistress list shapes'); by default mixed, but each in turn for scale", OPTION_SOLE,
     .offset = offsetof(GenArguments, shape)},
    {"fan-in", "N", "the widest phi has exactly N entries", OPTION_NUMBER, offsetof(GenArguments, fan_in), 1,
     .maximum = UINT32_MAX},
    {"phis", "N", "the fullest block has exactly N phis", OPTION_NUMBER, offsetof(GenArguments, phis), 1,
     .maximum = UINT32_MAX},
    {"depth", "N", "loops nest exactly N deep", OPTION_NUMBER, offsetof(GenArguments, depth), 1, .maximum = UINT32_MAX},
    {"blocks", "N", "the shape's function has exactly N blocks", OPTION_NUMBER, offsetof(GenArguments, blocks), 1,
     .maximum = UINT32_MAX},
    {"regions", "N", "a mixed case is made of N regions, each a shape or a part of one", OPTION_NUMBER,
     offsetof(GenArguments, regions), 1, .maximum = GEN_MOST_REGIONS},
    {"with", "F,...", "put these features in ('phistress list features')", OPTION_LIST,
     .offset = offsetof(GenArguments, with)},
    {"without", "F,...", "keep these features out", OPTION_LIST, .offset = offsetof(GenArguments, without)},
    {"types", "T,...", "use only these types, such as i1,i32,i64,ptr,vector", OPTION_LIST,
     .offset = offsetof(GenArguments, types)},
    {"ops", "OP,...", "use only these opcodes, such as phi,br,add; 'intrinsic' allows intrinsics", OPTION_LIST,
     .offset = offsetof(GenArguments, ops)},
    {0},
};

/* An option that is given twice keeps what either list names. */
static bool parse_subset(Strings lists, bool (*keep)(Subset *, const char *, Diagnostic *), Subset *subset,
                         Diagnostic *diagnostic) {
    Buffer all = {0};
    for (uint32_t i = 0; i < lists.count; i++)
        buffer_printf(&all, "%s%s", i ? "," : "", lists.items[i]);
    bool parsed = !lists.count || keep(subset, buffer_string(&all), diagnostic);
    buffer_free(&all);
    return parsed;
}

static bool parse_lists(Strings lists, FeatureSet *set, Diagnostic *diagnostic) {
    for (uint32_t i = 0; i < lists.count; i++)
        if (!features_parse(lists.items[i], set, diagnostic))
            return false;
    return true;
}

bool gen_arguments_apply(Invocation *invocation, const GenArguments *arguments, GenOptions *options) {
    Diagnostic diagnostic;
    options->shape = arguments->shape;
    options->fan_in = (uint32_t)arguments->fan_in.value;
    options->phis = (uint32_t)arguments->phis.value;
    options->depth = (uint32_t)arguments->depth.value;
    options->blocks = (uint32_t)arguments->blocks.value;
    options->regions = (uint32_t)arguments->regions.value;
    if (parse_lists(arguments->with, &options->with, &diagnostic) &&
        parse_lists(arguments->without, &options->without, &diagnostic) &&
        parse_subset(arguments->types, subset_keep_types, &options->subset, &diagnostic) &&
        parse_subset(arguments->ops, subset_keep_ops, &options->subset, &diagnostic) &&
        gen_options_check(options, &diagnostic))
        return true;
    invocation->status = command_report(NULL, &diagnostic);
    return false;
}

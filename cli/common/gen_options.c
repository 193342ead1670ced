#include "cli/common/gen_options.h"

const Option gen_option_table[] = {
    {"shape", "S", "the shape ('phistress list shapes'); mixed by default", OPTION_SOLE,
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
    {0},
};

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
        parse_lists(arguments->without, &options->without, &diagnostic) && gen_options_check(options, &diagnostic))
        return true;
    invocation->status = command_report(NULL, &diagnostic);
    return false;
}

/* The options for shape, size and features, which `gen`, `fuzz` and `scale` share. */
#pragma once

#include "cli/common/command.h"
#include "gen/gen.h"

typedef struct {
    const char *shape;
    NumberOption fan_in, phis, depth, blocks, regions;
    Strings with, without, types, ops;
} GenArguments;

/* For an OptionGroup whose fields are a GenArguments. */
extern const Option gen_option_table[];

/* Fills in the shape, sizes, features and subset of `options` and checks them. Reports a usage error and returns false.
 */
bool gen_arguments_apply(Invocation *invocation, const GenArguments *arguments, GenOptions *options);

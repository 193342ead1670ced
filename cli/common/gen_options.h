/* The options for shape, size and features, which `gen`, `fuzz` and `scale` share. */
#pragma once

#include "cli/common/command.h"
#include "gen/gen.h"

typedef struct {
    const char *shape;
    NumberOption fan_in, phis, depth, blocks, regions;
    Strings with, without;
} GenArguments;

/* For an OptionGroup whose fields are a GenArguments. */
extern const Option gen_option_table[];

/* Fills in the shape, sizes and features of `options` and checks them. Reports a usage error and returns false. */
bool gen_arguments_apply(Invocation *invocation, const GenArguments *arguments, GenOptions *options);

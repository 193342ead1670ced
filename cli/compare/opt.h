/* Running a user's passes on a user's file, for `compare --passes`. */
#pragma once

#include "cli/common/target_options.h"
#include "core/ir/ir.h"

/* Both sides are as opt prints them, so that they differ only where the passes changed something. If opt
 * refuses the file, the functions that function_fault objects to are mere declarations in both. */
typedef struct {
    Module *before, *after;
} OptResult;

/* Reports what is wrong and returns false. `path` names the module in messages. */
bool opt_run(const TargetOptions *settings, const char *path, Module *module, OptResult *result);

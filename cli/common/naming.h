/* The toolchain of a command that runs stored findings, with what the user names again so that they may run. */
#pragma once

#include "cli/common/target_options.h"

/* --targets and --cmd. It fills in a TargetOptions. */
extern const Option naming_option_table[];

/* These report what is wrong and return false. */

/* Opens the toolchain that the options name, and approves the targets that they name. */
bool naming_toolchain(Arena *arena, const TargetOptions *options, Toolchain *toolchain);

/* Changes to the LLVM that a finding was met with, if it is there. It runs, so the caller must know it to be trusted.
 */
bool naming_adopt_llvm(Arena *arena, const TargetOptions *options, const char *directory, Toolchain *toolchain);

/* The options that choose compilers and limit them, for every command that runs one. */
#pragma once

#include "cli/common/command.h"
#include "harness/targets/target.h"

typedef struct {
    Strings names, files;       /* --target, --targets */
    const char *command;        /* --cmd */
    Strings llvm;               /* --llvm; only replay takes several */
    Strings tools;              /* --tool */
    const char *passes;         /* --passes */
    Strings plugins, opt_flags; /* --plugin, --opt-flags */
    NumberOption timeout, memory, output;
} TargetOptions;

/* These tables fill in a TargetOptions. */
extern const Option target_option_table[];    /* --target, --targets, --cmd */
extern const Option aim_option_table[];       /* --passes, --plugin, --opt-flags */
extern const Option toolchain_option_table[]; /* --llvm, --tool, --timeout, --memory-limit, --output-limit */

/* With zeros, or with the defaults, for those that were not given. */
Limits target_options_given_limits(const TargetOptions *options);
Limits target_options_limits(const TargetOptions *options);

/* Takes a comma-separated list as the value of --target, unless the user chose targets in some way. */
void target_options_default(Arena *arena, TargetOptions *options, const char *names);

/* These report what is wrong and return false; the command then ends with STATUS_BAD_INPUT. */

/* Opens the LLVM of --llvm; with none, `fallback` if that directory exists, and otherwise the newest. */
bool target_options_toolchain(Arena *arena, const TargetOptions *options, const char *fallback, Toolchain *toolchain);

/* The built-in targets, then those of the files and of --cmd. */
bool target_options_known(Arena *arena, const TargetOptions *options, Targets *known);

/* The targets to run, all of them ready and past their self-test: those named by --target, and that of --cmd; with
 * neither, those of the files; with none of the three, the built-in ones that are ready, or with --passes or --plugin
 * those of them that follow an aim. One that the user chose is an error if it does not work; a default one is left out
 * with a note. */
bool target_options_choose(Arena *arena, const TargetOptions *options, const Toolchain *toolchain, Targets *chosen);

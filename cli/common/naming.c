#include "cli/common/naming.h"

#include "core/base/file.h"
#include "harness/trust/approvals.h"

const Option naming_option_table[] = {
    {"targets", "FILE", "let the findings of these targets run", OPTION_LIST, .offset = offsetof(TargetOptions, files)},
    {"cmd", "'TOOL ARGS {}'", "let the findings of this command run", OPTION_SOLE,
     .offset = offsetof(TargetOptions, command)},
    {0},
};

bool naming_toolchain(Arena *arena, const TargetOptions *options, Toolchain *toolchain) {
    Targets known = {0};
    if (!target_options_known(arena, options, &known) || !target_options_toolchain(arena, options, NULL, toolchain))
        return false;
    approvals_add_targets(toolchain, known);
    return true;
}

bool naming_adopt_llvm(Arena *arena, const TargetOptions *options, const char *directory, Toolchain *toolchain) {
    if (!directory || !file_is_directory(directory) || span_is(span_or_empty(toolchain->llvm_directory), directory))
        return true;
    Approvals *approvals = toolchain->approvals;
    Diagnostic diagnostic;
    if (!toolchain_open(arena, directory, options->tools, toolchain, &diagnostic)) {
        command_report(NULL, &diagnostic);
        return false;
    }
    toolchain->approvals = approvals;
    return true;
}

#include "cli/common/baseline_option.h"

#include "core/base/file.h"

const Option baseline_option_table[] = {
    {"baseline", "LLVM_DIR", "an LLVM without your change, to tell regressions from bugs that it has too", OPTION_SOLE,
     .offset = 0},
    {0},
};

static bool has_own_tool(Arena *arena, const Baseline *baseline) {
    ToolPaths tools = baseline->toolchain->overrides;
    for (const ToolPath *tool = tools.items; tool < tools.items + tools.count; tool++)
        if (!file_is_same(tool->path, toolchain_find(arena, baseline->tested, tool->name)))
            return true;
    return false;
}

bool baseline_option_open(Arena *arena, const char *llvm, const Toolchain *tested, RunnerOptions options,
                          Baseline *baseline) {
    Toolchain *toolchain = ARENA_NEW(arena, Toolchain);
    Diagnostic diagnostic;
    *baseline = (Baseline){tested, .toolchain = toolchain};
    if (!llvm[0]) {
        command_fail("--baseline needs an LLVM's prefix or bin directory");
        return false;
    }
    if (!baseline_toolchain_open(arena, llvm, tested, toolchain, &diagnostic) ||
        !(baseline->runner = runner_open(toolchain, options, &diagnostic))) {
        command_fail("--baseline: %s", diagnostic.message);
        return false;
    }
    if (!has_own_tool(arena, baseline))
        command_note("the baseline is the same LLVM as the one under test; --llvm names the build with your change");
    if (tested->has_assertions && !toolchain->has_assertions)
        command_note("the baseline was built without assertions, so it may be unable to judge one that fails");
    return true;
}

#include "harness/catalog/tools.h"

#include "core/base/file.h"

#include <ctype.h>

/* Late passes come first: switching off an early one also hides the faults of those that it feeds. */
static const char gcc_passes[] =
    "schedule-insns2 peephole2 cprop-registers crossjumping if-conversion gcse forward-propagate tree-ter "
    "tree-coalesce-vars tree-slsr split-paths ivopts tree-slp-vectorize predictive-commoning tree-loop-vectorize "
    "tree-loop-if-convert loop-interchange tree-loop-distribute-patterns loop-unroll-and-jam version-loops-for-strides "
    "split-loops tree-scev-cprop unswitch-loops tree-loop-im tree-sink tree-tail-merge tree-pre ssa-backprop "
    "ssa-phiopt tree-reassoc tree-dominator-opts tree-vrp thread-jumps tree-ch tree-dse tree-fre tree-sra "
    "tree-forwprop tree-ccp tree-copy-prop tree-dce tree-loop-optimize inline";

const Tool tool_table[] = {
    {.name = "opt",
     .package = "llvm-@",
     .job = TOOL_OPTIMISER,
     .from_llvm = true,
     .reads_ir = true,
     .served = true,
     .skippable = true,
     .bisection = BISECT_LIMIT,
     .timer_option = "-time-passes"},
    {.name = "llc",
     .package = "llvm-@",
     .job = TOOL_CODE_GENERATOR,
     .from_llvm = true,
     .reads_ir = true,
     .served = true,
     .bisection = BISECT_LIMIT,
     .timer_option = "-time-passes"},
    {.name = "llvm-as", .package = "llvm-@", .job = TOOL_PARSER, .from_llvm = true, .reads_ir = true, .served = true},
    {.name = "llvm-dis", .package = "llvm-@", .from_llvm = true, .reads_ir = true},
    {.name = "llvm-extract", .package = "llvm-@", .from_llvm = true, .reads_ir = true, .skippable = true},
    {.name = "llvm-reduce", .package = "llvm-@", .from_llvm = true, .reads_ir = true},
    {.name = "lli", .package = "llvm-@-runtime", .from_llvm = true},
    {.name = "clang",
     .package = "clang-@",
     .from_llvm = true,
     .bisection = BISECT_LIMIT,
     .llvm_option = "-mllvm",
     .timer_option = "-ftime-report"},
    {.name = "ld.lld", .package = "lld-@", .job = TOOL_LINKER, .from_llvm = true},
    {.name = "wasm-ld", .package = "lld-@", .job = TOOL_LINKER, .from_llvm = true},
    {.name = "mlir-opt",
     .package = "mlir-@-tools",
     .from_llvm = true,
     .bisection = BISECT_PASS_FLAGS,
     .blamed_as = "mlir",
     .ordinary_options = "--canonicalize --cse",
     .timer_option = "--mlir-timing"},
    {.name = "mlir-runner", .package = "mlir-@-tools", .from_llvm = true},
    {.name = "gcc",
     .package = "gcc",
     .bisection = BISECT_DISABLING,
     .passes = gcc_passes,
     .pass_prefix = "gcc ",
     .verifier_options = "-fchecking",
     .timer_option = "-ftime-report"},
    {.name = TOOL_SELF},
    {.name = "tcc", .package = "tcc"},
    {.name = "go",
     .package = "golang-go",
     .verifier_options = "-d=ssa/check -gcflags=-d=ssa/check",
     .version_option = "version"},
    {.name = "wasm-opt",
     .package = "binaryen",
     .skippable = true,
     .bisection = BISECT_PASS_FLAGS,
     .pass_prefix = "wasm-opt "},
    {.name = "node", .package = "nodejs", .job = TOOL_ENGINE, .plain_options = "--liftoff-only"},
    {.name = "nodejs", .package = "nodejs", .job = TOOL_ENGINE, .plain_options = "--liftoff-only"},
    {.name = "wasmer",
     .package = "wasmer",
     .from_conda = true,
     .has_subcommand = true,
     .job = TOOL_ENGINE,
     .plain_options = "--singlepass",
     .ordinary_options = "--cranelift",
     .verifier_options = "--enable-verifier"},
    {.name = "jsc",
     .package = "libjavascriptcoregtk-4.0-bin",
     .job = TOOL_ENGINE,
     .plain_options = "--useOMGJIT=0 --useJIT=0",
     .ordinary_options = "--thresholdFor",
     .verifier_options = "--validateGraph",
     .lacks_version = true},
    {.name = "js102",
     .package = "libmozjs-102-dev",
     .job = TOOL_ENGINE,
     .plain_options = "--wasm-compiler=baseline",
     .ordinary_options = "--wasm-compiler="},
    {.name = "java",
     .package = "default-jdk-headless",
     .job = TOOL_ENGINE,
     .plain_options = "-XX:CompileCommand=exclude,case::*",
     .ordinary_options = "-XX:StressSeed="},
    {.name = "spirv-val", .package = "spirv-tools"},
    {.name = "spirv-opt",
     .package = "spirv-tools",
     .skippable = true,
     .bisection = BISECT_PASS_FLAGS,
     .pass_prefix = "spirv-opt ",
     .ordinary_options = "--legalize-hlsl"},
    {.name = "run-shader", .job = TOOL_ENGINE, .blamed_as = "lavapipe", .lacks_version = true},
    {.name = "qemu-", .package = "qemu-user", .job = TOOL_EMULATOR, .plain_options = "-singlestep -one-insn-per-tb"},
};

const size_t tool_count = COUNT_OF(tool_table);

static bool is_called(const Tool *tool, const char *name) {
    size_t length = strlen(tool->name);
    return strncmp(name, tool->name, length) == 0 &&
           (!name[length] || name[length - 1] == '-' || (name[length] == '-' && isdigit((uint8_t)name[length + 1])));
}

const Tool *tool_find(const char *program) {
    static const Tool unknown = {.name = ""};
    const char *name = file_base_name(program);
    for (size_t index = 0; index < tool_count; index++)
        if (is_called(&tool_table[index], name))
            return &tool_table[index];
    return &unknown;
}

const Tool *tool_guess(const char *program) {
    const Tool *tool = tool_find(program);
    for (size_t index = 0; index < tool_count && !tool->name[0]; index++)
        if (span_starts_with(span_of(file_base_name(program)), tool_table[index].name))
            tool = &tool_table[index];
    return tool;
}

bool tool_belongs_to_llvm(const char *name) {
    const Tool *tool = tool_find(name);
    return tool->from_llvm && strcmp(name, tool->name) == 0;
}

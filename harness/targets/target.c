#include "harness/targets/recipe_builder.h"

#include "core/emit/emit.h"
#include "harness/catalog/back_ends.h"
#include "harness/repro/script.h"

#define OPT                                                                                                            \
    { "opt", "llvm-@" }
#define LLC                                                                                                            \
    { "llc", "llvm-@" }
#define GCC                                                                                                            \
    { "gcc", "gcc" }
#define LLD                                                                                                            \
    { "ld.lld", "lld-@" }

static const Target built_in[] = {
    {.name = "parser",
     .summary = "LLVM's parser and verifier, and reading back what it writes",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_INVALID,
     .weight = 10,
     .needs = {{"llvm-as", "llvm-@"}, {"llvm-dis", "llvm-@"}},
     .build = build_parser_recipe},
    {.name = "opt",
     .summary = "default pipelines, single passes and short lists, with the verifiers on",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_RARE,
     .weight = 25,
     .needs = {OPT},
     .build = build_opt_recipe},
    {.name = "llc",
     .summary = "every back end, selector and level, with the machine verifier on",
     .language = "llvm",
     .takes = TAKES_GENERATED | TAKES_VALID | TAKES_RARE,
     .weight = 25,
     .needs = {LLC, OPT},
     .build = build_llc_recipe},
    {.name = "exec",
     .summary = "optimise, compile, run here, and compare with the known answer",
     .language = "llvm",
     .takes = TAKES_GENERATED,
     .weight = 18,
     .needs = {OPT, LLC, GCC},
     .build = build_exec_recipe},
    {.name = "cross",
     .summary = "the same on other machines, under qemu-user",
     .language = "llvm",
     .takes = TAKES_GENERATED,
     .weight = 10,
     .needs = {OPT, LLC, LLD},
     .build = build_cross_recipe},
    {.name = "wasm",
     .summary = "the same for WebAssembly, through binaryen and V8's optimising tier",
     .language = "llvm",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = {OPT, LLC, {"wasm-ld", "lld-@"}, {"node", "nodejs"}},
     .build = build_wasm_recipe},
    {.name = "gcc-gimple",
     .summary = "GCC on our own phis, across levels and starting passes, with -fchecking",
     .language = "gimple",
     .takes = TAKES_GENERATED,
     .weight = 3,
     .needs = {GCC},
     .build = build_gcc_recipe},
    {.name = "gcc",
     .summary = "GCC on C with gotos, with -fchecking",
     .language = "c",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = {GCC},
     .build = build_gcc_recipe},
    {.name = "clang",
     .summary = "clang on C with gotos",
     .language = "c",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = {{"clang", "clang-@"}, GCC},
     .build = build_clang_recipe},
    {.name = "tcc",
     .summary = "the Tiny C Compiler on C with gotos",
     .language = "c",
     .takes = TAKES_GENERATED,
     .weight = 1,
     .needs = {{"tcc", "tcc"}},
     .without = FEATURE_BIT(FEATURE_WIDE_INTS),
     .build = build_tcc_recipe},
    {.name = "mlir",
     .summary = "MLIR's passes over block arguments",
     .language = "mlir",
     .takes = TAKES_GENERATED,
     .weight = 2,
     .needs = {{"mlir-opt", "mlir-@-tools"}, {"mlir-runner", "mlir-@-tools"}},
     .build = build_mlir_recipe},
    {.name = "go",
     .summary = "Go's compiler, with its SSA checks on",
     .language = "go",
     .takes = TAKES_GENERATED,
     .weight = 1,
     .needs = {{"go", "golang-go"}},
     .without = FEATURE_BIT(FEATURE_WIDE_INTS),
     .build = build_go_recipe},
};

void targets_built_in(Arena *arena, Targets *targets) {
    for (size_t index = 0; index < COUNT_OF(built_in); index++)
        VECTOR_PUSH(arena, *targets, &built_in[index]);
    for (size_t index = 0; index < emulator_count; index++) {
        const Emulator *emulator = &emulator_table[index];
        Target *target = ARENA_NEW(arena, Target);
        *target = (Target){.name = arena_printf(arena, "cross-%s", emulator->name),
                           .summary = arena_printf(arena, "cross, for %s alone", emulator->triple),
                           .language = "llvm",
                           .takes = TAKES_GENERATED,
                           .needs = {OPT, LLC, LLD, {emulator->program, "qemu-user"}},
                           .build = build_cross_recipe,
                           .data = emulator};
        VECTOR_PUSH(arena, *targets, target);
    }
}

const Target *targets_find(Targets targets, const char *name) {
    for (uint32_t index = targets.count; index--;)
        if (strcmp(targets.items[index]->name, name) == 0)
            return targets.items[index];
    return NULL;
}

static bool lacks(const Need *need, const Toolchain *toolchain, Diagnostic *diagnostic) {
    if (!need->package)
        return diagnostic_fail(diagnostic, "needs the program %s", need->tool);
    const char *mark = strchr(need->package, '@');
    if (!mark)
        return diagnostic_fail(diagnostic, "needs %s, from the package %s", need->tool, need->package);
    return diagnostic_fail(diagnostic, "needs %s, from the package %.*s%u%s", need->tool, (int)(mark - need->package),
                           need->package, toolchain->llvm_version ? toolchain->llvm_version : LLVM_NEWEST_TESTED,
                           mark + 1);
}

static Recipe *plain_recipe(Arena *arena, const Target *target, const Toolchain *toolchain) {
    Choice choice = choice_from_seed(0);
    return target_build_recipe(arena, target, toolchain, &choice, (RecipeOptions){.plain = true});
}

static bool has_tools(Arena *arena, const Target *target, const Toolchain *toolchain, Diagnostic *diagnostic) {
    for (const Need *need = target->needs; need < target->needs + TARGET_NEEDS && need->tool; need++)
        if (!tool_paths_get(target->tools, need->tool) && !toolchain_find(arena, toolchain, need->tool))
            return lacks(need, toolchain, diagnostic);
    const Recipe *recipe = plain_recipe(arena, target, toolchain);
    if (!recipe && target->build == build_cross_recipe && !program_on_path(arena, "qemu-aarch64"))
        return lacks(&(Need){"an emulator", "qemu-user"}, toolchain, diagnostic);
    if (!recipe)
        return diagnostic_fail(diagnostic, "needs a newer LLVM, or one with more back ends");
    for (uint32_t index = 0; index < recipe->steps.count; index++) {
        const Step *step = &recipe->steps.items[index];
        if (!step_runs_output(step) && !recipe_find_tool(arena, recipe, toolchain, step->words.items[0]))
            return lacks(&(Need){step->words.items[0], NULL}, toolchain, diagnostic);
    }
    return true;
}

bool target_ready(const Target *target, const Toolchain *toolchain, Diagnostic *diagnostic) {
    Arena arena = {0};
    bool ready = language_named(target->language, diagnostic) && has_tools(&arena, target, toolchain, diagnostic);
    arena_free(&arena);
    return ready;
}

/* No phi, so that a compiler with a bug in the simplest of them is still tested, and gets its finding. */
#define TRIVIAL_PROGRAM(status) SPAN("define i32 @main() {\nentry:\n  ret i32 " status "\n}\n")

static bool report_misconfigured(const Recipe *recipe, const char *what, Span log, Diagnostic *diagnostic) {
    Buffer command = {0}, file = {0};
    buffer_printf(&file, "case%s", recipe_extension(recipe));
    script_command(recipe, buffer_string(&file), &command);
    log = span_trim(span_slice(log, 0, log.length < 400 ? log.length : 400));
    diagnostic_fail(diagnostic, "is misconfigured: %s\n  %s%s%.*s", what, buffer_string(&command),
                    log.length ? "\n  " : "", SPAN_ARGS(log));
    buffer_free(&command);
    buffer_free(&file);
    return false;
}

static bool passes_self_test(Arena *arena, const Recipe *recipe, bool check_verdict, Runner *runner,
                             Diagnostic *diagnostic) {
    Outcome outcome = runner_run(runner, recipe, TRIVIAL_PROGRAM("0"), LAUNCH_FRESH);
    if (outcome.verdict != VERDICT_PASSED)
        return report_misconfigured(recipe,
                                    arena_printf(arena, "it fails on a trivial program (%s)", outcome.signature),
                                    outcome.log, diagnostic);
    if (!check_verdict || runner_run(runner, recipe, TRIVIAL_PROGRAM("42"), LAUNCH_FRESH).verdict != VERDICT_PASSED)
        return true;
    return report_misconfigured(recipe, "its run command hides the program's exit status", SPAN(""), diagnostic);
}

bool target_self_test(const Target *target, const Toolchain *toolchain, Runner *runner, Diagnostic *diagnostic) {
    Arena arena = {0};
    const Recipe *recipe = plain_recipe(&arena, target, toolchain);
    bool works =
        recipe ? passes_self_test(&arena, recipe, target->from_user && recipe_needs_answer(recipe), runner, diagnostic)
               : diagnostic_fail(diagnostic, "is not ready");
    arena_free(&arena);
    return works;
}

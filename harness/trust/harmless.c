#include "harness/trust/harmless.h"

#include "core/base/pattern.h"
#include "harness/catalog/emulators.h"
#include "harness/catalog/passes.h"
#include "harness/recipe/pipeline.h"
#include "harness/targets/runtime.h"

#include <ctype.h>

/* Each of these is a list of patterns (core/base/pattern.h), in which a * stands for a plain value. */

#define LLVM_OPTIONS                                                                                                   \
    "-O[0|1|2|3|s|z] -m[triple|arch|cpu|attr]=* -opaque-pointers -verify-[each|machineinstrs|coalescing] "             \
    "-verify-analysis-invalidation -force-attribute=* -hints-allow-reordering=false -global-isel[|-abort=*] "          \
    "-fast-isel[|=0] -regalloc=* -relocation-model=* -expand-div-rem-bits=*"

/* The knobs that the catalog's lists lack: one that is only a companion, and those that earlier releases drew. */
static const char retired_knobs[] =
    "-allow-unroll-and-jam -loop-interchange-threshold -instcombine-[max-num-phis|code-sinking] "
    "-simplifycfg-[merge-cond-stores-aggressively|branch-fold-threshold] -jump-threading-implication-search-threshold "
    "-dfa-early-exit-heuristic -gvn-add-phi-translation -lvi-per-pred-ranges -callsite-splitting-duplication-threshold "
    "-slp-min-tree-size -loop-distribute-non-if-convertible -lsr-drop-solution -loop-flatten-cost-threshold "
    "-licm-force-thread-model-single -ppc-[reduce-cr-logicals|gpr-icmps] "
    "-enable-[phi-of-ops|interleaved-mem-accesses|local-reassign|shrink-wrap]";

static const char c_options[] =
    "-O[0|1|2|3|s|z|g] -g -w -march=* -DSTARTWITH=\"*\" "
    "-f[gimple|PIC|wrapv|trapv|fast-math|rounding-math|profile-arcs] "
    "-f[fp-contract|checking|sanitize|sanitize-coverage|vect-cost-model|ira-region|ira-algorithm]=* -f[|no-]tree-* "
    "-f[unroll|peel|unswitch|split]-loops -f[split-paths|tracer|loop-interchange|loop-unroll-and-jam|web] "
    "-f[predictive-commoning|ipa-pta|ipa-cp-clone|rename-registers|gcse-sm|gcse-las|gcse-after-reload] "
    "-f[live-range-shrinkage|non-call-exceptions|schedule-insns|selective-scheduling|selective-scheduling2] "
    "-f[modulo-sched|sched2-use-superblocks|variable-expansion-in-unroller|prefetch-loop-arrays|compare-debug] "
    "-fharden-[compares|conditional-branches] -fno-[inline|ivopts|dce|if-conversion|if-conversion2|thread-jumps] "
    "-fno-[guess-branch-probability|bit-tests|jump-tables|move-loop-invariants|crash-diagnostics] "
    "-fno-[unroll-loops|vectorize|slp-vectorize]";

static const char mlir_options[] =
    "--mlir-disable-threading --canonicalize[|=region-simplify=*] --[cse|sccp|remove-dead-values|inline|mem2reg] "
    "--[int-range-optimizations|arith-unsigned-when-equivalent|lift-cf-to-scf|control-flow-sink|symbol-dce] "
    "--[loop-invariant-code-motion|convert-scf-to-cf|convert-to-llvm|reconcile-unrealized-casts]";

static const char binaryen_options[] =
    "--enable-* -O[1|2|3|4|s|z] --[ssa|ssa-nomerge|coalesce-locals|simplify-locals|merge-locals|remove-unused-brs] "
    "--[merge-blocks|code-folding|code-pushing|precompute-propagate|rse|licm|optimize-instructions|local-cse|flatten]";

static const char jsc_options[] =
    "--[useConcurrentJIT|useJIT|useOMGJIT|useOMGInlining|useB3TailDup|validateGraphAtEachPhase]=* "
    "--thresholdFor*=0 --[airUseGreedyRegAlloc|airRandomizeRegs|maxB3TailDupBlockSize|wasmOMGOptimizationLevel]=*";

/* The * of a CompileCommand is HotSpot's own, and no pattern can spell it: see is_option_of. */
static const char java_options[] =
    "-X[comp|batch|mx256m] -Xlog:jit+compilation=debug:stdout:none -Drounds=* "
    "-XX:-[UsePerfData|CreateCoredumpOnCrash|DontCompileHugeMethods|TieredCompilation] "
    "-XX:+[UseSerialGC|UnlockDiagnosticVMOptions|IgnoreUnrecognizedVMOptions|AbortVMOnCompilationFailure] "
    "-XX:+[StressGCM|StressLCM|StressIGVN|StressCCP|UseCMoveUnconditionally|OptoScheduling|UseCountedLoopSafepoints] "
    "-XX:-[SplitIfBlocks|UseLoopPredicate|RangeCheckElimination|PartialPeelLoop|LoopUnswitching|UseSuperWord|Inline] "
    "-XX:[TieredStopAtLevel|CompileThresholdScaling|StressSeed|LoopMaxUnroll|LoopUnrollLimit|ConditionalMoveLimit|"
    "MaxInlineSize|UseAVX|PerMethodTrapLimit]=*";

static const char spirv_options[] =
    "--target-env=* --validate-after-all -O[|s] "
    "--[legalize-hlsl|ccp|ssa-rewrite|if-conversion|merge-blocks|simplify-instructions] "
    "--[eliminate-dead-branches|eliminate-dead-code-aggressive|cfg-cleanup|strength-reduction|inline-entry-points-"
    "exhaustive] "
    "--[|local-]redundancy-elimination --loop-[invariant-code-motion|unswitch|peeling|fusion=64|unroll]";

/* Adaptors, and the passes of the default pipelines that pass_table lacks: the reducer may keep any one of them. Left
 * out are those that write a file or start a program, such as dot-cfg, view-cfg and insert-gcov-profiling. */
static const char other_passes[] =
    " module cgscc devirt function loop loop-mssa require invalidate verify default lto thinlto lto-pre-link "
    "thinlto-pre-link debugify alloc-token annotation-remarks annotation2metadata cg-profile coro-annotation-elide "
    "coro-cleanup coro-cond coro-early coro-elide coro-split cross-dso-cfi drop-unnecessary-assumes ee-instrument "
    "elim-avail-extern expand-variadics extra-simple-loop-unswitch-passes extra-vector-passes forceattrs "
    "globalsplit lower-constant-intrinsics lowertypetests memprof-remove-attributes norecurse-lto-inference "
    "openmp-opt openmp-opt-cgscc pgo-icall-prom recompute-globalsaa rel-lookup-table-converter simplify-type-tests "
    "transform-warning wholeprogramdevirt ";

/* A way to run a tool. Each file's name is tied to what it holds, so that no step takes another's output for a script
 * or a linker script, and only the case is ever linked and run. */
typedef struct {
    unsigned roles;
    const char *languages; /* a pattern, as are the next two */
    const char *command;   /* the words other than options and the output */
    const char *output;    /* what follows -o; empty if there is no -o */
    const char *options;   /* a list */
    bool knobs;            /* it also takes the catalog's knobs and pipelines */
} Form;

#define ROLE(name) (1u << STEP_##name)
#define TESTED (ROLE(COMPILE) | ROLE(REREAD) | ROLE(REJECT))
/* Where a user's command puts its output. */
#define USER_OUTPUT "|-|discarded|./case.out"

static const Form forms[] = {
    {TESTED, "llvm", "llvm-as [{}|opt.ll|printed.ll]", "[case.bc|opt.bc|printed.bc|" USER_OUTPUT "]",
     .options = "-opaque-pointers -disable-output"},
    {TESTED, "llvm", "llvm-dis case.bc", "printed.ll", .options = "-opaque-pointers"},
    {ROLE(LINK), "llvm", "llvm-extract --delete --func=main {}", "kernels.bc", .options = "-opaque-pointers"},
    {TESTED, "llvm", "opt [{}|kernels.bc]", "[opt.ll|" USER_OUTPUT "]", LLVM_OPTIONS " -S -disable-output",
     .knobs = true},
    {ROLE(COMPARE), "llvm", "phistress compare {} opt.ll", .output = ""},
    {TESTED, "llvm", "llc [{}|opt.ll|kernels.bc]", "[case.s|" USER_OUTPUT "]", LLVM_OPTIONS " -filetype=*",
     .knobs = true},
    {TESTED | ROLE(LINK), "llvm", "llc -filetype=obj [{}|opt.ll|kernels.bc]", "case.o", LLVM_OPTIONS, .knobs = true},
    {ROLE(SETUP), "llvm", "llc -filetype=obj runtime.ll", "runtime-*.o", .options = LLVM_OPTIONS},
    {ROLE(LINK), "llvm", "ld.lld --threads=1 -e _start case.o runtime-*.o", .output = "case.exe"},
    {ROLE(RUN), "llvm", "qemu- [|-cpu * ]case.exe", .output = ""},
    {ROLE(LINK), "llvm", "wasm-ld --threads=1 --no-entry --export=main -z stack-size=* case.o runtime-wasm32.o",
     .output = "case.wasm"},
    {TESTED, "llvm", "wasm-opt case.wasm", "optimised.wasm", .options = binaryen_options},
    {ROLE(RUN), "llvm", "node --no-liftoff run.cjs [case|optimised].wasm", .output = ""},
    {ROLE(PRINT), "llvm",
     "wasmer run --wasmer-dir . --disable-cache --compiler-threads 1 [case|optimised].wasm --invoke main 0 0",
     .output = "", .options = "--[cranelift|singlepass|enable-verifier]"},
    {ROLE(PRINT), "llvm", "jsc run.js -- [case|optimised].wasm", .output = "", .options = jsc_options},
    {ROLE(PRINT), "llvm", "js102 run.js [case|optimised].wasm", .output = "",
     .options = "--no-[threads|avx] --wasm-compiler=* --disable-wasm-huge-memory "
                "--ion-[gvn|licm|range-analysis|sink|instruction-reordering|regalloc]=*"},
    {ROLE(RUN), "jvm", "java -cp . case", .output = "", .options = java_options},
    {ROLE(SETUP), "spirv", "gcc run-shader.c -lvulkan", .output = "run-shader"},
    {ROLE(LINK), "spirv", "opt -S {}", "structured.ll", .knobs = true},
    {TESTED, "spirv", "llc -filetype=obj structured.ll", "case.spv", .options = "-O[0|1|2|3]"},
    {TESTED, "spirv", "spirv-val --target-env vulkan1.3 case.spv", .output = ""},
    {TESTED, "spirv", "spirv-opt case.spv", "optimised.spv", .options = spirv_options},
    {ROLE(RUN), "spirv", "./run-shader [case|optimised].spv", .output = ""},
    {TESTED, "[c|gimple]", "[gcc|clang] -c {}", "[case.o|" USER_OUTPUT "]", .options = c_options},
    {TESTED, "[c|gimple]", "[gcc|clang] -S {}", "[case.s|" USER_OUTPUT "]", .options = c_options},
    {TESTED, "llvm", "clang -[c|S] {}", "[" USER_OUTPUT "]", .options = c_options},
    {ROLE(LINK), "*", "gcc -no-pie case.o[| -lm]", .output = "[case.exe|./case.out]"},
    {TESTED, "c", "tcc -w {}", .output = "case.exe"},
    {ROLE(RUN), "*", "./case.[exe|out]", .output = ""},
    {TESTED, "mlir", "mlir-opt [{}|opt.mlir]", "[opt.mlir|llvm.mlir|" USER_OUTPUT "]", .options = mlir_options},
    {ROLE(PRINT), "mlir", "mlir-runner -e main --entry-point-result=i32 llvm.mlir", .output = ""},
    {ROLE(SETUP), "go",
     "go list -export -deps -f {{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}} syscall >go-imports",
     .output = ""},
    {TESTED, "go", "go tool compile -p main -importcfg go-imports {}", "case.o", .options = "-d=ssa/check/on -N -l"},
    {ROLE(LINK), "go", "go tool link -importcfg go-imports -s -w case.o", .output = "case.exe"},
};

/* A plain value can name no file outside the scratch directory. */
static bool is_plain(char byte) { return isalnum((uint8_t)byte) || (byte && strchr("_+,.=-", byte)); }

/* Whether `text` is what `pattern` and then `after` stand for. It recurses only as deep as the pattern is long. */
static bool matches(Span pattern, Span after, Span text) {
    while (pattern.length && text.length && pattern.data[0] == text.data[0] && !strchr("[*", text.data[0])) {
        pattern = span_slice(pattern, 1, pattern.length);
        text = span_slice(text, 1, text.length);
    }
    if (!pattern.length)
        return after.length ? matches(after, SPAN(""), text) : !text.length;
    Span rest = span_slice(pattern, 1, pattern.length);
    for (size_t taken = 1; pattern.data[0] == '*' && taken <= text.length && is_plain(text.data[taken - 1]); taken++)
        if (matches(rest, after, span_slice(text, taken, text.length)))
            return true;
    if (pattern.data[0] != '[')
        return false;
    Span inside = span_before(rest, "]"), beyond = span_slice(rest, inside.length + 1, rest.length);
    for (Span alternative; pattern_next(&inside, '|', &alternative);)
        if (matches(alternative, beyond, text))
            return true;
    return false;
}

static bool fits(const char *pattern, Span text) { return matches(span_of(pattern), SPAN(""), text); }

static bool is_in_list(const char *list, Span word) {
    for (Span rest = span_or_empty(list), item; pattern_next(&rest, ' ', &item);)
        if (item.length && matches(item, SPAN(""), word))
            return true;
    return false;
}

/* With any plain value, since the values that are drawn change between releases. */
static bool is_knob_in(const char *list, Span word) {
    for (Span rest = span_or_empty(list), item; pattern_next(&rest, ' ', &item);)
        if (span_starts_with(item, "-") && (matches(span_before(item, "="), SPAN(""), span_before(word, "="))))
            return fits("*", word);
    return false;
}

static bool is_knob(Span word) {
    bool found = is_knob_in(pipeline_knobs, word) || is_knob_in(code_generator_knobs, word) ||
                 is_knob_in(code_generator_modes, word) || is_knob_in(retired_knobs, word);
    for (size_t index = 0; index < pass_count && !found; index++)
        found = is_knob_in(pass_table[index].knobs, word);
    for (size_t index = 0; index < back_end_count && !found; index++)
        found = is_knob_in(back_end_table[index].knobs, word) || is_knob_in(back_end_table[index].modes, word);
    return found;
}

/* Moves the next pass of a pipeline, with its parameters, from `rest` into `pass`. */
static bool next_pass(const char **rest, Span *pass) {
    *rest += strspn(*rest, ",()");
    *pass = (Span){*rest, strcspn(*rest, ",()")};
    *rest += pass->length;
    return pass->length;
}

static bool pass_is_harmless(Span pass) {
    for (size_t at = 0; at < pass.length; at++)
        if (!is_plain(pass.data[at]) && !strchr("<;>", pass.data[at]))
            return false;
    Span name = span_before(pass, "<");
    return pass_find_by_name(name) || span_is_listed(name, other_passes);
}

/* With the same parameters, or with none. */
static bool names_pass(const char *pipeline, Span pass) {
    for (Span each; pipeline && next_pass(&pipeline, &each);)
        if (span_equal(each, pass) || span_equal(span_before(each, "<"), pass))
            return true;
    return false;
}

bool pipeline_is_part_of(const char *word, const char *whole) {
    const char *rest = word_pipeline(word);
    for (Span pass; rest && next_pass(&rest, &pass);)
        if (!names_pass(word_pipeline(whole), pass))
            return false;
    return rest && word_pipeline(whole);
}

bool pipeline_is_harmless(const char *word) {
    const char *rest = word_pipeline(word);
    for (Span pass; rest && next_pass(&rest, &pass);)
        if (!pass_is_harmless(pass))
            return false;
    return rest;
}

static bool is_option_of(const Form *form, const char *word) {
    if (form->options == java_options &&
        span_is_listed(span_of(word), " -XX:CompileCommand=compileonly,case::* -XX:CompileCommand=exclude,case::* "))
        return true;
    if (!form->knobs)
        return is_in_list(form->options, span_of(word));
    Span option = span_of(word + span_starts_with(span_of(word), "--"));
    return is_in_list(form->options, option) || pipeline_is_harmless(word) || is_knob(option);
}

/* As the forms spell it. Many programs that start with "qemu-" are no emulators. */
static const char *program_of(const Step *step) {
    const char *word = step->words.items[0];
    if (step_runs_output(step))
        return word;
    bool known = step_tool(step)->job != TOOL_EMULATOR;
    for (size_t index = 0; index < emulator_count; index++)
        known |= strcmp(word, emulator_table[index].program) == 0;
    return known ? step_tool(step)->name : "";
}

static bool has_form(const Step *step, const Form *form) {
    Buffer command = {0};
    const char *output = NULL;
    bool firm = true; /* no word but an option may be left out */
    buffer_puts(&command, program_of(step));
    for (uint32_t index = 1; index < step->words.count; index++) {
        const char *word = step->words.items[index];
        bool is_output = !output && strcmp(step->words.items[index - 1], "-o") == 0;
        if (!is_output && is_option_of(form, word))
            continue;
        firm &= *word && !step_word_is_optional(step, word);
        if (is_output)
            output = word;
        else if (output || strcmp(word, "-o") != 0)
            buffer_printf(&command, " %s", word);
    }
    bool fitting = firm && fits(form->command, buffer_span(&command)) && fits(form->output, span_or_empty(output));
    buffer_free(&command);
    return fitting;
}

static bool step_is_harmless(const Step *step, const char *language) {
    for (const Form *form = forms; form < forms + COUNT_OF(forms); form++)
        if (form->roles & 1u << step->role && fits(form->languages, span_of(language)) && has_form(step, form))
            return true;
    return false;
}

bool steps_are_harmless(const Recipe *recipe) {
    for (const Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++) {
        /* Any tool may write this file, so it is run only straight after the linker has. */
        bool linked = step > recipe->steps.items && step[-1].role == STEP_LINK && step_has_word(step - 1, "./case.out");
        if (!step_is_harmless(step, recipe->language) || (strcmp(step->words.items[0], "./case.out") == 0 && !linked))
            return false;
    }
    return true;
}

static bool is_runtime(const char *text) {
    Arena arena = {0};
    bool found = false;
    for (size_t index = 0; index <= emulator_count && !found; index++, arena_reset(&arena)) {
        const char *start = index < emulator_count ? emulator_table[index].start : NULL;
        for (int arithmetic = RUNTIME_NO_ARITHMETIC; arithmetic <= RUNTIME_128_BITS; arithmetic++)
            found |= strcmp(text, runtime_text(&arena, start, (RuntimeArithmetic)arithmetic)) == 0;
    }
    arena_free(&arena);
    return found;
}

bool support_file_is_ours(const SupportFile *file) {
    static const SupportFile fixed[] = {
        {"run.cjs", runtime_wasm_script}, {"run.js", runtime_wasm_shell_script}, {"run-shader.c", runtime_shader_host}};
    for (size_t index = 0; index < COUNT_OF(fixed); index++)
        if (strcmp(file->name, fixed[index].name) == 0)
            return strcmp(file->text, fixed[index].text) == 0;
    return strcmp(file->name, "runtime.ll") == 0 && is_runtime(file->text);
}

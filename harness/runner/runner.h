/* Runs recipes and judges what happens. Each worker, thread or process, has a runner of its own.
 *
 * Every child runs in the runner's scratch directory under its limits, with default signal handling, and out of reach
 * of the terminal's Ctrl-C. Neither a child, nor its descendants, nor the directory outlives the process that opened
 * the runner, however that ends. */
#pragma once

#include "harness/oracle/outcome.h"
#include "harness/process/process.h"
#include "harness/recipe/recipe.h"

typedef struct Runner Runner;

typedef struct {
    Limits limits;                     /* of each step; a field that is 0 takes its default */
    const volatile sig_atomic_t *stop; /* once it is not 0, runs end at once as VERDICT_INTERRUPTED; may be NULL */
    CoverageMap *coverage;             /* for LAUNCH_GUIDED; may be NULL */
} RunnerOptions;

/* The toolchain must outlive the runner. Open it before the process grows large: it forks. */
Runner *runner_open(const Toolchain *toolchain, RunnerOptions options, Diagnostic *diagnostic);
const Toolchain *runner_toolchain(const Runner *runner);
void runner_close(Runner *runner);

/* The limits in force, which the caller may change between runs. */
Limits *runner_limits(Runner *runner);

/* `ir` is always LLVM assembly; it is translated if the recipe reads another language. If the recipe needs an answer,
 * the caller vouches that our interpreter runs `ir` to status 0. A stored recipe that harness/trust/trust.h refuses
 * gives VERDICT_CANNOT_RUN, with the reason as its log. A case outside the recipe's subset is VERDICT_UNSUPPORTED. */
Outcome runner_run(Runner *runner, const Recipe *recipe, Span ir, Launch launch);

/* The same for a file that is in the recipe's language already. */
Outcome runner_run_translated(Runner *runner, const Recipe *recipe, Span text, Launch launch);

/* Runs words[0], a path, once the scratch directory holds `text` under each of `names` and nothing else. The outcome is
 * not judged: it has only the process, its time and its log. */
Outcome runner_run_program(Runner *runner, Strings words, Strings names, Span text, Limits limits);

const char *runner_directory(const Runner *runner);

/* Reads a file that the last run made. */
bool runner_read_file(Runner *runner, Arena *arena, const char *name, Span *text);

#define VERIFIED_FILE "verified.bc"

/* What llvm-as makes of the text, under the default limits: VERDICT_PASSED, and that file, if it is valid. */
Verdict runner_verify(Runner *runner, Span ir, Launch launch);

/* Gives a provisional outcome of this recipe and case its final signature, which for a wrong result takes a bisection
 * of a dozen runs or more. The verdict changes if the compiler turns out not to be at fault. Does nothing to an
 * outcome that is not provisional. */
void runner_blame(Runner *runner, const Recipe *recipe, Span ir, Launch launch, Outcome *outcome);

/* A fresh run, then blame. */
Outcome runner_confirm(Runner *runner, const Recipe *recipe, Span ir);

/* The name and version of the tool of one step: "LLVM 22.1.0", "gcc (Debian 12.2.0-14) 12.2.0". */
const char *runner_compiler_version(Arena *arena, Runner *runner, const Recipe *recipe, uint32_t step);

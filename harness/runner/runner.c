#include "harness/runner/state.h"

#include "core/base/file.h"
#include "core/base/hash.h"
#include "harness/backtrace/backtrace.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/trust/trust.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SHOWN_LOG_SIZE = 64 << 10, SETUP_CPU_SECONDS = 300, PROGRAM_TIME_DIVISOR = 4 };

Runner *runner_open(const Toolchain *toolchain, RunnerOptions options, Diagnostic *diagnostic) {
    Monitor *monitor = monitor_open(options.stop, options.coverage, diagnostic);
    if (!monitor)
        return NULL;
    Runner *runner = memory_resize(NULL, sizeof *runner);
    *runner = (Runner){.toolchain = toolchain, .limits = limits_complete(options.limits), .monitor = monitor};
    return runner;
}

void runner_close(Runner *runner) {
    if (!runner)
        return;
    monitor_close(runner->monitor);
    arena_free(&runner->arena);
    arena_free(&runner->scratch);
    buffer_free(&runner->text);
    buffer_free(&runner->log);
    buffer_free(&runner->shown_log);
    free(runner);
}

const Toolchain *runner_toolchain(const Runner *runner) { return runner->toolchain; }

Limits *runner_limits(Runner *runner) { return &runner->limits; }

const char *runner_directory(const Runner *runner) { return monitor_directory(runner->monitor); }

static const char *path_of(Runner *runner, const char *name) {
    return arena_printf(&runner->scratch, "%s/%s", monitor_directory(runner->monitor), name);
}

bool runner_read_file(Runner *runner, Arena *arena, const char *name, Span *text) {
    return file_read_into(arena, path_of(runner, name), FILE_SIZE_LIMIT, text, &(Diagnostic){0});
}

/* Nobody else reads the directory, so the rename of file_write would be wasted. */
static bool put_file(Runner *runner, const char *name, Span bytes) {
    int descriptor = open(path_of(runner, name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool written = descriptor >= 0 && file_write_all(descriptor, bytes);
    return descriptor >= 0 && close(descriptor) == 0 && written;
}

/* No step may see an earlier run's output, and stray files must not pile up: not even hidden ones, like mlir-runner's.
 */
static void clear_directory(Runner *runner) {
    DIR *directory = opendir(monitor_directory(runner->monitor));
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        Span name = span_of(entry->d_name);
        bool stays = !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, "..") || map_get(&runner->kept, name);
        if (!stays && unlinkat(dirfd(directory), entry->d_name, 0) != 0)
            file_remove_tree(path_of(runner, entry->d_name));
    }
    if (directory)
        closedir(directory);
}

static bool put_inputs(Runner *runner, const Recipe *recipe, const char *file, Span text) {
    clear_directory(runner);
    for (uint32_t index = 0; index < recipe->files.count; index++)
        if (!put_file(runner, recipe->files.items[index].name, span_of(recipe->files.items[index].text)))
            return false;
    return put_file(runner, file, text);
}

Span runner_show_log(Runner *runner, Span log) {
    Buffer *shown = &runner->shown_log;
    shown->length = 0;
    if (log.length > SHOWN_LOG_SIZE) {
        buffer_append(shown, span_slice(log, 0, SHOWN_LOG_SIZE / 2));
        buffer_puts(shown, "\n[...]\n");
        log = span_slice(log, log.length - SHOWN_LOG_SIZE / 2, log.length);
    }
    buffer_append(shown, log);
    return buffer_span(shown);
}

/* A case runs in milliseconds, so one that runs on is given up sooner than a compiler. */
static Limits limits_for(const Runner *runner, const Step *step) {
    Limits limits = limits_complete(runner->limits);
    if (step->role == STEP_SETUP)
        return (Limits){.cpu_seconds = SETUP_CPU_SECONDS};
    bool only_runs = step->role == STEP_RUN && step_only_runs_case(step);
    if (only_runs && limits.cpu_seconds > PROGRAM_TIME_DIVISOR)
        limits.cpu_seconds /= PROGRAM_TIME_DIVISOR;
    return limits;
}

static uint64_t setup_key(const Recipe *recipe, Strings words) {
    uint64_t key = 1;
    for (uint32_t index = 0; index < words.count; index++)
        key = hash_pair(key, hash_bytes(span_of(words.items[index])));
    for (uint32_t index = 0; index < recipe->files.count; index++)
        key = hash_pair(key, hash_bytes(span_of(recipe->files.items[index].text)));
    return key;
}

/* Where the key of what made a set-up step's output is kept; it holds 0 until there is one. */
static uint64_t *setup_record(Runner *runner, const Step *step) {
    Span output = span_of(step_redirection(step) ? step_redirection(step) : VECTOR_LAST(step->words));
    if (!map_get(&runner->kept, output))
        *map_slot(&runner->arena, &runner->kept, arena_copy(&runner->arena, output)) =
            ARENA_NEW(&runner->arena, uint64_t);
    return map_get(&runner->kept, output);
}

static ProcessResult run_setup(Runner *runner, const Recipe *recipe, const Step *step, Strings words) {
    uint64_t key = setup_key(recipe, words), *record = setup_record(runner, step);
    if (*record == key)
        return (ProcessResult){0};
    ProcessResult result = monitor_run(runner->monitor, words, limits_for(runner, step), LAUNCH_FRESH, &runner->log);
    if (step_redirection(step) && !put_file(runner, step_redirection(step), buffer_span(&runner->log)))
        result = (ProcessResult){.end = PROCESS_NOT_STARTED, .code = errno};
    *record = result.end == PROCESS_EXITED && result.code == 0 ? key : 0;
    return result;
}

/* A step that executes the case is confined, whatever its role. An emulator of a whole machine needs a host's rights.
 */
static Launch launch_for(const Step *step, Launch wanted) {
    const Tool *tool = step_tool(step);
    bool emulates = tool->job == TOOL_EMULATOR && !strstr(file_base_name(step->words.items[0]), "-system-");
    if ((step_runs_output(step) && tool->job != TOOL_ENGINE) || emulates ||
        span_is_listed(span_of(tool->name), " lli mlir-runner "))
        return LAUNCH_PROGRAM;
    if (step->role == STEP_RUN || step->role == STEP_PRINT)
        return LAUNCH_HOST;
    if (wanted == LAUNCH_THOROUGH)
        wanted = LAUNCH_SERVED;
    if (wanted == LAUNCH_TRACED && tool->job != TOOL_OPTIMISER)
        wanted = LAUNCH_GUIDED;
    return tool->served ? wanted : LAUNCH_FRESH;
}

static ProcessResult run_step(Runner *runner, const Recipe *recipe, const Step *step, const char *file, Launch launch) {
    Strings words = step_words(&runner->scratch, step, file);
    runner->log.length = 0;
    if (!step_runs_output(step))
        words.items[0] = recipe_find_tool(&runner->scratch, recipe, runner->toolchain, words.items[0]);
    if (!words.items[0])
        return (ProcessResult){.end = PROCESS_NOT_STARTED, .code = ENOENT};
    if (step->role == STEP_SETUP)
        return run_setup(runner, recipe, step, words);
    return monitor_run(runner->monitor, words, limits_for(runner, step), launch_for(step, launch), &runner->log);
}

/* Takes the record of a crash. A wrapper that fails because its compiler died may exit with any status. */
static ProcessResult with_crash_record(Runner *runner, ProcessResult result) {
    int signal = 0;
    bool failed = result.end != PROCESS_EXITED || result.code != 0;
    runner->backtrace =
        failed ? backtrace_take(&runner->scratch, monitor_directory(runner->monitor), &signal) : SPAN("");
    if (signal && result.end == PROCESS_EXITED) {
        result.end = PROCESS_SIGNALLED;
        result.code = signal;
    }
    return result;
}

static Outcome run_steps(Runner *runner, const Recipe *recipe, Span text, Launch launch) {
    arena_reset(&runner->scratch);
    runner->backtrace = SPAN("");
    runner->wrong = NULL;
    Outcome outcome = {0};
    const char *file = arena_printf(&runner->scratch, "case%s", recipe_extension(recipe));
    if (!put_inputs(runner, recipe, file, text))
        outcome_dismiss(&outcome, VERDICT_CANNOT_RUN, "the scratch directory", span_of(strerror(errno)));
    for (uint32_t index = 0; index < recipe->steps.count && outcome.verdict == VERDICT_PASSED; index++) {
        const Step *step = &recipe->steps.items[index];
        outcome.step = index;
        if (step->role == STEP_COMPARE) {
            runner_run_comparison(runner, recipe, step, text, launch, &outcome);
            continue;
        }
        ProcessResult result = outcome.process =
            with_crash_record(runner, run_step(runner, recipe, step, file, launch));
        oracle_judge(&(Evidence){recipe, step, result, buffer_span(&runner->log), .backtrace = runner->backtrace},
                     &outcome);
        outcome.cpu_seconds += result.cpu_seconds;
        outcome.new_blocks += (uint32_t)result.new_blocks;
        outcome.pass_blocks += result.gains.blocks;
        if (result.peak_memory > outcome.peak_memory)
            outcome.peak_memory = result.peak_memory;
    }
    outcome.log = runner_show_log(runner, buffer_span(&runner->log));
    return outcome;
}

static Outcome refuse(Runner *runner, const Diagnostic *reason) {
    Outcome outcome = {.log = runner_show_log(runner, span_of(reason->message))};
    outcome_dismiss(&outcome, VERDICT_CANNOT_RUN, "a stored recipe", SPAN("it needs approval"));
    return outcome;
}

Outcome runner_run_translated(Runner *runner, const Recipe *recipe, Span text, Launch launch) {
    Diagnostic reason;
    return trust_run(runner->toolchain, recipe, text, true, &reason) ? run_steps(runner, recipe, text, launch)
                                                                     : refuse(runner, &reason);
}

Outcome runner_run(Runner *runner, const Recipe *recipe, Span ir, Launch launch) {
    Diagnostic diagnostic;
    if (!trust_run(runner->toolchain, recipe, ir, false, &diagnostic))
        return refuse(runner, &diagnostic);
    bool is_admitted = subset_admits_text(&recipe->subset, ir, &diagnostic);
    if (is_admitted && language_is_llvm(recipe->language))
        return run_steps(runner, recipe, ir, launch);
    runner->text.length = 0;
    if (is_admitted && recipe_translate(recipe, ir, &runner->text, &diagnostic))
        return run_steps(runner, recipe, buffer_span(&runner->text), launch);
    Outcome outcome = {.log = runner_show_log(runner, span_of(diagnostic.message))};
    outcome_dismiss(&outcome, VERDICT_UNSUPPORTED, recipe->language, span_of(diagnostic.message));
    return outcome;
}

Outcome runner_run_program(Runner *runner, Strings words, Strings names, Span text, Limits limits) {
    arena_reset(&runner->scratch);
    runner->log.length = 0;
    clear_directory(runner);
    bool is_ready = true;
    for (uint32_t index = 0; index < names.count && is_ready; index++)
        is_ready = put_file(runner, names.items[index], text);
    ProcessResult result = is_ready ? monitor_run(runner->monitor, words, limits, LAUNCH_FRESH, &runner->log)
                                    : (ProcessResult){.end = PROCESS_NOT_STARTED, .code = errno};
    backtrace_take(&runner->scratch, runner_directory(runner), &(int){0});
    return (Outcome){.process = result,
                     .cpu_seconds = result.cpu_seconds,
                     .log = runner_show_log(runner, buffer_span(&runner->log))};
}

Verdict runner_verify(Runner *runner, Span ir, Launch launch) {
    const char *words[] = {"llvm-as", "{}", "-o", VERIFIED_FILE, OPAQUE_POINTERS_OPTION};
    bool needs_option = runner->toolchain->llvm_version == LLVM_LAST_WITH_TYPED_POINTERS;
    Step step = {STEP_COMPILE, .words = {.items = words, .count = COUNT_OF(words) - !needs_option}};
    Recipe recipe = {.target = "parser", .language = "llvm", .steps = {.items = &step, .count = 1}};
    Limits before = runner->limits;
    runner->limits = limits_complete((Limits){0});
    Verdict verdict = runner_run(runner, &recipe, ir, launch).verdict;
    runner->limits = before;
    return verdict;
}

/* The line that holds a version, which LLVM's tools print second or later. */
static Span version_line(Span text) {
    for (Span line; span_next_field(&text, '\n', &line);)
        for (size_t at = 1; at + 1 < line.length; at++)
            if (strchr("0123456789", line.data[at]) && (line.data[at + 1] == '.' || span_find(line, "version")))
                return span_trim(line);
    return SPAN("");
}

const char *runner_compiler_version(Arena *arena, Runner *runner, const Recipe *recipe, uint32_t step) {
    step = step < recipe->steps.count ? step : 0;
    while (step && recipe->steps.items[step].role > STEP_REJECT)
        step--;
    const Step *compiler = &recipe->steps.items[step];
    const char *name = compiler->words.items[0];
    const char *option = step_tool(compiler)->version_option;
    const char *words[] = {recipe_find_tool(arena, recipe, runner->toolchain, name), option ? option : "--version"};
    Buffer output = {0};
    ProcessResult result = {.end = PROCESS_NOT_STARTED};
    if (words[0] && !step_tool(compiler)->lacks_version && trust_recipe(runner->toolchain, recipe, &(Diagnostic){0}))
        result = monitor_run(runner->monitor, (Strings){words, 2, 2}, (Limits){.cpu_seconds = 1, .output = 1 << 20},
                             LAUNCH_FRESH, &output);
    Span line = result.end == PROCESS_EXITED && result.code == 0 ? version_line(buffer_span(&output)) : SPAN("");
    Span release = log_after(line, "LLVM version ");
    const char *version = release.length ? arena_printf(arena, "LLVM %.*s", SPAN_ARGS(release))
                                         : arena_string(arena, line.length ? line : span_of(file_base_name(name)));
    buffer_free(&output);
    return version;
}

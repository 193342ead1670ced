/* libFuzzer's entry points for the harnesses around LLVM. Settings come from the environment, which the processes of
 * -fork, -jobs and -merge inherit, and which leaves the command line to libFuzzer. */
#include "core/base/file.h"
#include "harness/coverage/layout.h"
#include "harness/libfuzzer/feedback.h"
#include "harness/libfuzzer/guard.h"
#include "harness/libfuzzer/mutator.h"
#include "harness/process/resources.h"

#include <inttypes.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const verdicts[INPUT_END_COUNT] = {"valid",       "parse error", "verifier error",
                                                      "fatal error", "crash",       "overtime"};

static struct {
    bool started;
    bool replaying; /* the arguments are files, which libFuzzer only runs */
    bool merging;
    GuardOptions guard;
    FuzzerStatus *status, own_status;
} driver;

_Noreturn void harness_refuse(const char *subject, const char *reason) {
    fprintf(stderr, "phistress: %s: %s\n", subject, reason);
    exit(2);
}

const char *harness_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The last one counts, as it does for libFuzzer. */
static const char *flag_value(int count, char **words, const char *flag, const char *fallback) {
    for (int i = count - 1; i > 0; i--)
        if (span_starts_with(span_of(words[i]), flag))
            return words[i] + strlen(flag);
    return fallback;
}

static void read_arguments(int count, char **words) {
    if (flag_value(count, words, "--llvm-version", NULL)) {
        puts(LLVM_VERSION_STRING);
        exit(0);
    }
    bool has_directory = false;
    for (int i = 1; i < count; i++) {
        driver.replaying |= words[i][0] != '-';
        has_directory |= words[i][0] != '-' && file_is_directory(words[i]);
    }
    driver.replaying &= !has_directory;
    driver.merging = flag_value(count, words, "-merge_inner=", NULL);
    driver.guard.quiet = !driver.replaying;
    driver.guard.artifact_prefix = flag_value(count, words, "-artifact_prefix=", "./");
    driver.guard.artifact_path = flag_value(count, words, "-exact_artifact_path=", NULL);
    driver.guard.error_status = (int)strtol(flag_value(count, words, "-error_exitcode=", "77"), NULL, 10);
}

static FuzzerStatus *open_status(const char *path) {
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    /* Allocated now, since a full disk would otherwise show as a bus error in the middle of some input. */
    int error = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, sizeof(FuzzerStatus));
    FuzzerStatus *status = error ? NULL : coverage_view(descriptor, 0, sizeof *status);
    if (!status)
        harness_refuse(path, strerror(error ? error : errno));
    close(descriptor);
    return status;
}

static void pass_options_to_llvm(const char *options) {
    static Arena arena;
    Strings words = {0};
    VECTOR_PUSH(&arena, words, "PHISTRESS_LLVM_OPTIONS");
    for (Span rest = span_of(options), word; span_next_field(&rest, ' ', &word);)
        if (word.length)
            VECTOR_PUSH(&arena, words, arena_string(&arena, word));
    LLVMParseCommandLineOptions((int)words.count, words.items, "");
}

/* Leaving LLVM at a fatal error leaks by design, and LLVM fills caches that it never frees. libFuzzer would run each
 * such input again, and then report it. The flag goes first, so that the user's own still counts. */
static void ignore_leaks(int *count, char ***words) {
    static char flag[] = "-detect_leaks=0";
    char **longer = memory_resize(NULL, ((size_t)*count + 2) * sizeof *longer);
    longer[0] = (*words)[0];
    longer[1] = flag;
    memcpy(longer + 2, *words + 1, (size_t)*count * sizeof *longer);
    *words = longer;
    ++*count;
}

/* The same for the check at exit. ASAN_OPTIONS overrides it. */
const char *__asan_default_options(void); // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
const char *__asan_default_options(void) { return "detect_leaks=0"; } // NOLINT

static void bound_memory(const char *text) {
    uint64_t megabytes;
    if (!span_to_number(span_of(text), &megabytes) || megabytes > UINT32_MAX)
        harness_refuse("PHISTRESS_MEMORY", "it must be a number of megabytes");
    process_bound_growth(megabytes << 20);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    Diagnostic diagnostic;
    read_arguments(*count, *words);
    ignore_leaks(count, words);
    if (!feedback_prepare(harness_variable("PHISTRESS_COVERAGE")))
        harness_refuse("PHISTRESS_COVERAGE", "it must be breakpoints, structure or none");
    if (!mutator_start(harness_variable("PHISTRESS_MUTATOR")))
        harness_refuse("PHISTRESS_MUTATOR", "it must be phistress or libfuzzer");
    driver.guard.crashes = driver.replaying ? NULL : harness_variable("PHISTRESS_CRASHES");
    if (driver.guard.crashes && !file_make_directories(driver.guard.crashes, &diagnostic))
        harness_refuse("PHISTRESS_CRASHES", diagnostic.message);
    driver.status =
        harness_variable("PHISTRESS_STATUS") ? open_status(harness_variable("PHISTRESS_STATUS")) : &driver.own_status;
    if (harness_variable("PHISTRESS_BLOCKS") && !feedback_list_blocks(harness_variable("PHISTRESS_BLOCKS")))
        harness_refuse(harness_variable("PHISTRESS_BLOCKS"), strerror(errno));
    if (harness_variable("PHISTRESS_MEMORY"))
        bound_memory(harness_variable("PHISTRESS_MEMORY"));
    if (harness.start)
        harness.start();
    if (harness_variable("PHISTRESS_LLVM_OPTIONS"))
        pass_options_to_llvm(harness_variable("PHISTRESS_LLVM_OPTIONS"));
    return 0;
}

static void print_summary(void) {
    const FuzzerStatus *status = driver.status;
    fprintf(stderr, "phistress: %" PRIu64 " blocks from %" PRIu64 " inputs", status->blocks, status->runs);
    for (int end = 0; end < INPUT_END_COUNT; end++)
        fprintf(stderr, "%s %s %" PRIu64, end ? "," : ":", verdicts[end], status->ends[end]);
    fputc('\n', stderr);
}

/* A replay has no breakpoints, so it confirms a crash on the untouched library and suits a debugger. */
static void start(void) {
    driver.started = true;
    guard_start(driver.guard);
    if (driver.replaying)
        return;
    feedback_start();
    atexit(print_summary);
}

static void examine(InputRun *input_run) {
    input_run->contexts[0] = llvm_new_context();
    input_run->end = llvm_parse(input_run->contexts[0], input_run->text, &input_run->module, &input_run->message);
    if (driver.replaying && input_run->message)
        fputs(input_run->message, stderr);
    feedback_observe(input_run);
    if (harness.examine)
        harness.examine(input_run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!driver.started)
        start();
    InputRun input_run = {.text = {size ? (const char *)data : "", size}};
    guard_run(&input_run, examine);
    /* Mutants of an input that LLVM gives up on mostly end the same way, and each leaks a little. */
    feedback_finish(input_run.end < INPUT_FATAL_ERROR || (input_run.end == INPUT_FATAL_ERROR && driver.merging));
    driver.status->runs++;
    driver.status->ends[input_run.end]++;
    driver.status->blocks = feedback_block_count();
    if (driver.replaying) {
        printf("verdict: %s\n", verdicts[input_run.end]);
        fflush(stdout);
    }
    return 0;
}

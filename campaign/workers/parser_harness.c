#include "campaign/workers/parser_harness.h"
#include "campaign/cases/pool.h"
#include "campaign/cases/seeds.h"
#include "campaign/schedule/scheduler.h"
#include "campaign/triage/dismiss.h"
#include "campaign/triage/triage.h"
#include "campaign/workers/budget.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/resource.h"
#include "harness/libfuzzer/status.h"
#include "harness/process/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHORTEST_LIMIT = 8 << 10, /* libFuzzer's -max_len, unless a seed is longer */
    /* Each start replays these, so their numbers are bounded. */
    MOST_USER_SEEDS = 1000,
    MOST_KEPT_INPUTS = 8000,
    POLL_MICROSECONDS = 50000,
};

/* In processor time: how long one input may take, and how long a process lives, since LLVM leaks on bad input. */
static const double stall_seconds = 5, lifetime_seconds = 600;

/* A process that uses less than this share of its turn is asleep, however busy the machine. */
static const double least_busy_share = 0.01;

struct ParserHarness {
    Arena arena;           /* lasts as long as the worker */
    const char *directory; /* the worker's own, with the seeds, the status and the log */
    const char *inputs;    /* shared with the other workers' processes, which thus learn from each other */
    const char *crashes;
    pid_t pid; /* 0 while none runs */
    clockid_t clock;
    Map collected; /* the paths of inputs and crashes already dealt with */
    size_t longest_seed;
    FuzzerStatus counted;
    double counted_seconds;
    double stalled_seconds; /* spent on the current input, running or asleep */
};

bool parser_harness_usable(const Toolchain *toolchain, Monitor *monitor, Diagnostic *diagnostic) {
    Arena arena = {0};
    Buffer printed = {0};
    const char *words[] = {resource_find(&arena, HARNESS_QUEUE), "--llvm-version"};
    bool usable = words[0] || diagnostic_fail(diagnostic, "it was not built");
    if (usable && tool_paths_get(toolchain->overrides, "llvm-as"))
        usable = diagnostic_fail(diagnostic, "--tool names another llvm-as");
    if (usable) {
        monitor_run(monitor, (Strings){words, 2, 2}, limits_complete((Limits){0}), LAUNCH_FRESH, &printed);
        usable = span_find(buffer_span(&printed), toolchain->llvm_release) ||
                 diagnostic_fail(diagnostic, "it was built for another LLVM than %s", toolchain->llvm_release);
    }
    buffer_free(&printed);
    arena_free(&arena);
    return usable;
}

static bool add_seed(Worker *worker, const char *name, Span text, Diagnostic *diagnostic) {
    ParserHarness *harness = worker->harness;
    if (text.length == 0 || text.length > POOL_LARGEST_INPUT)
        return true;
    if (text.length > harness->longest_seed)
        harness->longest_seed = text.length;
    return file_write(arena_printf(&worker->arena, "%s/seeds/%s", harness->directory, name), text, diagnostic);
}

/* Of very many seeds, each process gets a different sample. */
static bool lay_out_seeds(Worker *worker, Diagnostic *diagnostic) {
    const Campaign *campaign = worker->campaign;
    bool written = true;
    for (uint32_t i = 0; written && i < campaign->seeds.count && !worker_must_stop(worker); i++) {
        if (i >= campaign->user_seed_count ||
            choice_below(&worker->choice, campaign->user_seed_count) < MOST_USER_SEEDS)
            written = add_seed(worker, arena_printf(&worker->arena, "%u", i), seed_text(worker, i), diagnostic);
        arena_reset(&worker->arena);
    }
    for (uint32_t i = 0, linked = 0; i < worker->shared->input_count && linked < MOST_KEPT_INPUTS; i++) {
        PoolInput input = worker->shared->inputs[i];
        if (!input.for_harness || !input.from_earlier_run)
            continue;
        const char *link = arena_printf(&worker->arena, "%s/seeds/%016" PRIx64, worker->harness->directory, input.hash);
        linked += symlink(pool_path(&worker->arena, campaign, &input), link) == 0;
    }
    return written;
}

static Strings command_of(Worker *worker) {
    static const char *const fixed[] = {
        "-verbosity=0",
        "-timeout=0", /* these two are in wall time, which runs on while the process is stopped */
        "-report_slow_units=1000000000",
    };
    ParserHarness *harness = worker->harness;
    Arena *arena = &worker->arena;
    const char *dictionary = resource_find(arena, "llvm.dict");
    size_t length = harness->longest_seed + harness->longest_seed / 4;
    Strings words = {0};
    VECTOR_PUSH(arena, words, resource_find(arena, HARNESS_QUEUE));
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        VECTOR_PUSH(arena, words, fixed[i]);
    if (dictionary)
        VECTOR_PUSH(arena, words, arena_printf(arena, "-dict=%s", dictionary));
    VECTOR_PUSH(arena, words, arena_printf(arena, "-seed=%" PRIu64, worker_draw_seed(worker) % INT32_MAX + 1));
    VECTOR_PUSH(arena, words, arena_printf(arena, "-max_len=%zu", length > SHORTEST_LIMIT ? length : SHORTEST_LIMIT));
    VECTOR_PUSH(arena, words,
                arena_printf(arena, "-rss_limit_mb=%" PRIu64, limits_complete(worker->options->limits).memory >> 20));
    VECTOR_PUSH(arena, words, arena_printf(arena, "-artifact_prefix=%s/", harness->crashes));
    VECTOR_PUSH(arena, words, harness->inputs);
    VECTOR_PUSH(arena, words, "seeds");
    VECTOR_PUSH(arena, words, NULL);
    return words;
}

/* The harness sets its own ceiling in place of the worker's, since a build with a sanitizer must start without one. */
static void become_harness(Worker *worker, pid_t parent, Strings words) {
    struct rlimit no_core = {0, 0};
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent || chdir(worker->harness->directory) != 0)
        _exit(1);
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0)
        _exit(1);
    setrlimit(RLIMIT_CORE, &no_core);
    process_make_expendable(EXPENDABLE_TOOL);
    process_limit(0, RLIMIT_DATA, RLIM_INFINITY);
    setenv("PHISTRESS_MEMORY",
           arena_printf(&worker->arena, "%" PRIu64, budget_for_parser(worker->options->limits) >> 20), 1);
    setenv("PHISTRESS_STATUS", "status", 1);
    setenv("PHISTRESS_CRASHES", worker->harness->crashes, 1);
    if (!worker->options->guided)
        setenv("PHISTRESS_COVERAGE", "none", 1);
    execv(words.items[0], (char *const *)words.items);
    _exit(1);
}

static ParserHarness *new_harness(const Worker *worker) {
    const char *scratch = worker->campaign->scratch;
    ParserHarness *harness = memory_resize(NULL, sizeof *harness);
    *harness = (ParserHarness){0};
    harness->directory = arena_printf(&harness->arena, "%s/parser-%u", scratch, worker->index);
    harness->inputs = arena_printf(&harness->arena, "%s/parser-inputs", scratch);
    harness->crashes = arena_printf(&harness->arena, "%s/crashes-%u", scratch, worker->index);
    return harness;
}

static bool start(Worker *worker, Diagnostic *diagnostic) {
    ParserHarness *harness = worker->harness;
    file_remove_tree(harness->directory);
    harness->counted = (FuzzerStatus){0};
    harness->counted_seconds = harness->stalled_seconds = 0;
    if (!file_make_directories(arena_printf(&worker->arena, "%s/seeds", harness->directory), diagnostic) ||
        !file_make_directories(harness->inputs, diagnostic) || !file_make_directories(harness->crashes, diagnostic) ||
        !lay_out_seeds(worker, diagnostic))
        return false;
    Strings words = command_of(worker);
    pid_t parent = getpid(), child = fork();
    if (child == 0)
        become_harness(worker, parent, words);
    if (child < 0)
        return diagnostic_fail(diagnostic, "cannot start a process: %s", strerror(errno));
    harness->pid = child;
    clock_getcpuclockid(child, &harness->clock);
    return true;
}

static void end_process(ParserHarness *harness) {
    if (!harness->pid)
        return;
    kill(harness->pid, SIGKILL);
    while (waitpid(harness->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    harness->pid = 0;
}

/* It is left a zombie, so that its clock can still be read. */
static bool has_ended(const ParserHarness *harness) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)harness->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid;
}

/* Enters what the process has done in a turn. Returns the new blocks. */
static uint64_t count(Worker *worker, uint32_t queue, double turn_seconds) {
    ParserHarness *harness = worker->harness;
    Progress *run = &worker->shared->run;
    FuzzerStatus status = harness->counted;
    Span bytes;
    const char *path = arena_printf(&worker->arena, "%s/status", harness->directory);
    if (file_read_into(&worker->arena, path, sizeof status, &bytes, &(Diagnostic){0}) && bytes.length == sizeof status)
        memcpy(&status, bytes.data, sizeof status);
    double seconds = clock_read(harness->clock), used = seconds - harness->counted_seconds;
    /* Damage to the heap can leave the process waiting for a lock, which takes no processor time. */
    harness->stalled_seconds += used < least_busy_share * turn_seconds ? turn_seconds : used;
    if (status.runs != harness->counted.runs)
        harness->stalled_seconds = 0;
    shared_lock(&worker->shared->state);
    uint64_t blocks = status.blocks > run->now.parser_blocks ? status.blocks - run->now.parser_blocks : 0;
    run->now.parser_blocks += blocks;
    run->now.parser_inputs += status.runs - harness->counted.runs;
    run->targets[queue].cases += status.runs - harness->counted.runs;
    run->targets[queue].blocks += blocks;
    run->targets[queue].seconds += used > 0 ? used : 0;
    shared_unlock(&worker->shared->state);
    harness->counted = status;
    harness->counted_seconds = seconds;
    return blocks;
}

static bool examine_crash(Worker *worker, uint32_t queue, Span text) {
    const CampaignOptions *options = worker->options;
    Case crash = {.text = text, .regenerate = "# found by " HARNESS_QUEUE ", whose mutations are not recorded"};
    crash.recipe = target_build_recipe(&worker->arena, worker->campaign->queues.items[queue].target, options->toolchain,
                                       &worker->choice, (RecipeOptions){.input = text, .plain = true});
    if (!crash.recipe)
        return false;
    *runner_limits(worker->runner) = scheduler_screening_limits(worker, queue, 1);
    Outcome outcome = runner_run(worker->runner, crash.recipe, text, LAUNCH_FRESH);
    if (outcome.verdict == VERDICT_FINDING)
        return triage(worker, queue, &crash, &outcome) == TRIAGED_NEW;
    if (outcome.verdict != VERDICT_INTERRUPTED)
        dismiss_case(worker, (FailedRun){crash.recipe, text, outcome.log},
                     "a failure of " HARNESS_QUEUE " that llvm-as does not repeat");
    return false;
}

/* Reads a file that has not been dealt with. libFuzzer does not write atomically, but a piece is an input too. */
static bool take_new(Worker *worker, const char *path, Span *text) {
    ParserHarness *harness = worker->harness;
    if (map_get(&harness->collected, span_of(path)) ||
        !file_read_into(&worker->arena, path, 2 * POOL_LARGEST_INPUT, text, &(Diagnostic){0}) || text->length == 0)
        return false;
    *map_slot(&harness->arena, &harness->collected, arena_copy(&harness->arena, span_of(path))) = harness;
    return true;
}

/* Returns the number of new findings. */
static uint32_t collect(Worker *worker, uint32_t queue) {
    Strings inputs = {0}, crashes = {0};
    uint32_t found = 0;
    Span text;
    file_list(&worker->arena, worker->harness->inputs, &inputs, &(Diagnostic){0});
    file_list(&worker->arena, worker->harness->crashes, &crashes, &(Diagnostic){0});
    for (uint32_t i = 0; i < inputs.count; i++)
        if (take_new(worker, inputs.items[i], &text))
            pool_add(worker, text, &(Origin){.target = HARNESS_QUEUE, .grade = GRADE_TEXT}, 0, 0);
    for (uint32_t i = 0; i < crashes.count && !worker_must_stop(worker); i++)
        if (take_new(worker, crashes.items[i], &text)) {
            found += examine_crash(worker, queue, text);
            (void)!truncate(crashes.items[i], 0); /* its name tells the harness that this crash is known */
        }
    return found;
}

double parser_harness_turn(Worker *worker, uint32_t queue, double seconds) {
    if (!worker->harness)
        worker->harness = new_harness(worker);
    ParserHarness *harness = worker->harness;
    Diagnostic diagnostic;
    if (!harness->pid && !start(worker, &diagnostic)) {
        scheduler_note_start(worker, queue, diagnostic.message);
        return 0;
    }
    (void)!truncate(arena_printf(&worker->arena, "%s/log", harness->directory), 0);
    kill(harness->pid, SIGCONT);
    if (harness->stalled_seconds > stall_seconds)
        kill(harness->pid, SIGABRT); /* on which it saves the input */
    for (double end = clock_wall() + seconds; clock_wall() < end && !has_ended(harness) && !worker_must_stop(worker);)
        usleep(POLL_MICROSECONDS);
    kill(harness->pid, SIGSTOP);
    double blocks = (double)count(worker, queue, seconds);
    if (has_ended(harness) && !worker_must_stop(worker))
        scheduler_note_start(worker, queue,
                             harness->counted_seconds < 1 ? "it keeps ending as soon as it starts" : NULL);
    if (has_ended(harness) || harness->counted_seconds > lifetime_seconds ||
        harness->stalled_seconds > 2 * stall_seconds)
        end_process(harness);
    return blocks + FINDING_REWARD * collect(worker, queue);
}

void parser_harness_close(Worker *worker) {
    if (!worker->harness)
        return;
    end_process(worker->harness);
    arena_free(&worker->harness->arena);
    free(worker->harness);
    worker->harness = NULL;
}

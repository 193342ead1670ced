#include "harness/process/monitor.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "harness/backtrace/backtrace.h"
#include "harness/fork_server/client.h"
#include "harness/process/child.h"
#include "harness/process/gate.h"
#include "harness/process/resources.h"
#include "harness/process/tree.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 50, SERVER_COUNT = 8, BACKSTOP_MARGIN_SECONDS = 3, SUSPENSION_SECONDS = 1 };

/* How long a child that is past a limit may go on, to print its stack. */
static const double stack_dump_cpu_seconds = 0.2, stack_dump_wall_seconds = 3;

typedef struct {
    const char *tool;
    bool guided;
    Server *server; /* NULL if none attaches */
} ServerSlot;

typedef struct {
    int channel, log, signals;
    CoverageMap *map;
    Arena arena;
    Gate *gate; /* NULL if there is none, and so no ceiling on memory */
    bool confines;
    Confiner confiner;
    const char *preload; /* LD_PRELOAD as the user had it */
    ServerSlot slots[SERVER_COUNT];
    pid_t server_processes[SERVER_COUNT];
    size_t slot_count;
} MonitorState;

/* One run, while it is being watched. */
typedef struct {
    MonitorState *state;
    Limits limits;
    pid_t child;
    ProcessResult result;
    double idle_seconds, last_check;
    bool must_end; /* it is past a limit or was interrupted, and result.end says which */
    double cpu_deadline, wall_deadline;
} Watch;

static double children_cpu_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static Spared servers_of(const MonitorState *state) { return (Spared){state->server_processes, state->slot_count}; }

/* The CPU limit that the kernel enforces, in case the monitor is too slow to enforce the real one. */
static rlim_t cpu_backstop(Limits limits) { return (rlim_t)limits.cpu_seconds + BACKSTOP_MARGIN_SECONDS; }

static uint64_t ceiling_of(const Watch *watch) { return watch->state->gate ? limits_memory_ceiling(watch->limits) : 0; }

/* Returns 0 or an errno. */
static int start(Watch *watch, char **words, Confinement confinement) {
    MonitorState *state = watch->state;
    Child child = {.words = words,
                   .log = state->log,
                   .cpu_seconds = cpu_backstop(watch->limits),
                   .file_size = watch->limits.output,
                   .memory = ceiling_of(watch),
                   .confiner = confinement == CONFINE_NOTHING ? NULL : &state->confiner,
                   .confinement = confinement,
                   .preload = state->preload};
    if (child.confiner)
        confiner_prepare(&state->arena, child.confiner, confinement);
    return child_start(&child, &watch->child);
}

static ServerSlot *slot_for(const Watch *watch, const char *tool, bool guided) {
    MonitorState *state = watch->state;
    for (size_t index = 0; index < state->slot_count; index++)
        if (state->slots[index].guided == guided && strcmp(state->slots[index].tool, tool) == 0)
            return &state->slots[index];
    if (state->slot_count == SERVER_COUNT)
        return NULL;
    Diagnostic ignored;
    Server *server = server_start(tool, NULL, guided ? state->map : NULL, ceiling_of(watch), &ignored);
    if (!server && guided && coverage_map_is_cramped(state->map))
        server = server_start(tool, NULL, NULL, ceiling_of(watch), &ignored);
    gate_reset(state->gate);
    state->server_processes[state->slot_count] = server ? server_pid(server) : 0;
    state->slots[state->slot_count] = (ServerSlot){arena_string(&state->arena, span_of(tool)), guided, server};
    return &state->slots[state->slot_count++];
}

static bool start_served(Watch *watch, ServerSlot *slot, Strings words, Launch launch) {
    if (!slot || !slot->server)
        return false;
    ServerRun run = {.words = words,
                     .output = watch->state->log,
                     .traces_passes = slot->guided && launch == LAUNCH_TRACED,
                     .cpu_seconds = cpu_backstop(watch->limits),
                     .memory = ceiling_of(watch),
                     .file_size = watch->limits.output};
    watch->child = server_spawn(slot->server, &run);
    if (watch->child > 0)
        return true;
    server_stop(slot->server);
    slot->server = NULL;
    watch->state->server_processes[slot - watch->state->slots] = 0;
    return false;
}

/* Empties the queue of signals, and says whether one of them asks us to stop. */
static bool asked_to_stop(int signals) {
    bool asked = false;
    for (struct signalfd_siginfo signal; read(signals, &signal, sizeof signal) == sizeof signal;)
        asked |= signal.ssi_signo == MONITOR_INTERRUPT;
    return asked;
}

static bool log_is_full(const Watch *watch) {
    struct stat status;
    return fstat(watch->state->log, &status) == 0 && (uint64_t)status.st_size >= watch->limits.output;
}

static ProcessEnd broken_limit(const Watch *watch, TreeUsage usage) {
    if (log_is_full(watch))
        return PROCESS_FLOODED;
    if (usage.memory > watch->limits.memory || usage.process_count > GATE_MOST_PROCESSES)
        return PROCESS_OUT_OF_MEMORY;
    if (usage.cpu_seconds > watch->limits.cpu_seconds)
        return PROCESS_OUT_OF_TIME;
    return watch->idle_seconds > watch->limits.wall_seconds ? PROCESS_ASLEEP : PROCESS_EXITED;
}

/* Measures the child's tree, and sends SIGXCPU when it first passes a limit. False once it is to be killed. */
static bool check_limits(Watch *watch) {
    TreeUsage usage = process_tree_usage(servers_of(watch->state));
    double time = clock_wall(), elapsed = time - watch->last_check;
    watch->last_check = time;
    if (usage.memory > watch->result.peak_memory)
        watch->result.peak_memory = usage.memory;
    if (watch->must_end)
        return usage.cpu_seconds < watch->cpu_deadline && time < watch->wall_deadline && !log_is_full(watch);
    /* Time asleep counts towards a hang, unless the gap is so long that the monitor must have been suspended too. */
    if (usage.busiest && !usage.awake && elapsed < SUSPENSION_SECONDS)
        watch->idle_seconds += elapsed;
    watch->result.end = broken_limit(watch, usage);
    if (watch->result.end == PROCESS_EXITED)
        return true;
    watch->must_end = true;
    watch->cpu_deadline = usage.cpu_seconds + stack_dump_cpu_seconds;
    watch->wall_deadline = time + stack_dump_wall_seconds;
    return usage.busiest && kill(usage.busiest, SIGXCPU) == 0;
}

static bool child_has_ended(const Watch *watch) {
    siginfo_t information = {0};
    return waitid(P_PID, (id_t)watch->child, &information, WEXITED | WNOHANG | WNOWAIT) != 0 || information.si_pid;
}

static void await(Watch *watch) {
    watch->last_check = clock_wall();
    while (!child_has_ended(watch)) {
        struct pollfd events[] = {{.fd = watch->state->signals, .events = POLLIN},
                                  {.fd = watch->state->channel, .events = POLLIN}};
        poll(events, COUNT_OF(events), TICK_MILLISECONDS);
        if (asked_to_stop(watch->state->signals) || events[1].revents) {
            watch->must_end = true;
            watch->result.end = PROCESS_INTERRUPTED;
            return;
        }
        if (gate_is_crowded(watch->state->gate) ||
            (clock_wall() - watch->last_check >= TICK_MILLISECONDS / 1e3 && !check_limits(watch)))
            return;
    }
}

static void reap(Watch *watch) {
    kill(-watch->child, SIGKILL);
    kill(watch->child, SIGKILL);
    int status = 0;
    struct rusage usage = {0};
    wait4(watch->child, &status, 0, &usage);
    ProcessResult *result = &watch->result;
    if ((uint64_t)usage.ru_maxrss * 1024 > result->peak_memory)
        result->peak_memory = (uint64_t)usage.ru_maxrss * 1024;
    result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    if (watch->must_end)
        return;
    result->end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
    if (log_is_full(watch) || (WIFSIGNALED(status) && result->code == SIGXFSZ))
        result->end = PROCESS_FLOODED;
    else if (WIFSIGNALED(status) && result->code == SIGXCPU)
        result->end = PROCESS_OUT_OF_TIME;
    else if (result->peak_memory > watch->limits.memory || (status && gate_refused_memory(watch->state->gate)))
        result->end = PROCESS_OUT_OF_MEMORY;
    if (gate_is_crowded(watch->state->gate)) {
        result->end = PROCESS_OUT_OF_MEMORY;
        dprintf(watch->state->log, "phistress: more than %d processes\n", GATE_MOST_PROCESSES);
    }
}

static ProcessResult run(MonitorState *state, const MonitorRequest *request, char **words, Confinement confinement) {
    Watch watch = {.state = state, .limits = request->limits};
    bool guided = launch_is_guided(request->launch) && state->map;
    bool wants_server = request->launch == LAUNCH_SERVED || launch_is_guided(request->launch);
    gate_reset(state->gate);
    ServerSlot *slot = wants_server ? slot_for(&watch, words[0], guided) : NULL;
    double before = children_cpu_seconds();
    bool served = start_served(&watch, slot, (Strings){(const char **)words, request->word_count, 0}, request->launch);
    int cause = served ? 0 : start(&watch, words, confinement);
    if (cause) {
        watch.result = (ProcessResult){.end = PROCESS_NOT_STARTED, .code = cause};
    } else {
        await(&watch);
        reap(&watch);
    }
    process_tree_destroy(servers_of(state));
    watch.result.cpu_seconds = children_cpu_seconds() - before;
    if (slot && served && guided) {
        watch.result.new_blocks = server_new_blocks(slot->server);
        watch.result.gains = server_gains(slot->server);
    }
    return watch.result;
}

static bool is_script(const char *path) {
    char start[3];
    return strcmp(proc_read(start, sizeof start, path), "#!") == 0;
}

/* A program that is built for profiling or coverage writes a file, and a filter cannot see where. So one that makes a
 * forbidden call is run again with Landlock alone to guard the files, and excused if it makes one in its directory. */
static ProcessResult run_program(MonitorState *state, const MonitorRequest *request, char **words) {
    ProcessResult strict = run(state, request, words, CONFINE_PROGRAM);
    struct stat directory;
    if (strict.end != PROCESS_SIGNALLED || strict.code != SIGSYS || state->confiner.ruleset < 0 ||
        utimensat(AT_FDCWD, ".", (struct timespec[2]){0}, 0) != 0 || ftruncate(state->log, 0) != 0)
        return strict;
    ProcessResult lenient = run(state, request, words, CONFINE_WRITER);
    return lenient.end == PROCESS_INTERRUPTED || (stat(".", &directory) == 0 && directory.st_mtime) ? lenient : strict;
}

static ProcessResult run_as_asked(MonitorState *state, const MonitorRequest *request, char **words) {
    if (!state->confines || (request->launch != LAUNCH_PROGRAM && request->launch != LAUNCH_HOST))
        return run(state, request, words, CONFINE_NOTHING);
    if (request->launch == LAUNCH_HOST || is_script(words[0]))
        return run(state, request, words, CONFINE_HOST);
    return run_program(state, request, words);
}

static bool receive(const MonitorState *state, void *bytes, size_t size) {
    return recv(state->channel, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static bool serve_one(MonitorState *state, Arena *arena) {
    MonitorRequest request;
    if (!receive(state, &request, sizeof request) || !request.word_count)
        return false;
    /* Discard an interrupt that was meant for the last run but came too late. */
    asked_to_stop(state->signals);
    char *text = arena_alloc(arena, request.size);
    if (!receive(state, text, request.size))
        return false;
    char **words = ARENA_ARRAY(arena, char *, request.word_count + 1);
    for (uint32_t index = 0; index < request.word_count; index++, text += strlen(text) + 1)
        words[index] = text;
    ProcessResult result = run_as_asked(state, &request, words);
    return send(state->channel, &result, sizeof result, MSG_NOSIGNAL) == sizeof result;
}

/* Closes every descriptor inherited from the owner but our own, so that we hold none of its locks, its pipes or the
 * channels of other monitors. The standard streams become a pipe that is at end of file. */
static void close_the_rest(MonitorState *state) {
    state->channel = fcntl(state->channel, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    state->log = fcntl(state->log, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int map = state->map ? coverage_map_descriptor(state->map) : -1;
    int last = map > state->log ? map : state->log;
    for (int descriptor = 0; descriptor < last; descriptor++)
        if (descriptor != state->channel && descriptor != state->log && descriptor != map)
            close(descriptor);
    closefrom(last + 1);
    int ends[2];
    if (pipe(ends) == 0) {
        dup2(STDIN_FILENO, STDOUT_FILENO);
        dup2(STDIN_FILENO, STDERR_FILENO);
    }
}

/* All signals are blocked, so that only the closing of the channel ends us. */
static int take_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    return signalfd(-1, &all, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* Our owner may have a ceiling on its own memory, which is not meant for the tools. */
static bool enter_directory(MonitorState *state, const char *directory) {
    if (chdir(directory) != 0)
        return false;
    process_limit(0, RLIMIT_DATA, RLIM_INFINITY);
    state->confines = !span_is(span_or_empty(getenv("PHISTRESS_CONFINE")), "no");
    state->confiner = confiner_open();
    state->gate = state->confines ? gate_open(&state->arena) : NULL;
    return true;
}

_Noreturn void monitor_serve(int channel, int log, CoverageMap *map, const char *directory) {
    setpgid(0, 0);
    /* Under a name of its own the monitor survives `killall phistress`, and cleans up after that too. */
    prctl(PR_SET_NAME, "process-monitor");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    MonitorState state = {.channel = channel, .log = log, .map = map};
    close_the_rest(&state);
    state.signals = take_signals();
    setenv("TMPDIR", directory, 1);
    setenv("WASMER_DIR", directory, 1); /* or Wasmer makes one in the user's home, whatever its options say */
    setenv("LC_ALL", "C", 1);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
    state.preload = arena_string(&state.arena, span_or_empty(getenv("LD_PRELOAD")));
    backtrace_enable(directory);
    Arena arena = {0};
    if (state.signals >= 0 && enter_directory(&state, directory))
        while (serve_one(&state, &arena))
            arena_reset(&arena);
    for (size_t index = 0; index < state.slot_count; index++)
        server_stop(state.slots[index].server);
    file_remove_tree(directory);
    _exit(0);
}

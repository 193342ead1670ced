#include "harness/process/monitor.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "harness/fork_server/client.h"
#include "harness/process/tree.h"

#include <errno.h>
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

enum { TICK_MILLISECONDS = 50, SERVER_COUNT = 8 };

/* What a child past a limit may use to print its stack. */
static const double last_words_cpu_seconds = 0.2, last_words_wall_seconds = 3;

typedef struct {
    const char *tool;
    bool guided;
    Server *server; /* NULL if none attaches */
} ServerSlot;

typedef struct {
    int channel, log, signals;
    CoverageMap *map;
    Arena arena;
    ServerSlot slots[SERVER_COUNT];
    pid_t server_processes[SERVER_COUNT];
    size_t slot_count;
} Post;

/* One run. */
typedef struct {
    Post *post;
    Limits limits;
    pid_t child;
    ProcessResult result;
    double idle_seconds, last_look;
    bool condemned; /* it is past a limit, and result.end says which */
    double cpu_deadline, wall_deadline;
} Watch;

static double children_cpu_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static Spared servers_of(const Post *post) { return (Spared){post->server_processes, post->slot_count}; }

/* The kernel's own limit, in case we are held up. */
static rlim_t cpu_backstop(Limits limits) { return (rlim_t)limits.cpu_seconds + 3; }

/* Memory is watched rather than limited, since sanitizers, emulators and V8 reserve far more than they touch. */
static _Noreturn void become_child(char **words, Limits limits, int log, int errors) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits.output, limits.output});
    setrlimit(RLIMIT_CPU, &(struct rlimit){cpu_backstop(limits), cpu_backstop(limits) + 1});
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    execv(words[0], words);
    int cause = errno;
    file_write_all(errors, (Span){(const char *)&cause, sizeof cause});
    _exit(127);
}

/* Returns 0 or an errno. */
static int start(Watch *watch, char **words) {
    int errors[2], cause = 0;
    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    watch->child = fork();
    if (watch->child == 0)
        become_child(words, watch->limits, watch->post->log, errors[1]);
    if (watch->child < 0)
        cause = errno;
    close(errors[1]);
    if (!cause && read(errors[0], &cause, sizeof cause) != sizeof cause)
        cause = 0;
    close(errors[0]);
    return cause;
}

static ServerSlot *slot_for(Post *post, const char *tool, bool guided) {
    for (size_t index = 0; index < post->slot_count; index++)
        if (post->slots[index].guided == guided && strcmp(post->slots[index].tool, tool) == 0)
            return &post->slots[index];
    if (post->slot_count == SERVER_COUNT)
        return NULL;
    Diagnostic ignored;
    Server *server = server_start(tool, NULL, guided ? post->map : NULL, &ignored);
    post->server_processes[post->slot_count] = server ? server_pid(server) : 0;
    post->slots[post->slot_count] = (ServerSlot){arena_string(&post->arena, span_of(tool)), guided, server};
    return &post->slots[post->slot_count++];
}

static bool start_served(Watch *watch, ServerSlot *slot, Strings words) {
    if (!slot || !slot->server)
        return false;
    ServerRun run = {.words = words,
                     .output = watch->post->log,
                     .cpu_seconds = cpu_backstop(watch->limits),
                     .file_size = watch->limits.output};
    watch->child = server_spawn(slot->server, &run);
    if (watch->child > 0)
        return true;
    server_stop(slot->server);
    slot->server = NULL;
    watch->post->server_processes[slot - watch->post->slots] = 0;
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
    return fstat(watch->post->log, &status) == 0 && (uint64_t)status.st_size >= watch->limits.output;
}

static ProcessEnd broken_limit(const Watch *watch, TreeUsage usage) {
    if (log_is_full(watch))
        return PROCESS_FLOODED;
    if (usage.memory > watch->limits.memory)
        return PROCESS_OUT_OF_MEMORY;
    if (usage.cpu_seconds > watch->limits.cpu_seconds)
        return PROCESS_OUT_OF_TIME;
    return watch->idle_seconds > watch->limits.wall_seconds ? PROCESS_ASLEEP : PROCESS_EXITED;
}

/* False once the child is to be killed. */
static bool look(Watch *watch) {
    TreeUsage usage = process_tree_usage(servers_of(watch->post));
    double time = clock_wall(), elapsed = time - watch->last_look;
    watch->last_look = time;
    if (usage.memory > watch->result.peak_memory)
        watch->result.peak_memory = usage.memory;
    if (watch->condemned)
        return usage.cpu_seconds < watch->cpu_deadline && time < watch->wall_deadline && !log_is_full(watch);
    /* A long gap means that we were suspended too. */
    if (usage.busiest && !usage.awake && elapsed < 1)
        watch->idle_seconds += elapsed;
    watch->result.end = broken_limit(watch, usage);
    if (watch->result.end == PROCESS_EXITED)
        return true;
    watch->condemned = true;
    watch->cpu_deadline = usage.cpu_seconds + last_words_cpu_seconds;
    watch->wall_deadline = time + last_words_wall_seconds;
    return usage.busiest && kill(usage.busiest, SIGXCPU) == 0;
}

static bool child_has_ended(const Watch *watch) {
    siginfo_t information = {0};
    return waitid(P_PID, (id_t)watch->child, &information, WEXITED | WNOHANG | WNOWAIT) != 0 || information.si_pid;
}

static void await(Watch *watch) {
    watch->last_look = clock_wall();
    while (!child_has_ended(watch)) {
        struct pollfd events[] = {{.fd = watch->post->signals, .events = POLLIN},
                                  {.fd = watch->post->channel, .events = POLLIN}};
        poll(events, COUNT_OF(events), TICK_MILLISECONDS);
        if (asked_to_stop(watch->post->signals) || events[1].revents) {
            watch->condemned = true;
            watch->result.end = PROCESS_INTERRUPTED;
            return;
        }
        if (clock_wall() - watch->last_look >= TICK_MILLISECONDS / 1e3 && !look(watch))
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
    if (watch->condemned)
        return;
    result->end = WIFEXITED(status) ? PROCESS_EXITED : PROCESS_SIGNALLED;
    if (log_is_full(watch) || (WIFSIGNALED(status) && result->code == SIGXFSZ))
        result->end = PROCESS_FLOODED;
    else if (WIFSIGNALED(status) && result->code == SIGXCPU)
        result->end = PROCESS_OUT_OF_TIME;
    else if (result->peak_memory > watch->limits.memory)
        result->end = PROCESS_OUT_OF_MEMORY;
}

static ProcessResult run(Post *post, const MonitorRequest *request, char **words) {
    Watch watch = {.post = post, .limits = request->limits};
    bool guided = request->launch == LAUNCH_GUIDED && post->map;
    ServerSlot *slot = request->launch == LAUNCH_FRESH ? NULL : slot_for(post, words[0], guided);
    double before = children_cpu_seconds();
    bool served = start_served(&watch, slot, (Strings){(const char **)words, request->word_count, 0});
    int cause = served ? 0 : start(&watch, words);
    if (cause) {
        watch.result = (ProcessResult){.end = PROCESS_NOT_STARTED, .code = cause};
    } else {
        await(&watch);
        reap(&watch);
    }
    process_tree_destroy(servers_of(post));
    watch.result.cpu_seconds = children_cpu_seconds() - before;
    watch.result.new_blocks = served && guided ? server_new_blocks(slot->server) : 0;
    return watch.result;
}

static bool receive(const Post *post, void *bytes, size_t size) {
    return recv(post->channel, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static bool serve_one(Post *post, Arena *arena) {
    MonitorRequest request;
    if (!receive(post, &request, sizeof request) || !request.word_count)
        return false;
    /* An interruption of the last run may have come too late for it. */
    asked_to_stop(post->signals);
    char *text = arena_alloc(arena, request.size);
    if (!receive(post, text, request.size))
        return false;
    char **words = ARENA_ARRAY(arena, char *, request.word_count + 1);
    for (uint32_t index = 0; index < request.word_count; index++, text += strlen(text) + 1)
        words[index] = text;
    ProcessResult result = run(post, &request, words);
    return send(post->channel, &result, sizeof result, MSG_NOSIGNAL) == sizeof result;
}

/* Nothing else of the owner's may stay open: not its locks, its pipes, or the channels of other wardens. The standard
 * streams become a pipe at its end. */
static void close_the_rest(Post *post) {
    post->channel = fcntl(post->channel, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    post->log = fcntl(post->log, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int map = post->map ? coverage_map_descriptor(post->map) : -1;
    int last = map > post->log ? map : post->log;
    for (int descriptor = 0; descriptor < last; descriptor++)
        if (descriptor != post->channel && descriptor != post->log && descriptor != map)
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

_Noreturn void monitor_serve(int channel, int log, CoverageMap *map, const char *directory) {
    setpgid(0, 0);
    /* With a name of its own it survives `killall phistress`, and cleans up after that too. */
    prctl(PR_SET_NAME, "warden");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    Post post = {.channel = channel, .log = log, .map = map};
    close_the_rest(&post);
    post.signals = take_signals();
    setenv("TMPDIR", directory, 1);
    setenv("LC_ALL", "C", 1);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
    Arena arena = {0};
    if (post.signals >= 0 && chdir(directory) == 0)
        while (serve_one(&post, &arena))
            arena_reset(&arena);
    for (size_t index = 0; index < post.slot_count; index++)
        server_stop(post.slots[index].server);
    file_remove_tree(directory);
    _exit(0);
}

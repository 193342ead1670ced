#include "harness/warden.h"

#include "base/file.h"
#include "harness/process_tree.h"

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
#include <time.h>
#include <unistd.h>

enum { CHANNEL = 3, LOG = 4, FIRST_FREE_DESCRIPTOR };
enum { TICK_MILLISECONDS = 50 };

/* What a child past a limit may use to print its stack. */
static const double last_words_cpu_seconds = 0.2, last_words_wall_seconds = 3;

typedef struct {
    int signals;
    Limits limits;
    pid_t child;
    ProcessResult result;
    double idle_seconds, last_look;
    bool condemned; /* it is past a limit, and result.end says which */
    double cpu_deadline, wall_deadline;
} Watch;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double children_cpu_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static void set_limit(__rlimit_resource_t resource, rlim_t soft, rlim_t hard) {
    setrlimit(resource, &(struct rlimit){soft, hard});
}

/* Memory is watched rather than limited, since sanitizers, emulators and V8 reserve far more than they touch. */
static _Noreturn void become_child(char **words, Limits limits, int errors) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    set_limit(RLIMIT_CORE, 0, 0);
    set_limit(RLIMIT_FSIZE, limits.output, limits.output);
    set_limit(RLIMIT_CPU, (rlim_t)limits.cpu_seconds + 3, (rlim_t)limits.cpu_seconds + 5);
    dup2(LOG, STDOUT_FILENO);
    dup2(LOG, STDERR_FILENO);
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
        become_child(words, watch->limits, errors[1]);
    if (watch->child < 0)
        cause = errno;
    close(errors[1]);
    if (!cause && read(errors[0], &cause, sizeof cause) != sizeof cause)
        cause = 0;
    close(errors[0]);
    return cause;
}

/* Empties the queue of signals, and says whether one of them asks us to stop. */
static bool asked_to_stop(int signals) {
    bool asked = false;
    for (struct signalfd_siginfo signal; read(signals, &signal, sizeof signal) == sizeof signal;)
        asked |= signal.ssi_signo == WARDEN_INTERRUPT;
    return asked;
}

static bool log_is_full(Limits limits) {
    struct stat status;
    return fstat(LOG, &status) == 0 && (uint64_t)status.st_size >= limits.output;
}

static ProcessEnd broken_limit(const Watch *watch, TreeUsage usage) {
    if (log_is_full(watch->limits))
        return PROCESS_FLOODED;
    if (usage.memory > watch->limits.memory)
        return PROCESS_OUT_OF_MEMORY;
    if (usage.cpu_seconds > watch->limits.cpu_seconds)
        return PROCESS_OUT_OF_TIME;
    return watch->idle_seconds > watch->limits.wall_seconds ? PROCESS_ASLEEP : PROCESS_EXITED;
}

/* False once the child is to be killed. */
static bool look(Watch *watch) {
    TreeUsage usage = process_tree_usage(getpid());
    double time = now(), elapsed = time - watch->last_look;
    watch->last_look = time;
    if (usage.memory > watch->result.peak_memory)
        watch->result.peak_memory = usage.memory;
    if (watch->condemned)
        return usage.cpu_seconds < watch->cpu_deadline && time < watch->wall_deadline && !log_is_full(watch->limits);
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
    watch->last_look = now();
    while (!child_has_ended(watch)) {
        struct pollfd events[] = {{.fd = watch->signals, .events = POLLIN}, {.fd = CHANNEL, .events = POLLIN}};
        poll(events, COUNT_OF(events), TICK_MILLISECONDS);
        if (asked_to_stop(watch->signals) || events[1].revents) {
            watch->condemned = true;
            watch->result.end = PROCESS_INTERRUPTED;
            return;
        }
        if (now() - watch->last_look >= TICK_MILLISECONDS / 1e3 && !look(watch))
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
    if (log_is_full(watch->limits) || (WIFSIGNALED(status) && result->code == SIGXFSZ))
        result->end = PROCESS_FLOODED;
    else if (WIFSIGNALED(status) && result->code == SIGXCPU)
        result->end = PROCESS_OUT_OF_TIME;
    else if (result->peak_memory > watch->limits.memory)
        result->end = PROCESS_OUT_OF_MEMORY;
}

static ProcessResult run(int signals, char **words, Limits limits) {
    Watch watch = {.signals = signals, .limits = limits};
    double before = children_cpu_seconds();
    int cause = start(&watch, words);
    if (cause) {
        watch.result = (ProcessResult){.end = PROCESS_NOT_STARTED, .code = cause};
    } else {
        await(&watch);
        reap(&watch);
    }
    process_tree_destroy();
    watch.result.cpu_seconds = children_cpu_seconds() - before;
    return watch.result;
}

static bool receive(void *bytes, size_t size) { return recv(CHANNEL, bytes, size, MSG_WAITALL) == (ssize_t)size; }

static bool serve_one(int signals, Arena *arena) {
    WardenRequest request;
    if (!receive(&request, sizeof request))
        return false;
    /* An interruption of the last run may have come too late for it. */
    asked_to_stop(signals);
    char *text = arena_alloc(arena, request.size);
    if (!receive(text, request.size))
        return false;
    char **words = ARENA_ARRAY(arena, char *, request.word_count + 1);
    for (uint32_t index = 0; index < request.word_count; index++, text += strlen(text) + 1)
        words[index] = text;
    ProcessResult result = run(signals, words, request.limits);
    return send(CHANNEL, &result, sizeof result, MSG_NOSIGNAL) == sizeof result;
}

/* Nothing else of the owner's may stay open: not its locks, its pipes, or the channels of other wardens. */
static void keep_only(int channel, int log) {
    channel = fcntl(channel, F_DUPFD, FIRST_FREE_DESCRIPTOR);
    log = fcntl(log, F_DUPFD, FIRST_FREE_DESCRIPTOR);
    dup3(channel, CHANNEL, O_CLOEXEC);
    dup3(log, LOG, O_CLOEXEC);
    int ends[2];
    if (pipe(ends) == 0)
        for (int stream = 0; stream < CHANNEL; stream++)
            dup2(ends[0], stream);
    closefrom(FIRST_FREE_DESCRIPTOR);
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

_Noreturn void warden_serve(int channel, int log, const char *directory) {
    setpgid(0, 0);
    /* With a name of its own it survives `killall phistress`, and cleans up after that too. */
    prctl(PR_SET_NAME, "warden");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    keep_only(channel, log);
    int signals = take_signals();
    setenv("TMPDIR", directory, 1);
    setenv("LC_ALL", "C", 1);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", 1);
    Arena arena = {0};
    if (signals >= 0 && chdir(directory) == 0)
        while (serve_one(signals, &arena))
            arena_reset(&arena);
    file_remove_tree(directory);
    _exit(0);
}

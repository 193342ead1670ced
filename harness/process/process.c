#include "harness/process/process.h"

#include "core/base/file.h"
#include "harness/process/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_CPU_SECONDS = 10, DEFAULT_MEMORY_MEGABYTES = 2048, DEFAULT_OUTPUT_MEGABYTES = 64 };

enum { CEILING_MARGIN_DIVISOR = 16, CEILING_MARGIN_MEGABYTES = 64 };

/* How often a wait for a run looks at the stop flag. */
enum { STOP_POLL_MILLISECONDS = 100 };

struct Monitor {
    pid_t process;
    int channel, log;
    const volatile sig_atomic_t *stop;
    char *directory;
};

Limits limits_complete(Limits limits) {
    if (limits.cpu_seconds <= 0)
        limits.cpu_seconds = DEFAULT_CPU_SECONDS;
    if (limits.wall_seconds <= 0)
        limits.wall_seconds = limits.cpu_seconds;
    if (!limits.memory)
        limits.memory = (uint64_t)DEFAULT_MEMORY_MEGABYTES << 20;
    if (!limits.output)
        limits.output = (uint64_t)DEFAULT_OUTPUT_MEGABYTES << 20;
    return limits;
}

uint64_t limits_memory_ceiling(Limits limits) {
    uint64_t memory = limits_complete(limits).memory;
    return memory + memory / CEILING_MARGIN_DIVISOR + ((uint64_t)CEILING_MARGIN_MEGABYTES << 20);
}

static char *make_scratch_directory(Diagnostic *diagnostic) {
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    Buffer pattern = {0};
    buffer_printf(&pattern, "%s/phistress-XXXXXX", parent);
    buffer_putc(&pattern, '\0');
    char *directory = mkdtemp(pattern.data) ? realpath(pattern.data, NULL) : NULL;
    if (!directory)
        diagnostic_fail(diagnostic, "cannot make a scratch directory in %s: %s", parent, strerror(errno));
    buffer_free(&pattern);
    return directory;
}

/* The log is in memory, so that a full disk cannot cut it short. */
static bool start_monitor(Monitor *monitor, CoverageMap *map) {
    int ends[2];
    monitor->log = memfd_create("log", MFD_CLOEXEC);
    if (monitor->log < 0 || fcntl(monitor->log, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    monitor->channel = ends[0];
    monitor->process = fork();
    if (monitor->process == 0)
        monitor_serve(ends[1], monitor->log, map, monitor->directory);
    close(ends[1]);
    return monitor->process > 0;
}

Monitor *monitor_open(const volatile sig_atomic_t *stop, CoverageMap *map, Diagnostic *diagnostic) {
    char *directory = make_scratch_directory(diagnostic);
    if (!directory)
        return NULL;
    Monitor *monitor = memory_resize(NULL, sizeof *monitor);
    *monitor = (Monitor){.channel = -1, .log = -1, .stop = stop, .directory = directory};
    if (start_monitor(monitor, map))
        return monitor;
    diagnostic_fail(diagnostic, "cannot start a process: %s", strerror(errno));
    monitor_close(monitor);
    return NULL;
}

void monitor_close(Monitor *monitor) {
    if (!monitor)
        return;
    /* close would not end the monitor if a process that we forked later still holds the socket. */
    shutdown(monitor->channel, SHUT_RDWR);
    while (monitor->process > 0 && waitpid(monitor->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(monitor->channel);
    close(monitor->log);
    file_remove_tree(monitor->directory);
    free(monitor->directory);
    free(monitor);
}

const char *monitor_directory(const Monitor *monitor) { return monitor->directory; }

static bool send_all(int channel, Span bytes) {
    while (bytes.length) {
        ssize_t sent = send(channel, bytes.data, bytes.length, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes = span_slice(bytes, sent > 0 ? (size_t)sent : 0, bytes.length);
    }
    return true;
}

static bool send_request(const Monitor *monitor, Strings words, Limits limits, Launch launch) {
    MonitorRequest request = {.limits = limits_complete(limits), .launch = launch, .word_count = words.count};
    for (uint32_t index = 0; index < words.count; index++)
        request.size += (uint32_t)strlen(words.items[index]) + 1;
    Buffer message = {0};
    buffer_append(&message, (Span){(const char *)&request, sizeof request});
    for (uint32_t index = 0; index < words.count; index++)
        buffer_append(&message, (Span){words.items[index], strlen(words.items[index]) + 1});
    bool sent = send_all(monitor->channel, buffer_span(&message));
    buffer_free(&message);
    return sent;
}

static bool receive_result(const Monitor *monitor, ProcessResult *result) {
    while (poll(&(struct pollfd){.fd = monitor->channel, .events = POLLIN}, 1, STOP_POLL_MILLISECONDS) <= 0)
        if (monitor->stop && *monitor->stop)
            kill(monitor->process, MONITOR_INTERRUPT);
    return recv(monitor->channel, result, sizeof *result, MSG_WAITALL) == sizeof *result;
}

static void read_part(int descriptor, off_t start, size_t size, Buffer *log) {
    ssize_t length = pread(descriptor, buffer_reserve(log, size), size, start);
    log->length += length > 0 ? (size_t)length : 0;
}

static void read_log(int descriptor, Buffer *log) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return;
    if (status.st_size <= PROCESS_LOG_SIZE) {
        read_part(descriptor, 0, (size_t)status.st_size, log);
        return;
    }
    read_part(descriptor, 0, PROCESS_LOG_SIZE / 2, log);
    buffer_printf(log, "\n[%lld bytes left out]\n", (long long)status.st_size - PROCESS_LOG_SIZE);
    read_part(descriptor, status.st_size - PROCESS_LOG_SIZE / 2, PROCESS_LOG_SIZE / 2, log);
}

ProcessResult monitor_run(Monitor *monitor, Strings words, Limits limits, Launch launch, Buffer *log) {
    if (monitor->stop && *monitor->stop)
        return (ProcessResult){.end = PROCESS_INTERRUPTED};
    ProcessResult result;
    if (ftruncate(monitor->log, 0) != 0 || !send_request(monitor, words, limits, launch) ||
        !receive_result(monitor, &result))
        return (ProcessResult){.end = PROCESS_NOT_STARTED, .code = ECHILD};
    read_log(monitor->log, log);
    return result;
}

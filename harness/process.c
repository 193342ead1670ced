#include "harness/process.h"

#include "base/file.h"
#include "harness/warden.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct Warden {
    pid_t process;
    int channel, log;
    const volatile sig_atomic_t *stop;
    char *directory;
};

Limits limits_complete(Limits limits) {
    if (limits.cpu_seconds <= 0)
        limits.cpu_seconds = 10;
    if (limits.wall_seconds <= 0)
        limits.wall_seconds = limits.cpu_seconds;
    if (!limits.memory)
        limits.memory = (uint64_t)2 << 30;
    if (!limits.output)
        limits.output = (uint64_t)64 << 20;
    return limits;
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
static bool start_warden(Warden *warden, CoverageMap *map) {
    int ends[2];
    warden->log = memfd_create("log", MFD_CLOEXEC);
    if (warden->log < 0 || fcntl(warden->log, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    warden->channel = ends[0];
    warden->process = fork();
    if (warden->process == 0)
        warden_serve(ends[1], warden->log, map, warden->directory);
    close(ends[1]);
    return warden->process > 0;
}

Warden *warden_open(const volatile sig_atomic_t *stop, CoverageMap *map, Diagnostic *diagnostic) {
    char *directory = make_scratch_directory(diagnostic);
    if (!directory)
        return NULL;
    Warden *warden = memory_resize(NULL, sizeof *warden);
    *warden = (Warden){.channel = -1, .log = -1, .stop = stop, .directory = directory};
    if (start_warden(warden, map))
        return warden;
    diagnostic_fail(diagnostic, "cannot start a process: %s", strerror(errno));
    warden_close(warden);
    return NULL;
}

void warden_close(Warden *warden) {
    if (!warden)
        return;
    /* Closing alone would not do if we have forked since. */
    shutdown(warden->channel, SHUT_RDWR);
    while (warden->process > 0 && waitpid(warden->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(warden->channel);
    close(warden->log);
    file_remove_tree(warden->directory);
    free(warden->directory);
    free(warden);
}

const char *warden_directory(const Warden *warden) { return warden->directory; }

static bool send_all(int channel, Span bytes) {
    while (bytes.length) {
        ssize_t sent = send(channel, bytes.data, bytes.length, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes = span_slice(bytes, sent > 0 ? (size_t)sent : 0, bytes.length);
    }
    return true;
}

static bool send_request(const Warden *warden, Strings words, Limits limits, Launch launch) {
    WardenRequest request = {.limits = limits_complete(limits), .launch = launch, .word_count = words.count};
    for (uint32_t index = 0; index < words.count; index++)
        request.size += (uint32_t)strlen(words.items[index]) + 1;
    Buffer message = {0};
    buffer_append(&message, (Span){(const char *)&request, sizeof request});
    for (uint32_t index = 0; index < words.count; index++)
        buffer_append(&message, (Span){words.items[index], strlen(words.items[index]) + 1});
    bool sent = send_all(warden->channel, buffer_span(&message));
    buffer_free(&message);
    return sent;
}

static bool receive_result(const Warden *warden, ProcessResult *result) {
    while (poll(&(struct pollfd){.fd = warden->channel, .events = POLLIN}, 1, 100) <= 0)
        if (warden->stop && *warden->stop)
            kill(warden->process, WARDEN_INTERRUPT);
    return recv(warden->channel, result, sizeof *result, MSG_WAITALL) == sizeof *result;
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

ProcessResult warden_run(Warden *warden, Strings words, Limits limits, Launch launch, Buffer *log) {
    if (warden->stop && *warden->stop)
        return (ProcessResult){.end = PROCESS_INTERRUPTED};
    ProcessResult result;
    if (ftruncate(warden->log, 0) != 0 || !send_request(warden, words, limits, launch) ||
        !receive_result(warden, &result))
        return (ProcessResult){.end = PROCESS_NOT_STARTED, .code = ECHILD};
    read_log(warden->log, log);
    return result;
}

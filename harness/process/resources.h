/* The kernel's limits on one process. All inline, since the fork server and the harnesses use them too; none allocates.
 */
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* An unreadable file gives an empty text: its process has just ended. */
static inline char *proc_read(char *text, size_t size, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

/* The bytes that count towards RLIMIT_DATA, used or not, and those of the stack. 0 for a process that has ended. */
static inline uint64_t process_data_size(pid_t process) {
    enum { DATA_FIELD = 5 };
    char path[32], text[256];
    snprintf(path, sizeof path, "/proc/%d/statm", process);
    char *next = proc_read(text, sizeof text, path);
    uint64_t pages = 0;
    for (int field = 0; field <= DATA_FIELD; field++)
        pages = strtoull(next, &next, 10);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Sets a soft limit, as far as the hard one allows. Process 0 is the caller. */
static inline void process_limit(pid_t process, __rlimit_resource_t resource, uint64_t value) {
    struct rlimit limit;
    if (prlimit(process, resource, NULL, &limit) != 0)
        return;
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    prlimit(process, resource, &limit, NULL);
}

/* Lets the caller allocate this much more. What it has is not counted, as that may be a sanitizer's terabytes. */
static inline void process_bound_growth(uint64_t bytes) {
    process_limit(0, RLIMIT_DATA, process_data_size(getpid()) + bytes);
}

/* Values of oom_score_adj. When memory runs out the kernel ends a tool first, then a worker, and only then a process
 * that is not ours. */
#define EXPENDABLE_TOOL "1000"
#define EXPENDABLE_WORKER "500"

static inline void process_make_expendable(const char *score) {
    int descriptor = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    (void)!write(descriptor, score, strlen(score));
    close(descriptor);
}

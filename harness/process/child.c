#include "harness/process/child.h"

#include "core/base/file.h"
#include "harness/process/resources.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>

/* RLIMIT_NPROC counts every thread of the user's, so the margin must hold all that the other workers and the rest of a
 * desktop may start during one run. */
enum { SPARE_THREADS = 4096, SPARE_THREADS_FOR_A_PROCESSOR = 64 };

/* The machine's threads are at least as many as the user's, and far cheaper to count. */
static void bound_threads(void) {
    char text[128];
    const char *slash = strchr(proc_read(text, sizeof text, "/proc/loadavg"), '/');
    uint64_t spare = SPARE_THREADS + SPARE_THREADS_FOR_A_PROCESSOR * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    if (slash)
        process_limit(0, RLIMIT_NPROC, strtoull(slash + 1, NULL, 10) + spare);
}

static _Noreturn void become_child(const Child *child, int errors) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(child->log, STDOUT_FILENO);
    dup2(child->log, STDERR_FILENO);
    if (child->confiner) {
        setenv("LD_PRELOAD", child->preload, 1);
        setenv("LSAN_OPTIONS", "detect_leaks=0", 1); /* that check forks, and traces the program */
    }
    process_make_expendable(EXPENDABLE_TOOL);
    bound_threads();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){child->file_size, child->file_size});
    setrlimit(RLIMIT_CPU, &(struct rlimit){child->cpu_seconds, child->cpu_seconds + 1});
    if (child->memory)
        process_limit(0, RLIMIT_DATA, child->memory);
    if (!child->confiner || confiner_enter(child->confiner, child->confinement))
        execv(child->words[0], child->words);
    int cause = errno;
    file_write_all(errors, (Span){(const char *)&cause, sizeof cause});
    _exit(127);
}

int child_start(const Child *child, pid_t *process) {
    int errors[2], cause = 0;
    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    *process = fork();
    if (*process == 0)
        become_child(child, errors[1]);
    if (*process < 0)
        cause = errno;
    close(errors[1]);
    if (!cause && read(errors[0], &cause, sizeof cause) != sizeof cause)
        cause = 0;
    close(errors[0]);
    return cause;
}

/* Stands in for a compiler that takes much, or for a case that makes a stray system call. Every amount is bounded.
 *
 * Usage: greedy ACT [ARGUMENT]. A program that is run with no words gets them from -DACT and -DARGUMENT. */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MB (1ul << 20)
#define IS(name) (strcmp(act, name) == 0)

static char *volatile kept;

/* Like many a compiler, it does not look at what malloc returns. */
static void allocate(size_t total, size_t piece, size_t touched) {
    for (size_t done = 0; done < total; done += piece)
        memset(kept = malloc(piece), 1, touched);
}

static void *idle(void *unused) { return (void)pause(), unused; }

/* Notes each child in a file, if given one. */
static void start_children(int count, int at_once, const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    while (count--) {
        if (fork() == 0)
            _exit(write(file, "x", 1) && at_once && sleep(20));
        if (!at_once)
            wait(NULL);
    }
}

static void take(const char *act, const char *argument) {
    pthread_t thread;
    if (IS("one-huge"))
        allocate(900 * MB, 900 * MB, 1);
    if (IS("untouched"))
        allocate(900 * MB, 60000, 1);
    if (IS("fast"))
        allocate(900 * MB, 8 * MB, 8 * MB);
    for (size_t size = MB; IS("growing") && size <= 512 * MB; size *= 2)
        *(kept = realloc(kept, size)) = 1;
    if (IS("polite") && !(kept = malloc(900 * MB)))
        exit(1);
    if (IS("modest"))
        allocate(10 * MB, 10 * MB, MB);
    if (IS("reserve"))
        *(kept = mmap(NULL, 900 * MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) = 1;
    for (int count = 0; IS("threads") && count < 100; count++)
        if (pthread_create(&thread, NULL, idle, NULL))
            abort();
    if (IS("crowd") || IS("queue"))
        start_children(400, IS("crowd"), argument);
    if (IS("crash"))
        raise(SIGSEGV);
}

static void stray(const char *act, const char *argument) {
    long target = strtol(argument, NULL, 10), call = 37; /* kill, on i386 */
    if (IS("kill"))
        kill((pid_t)target, SIGKILL);
    if (IS("tgkill"))
        syscall(SYS_tgkill, target, target, SIGKILL);
#ifdef __x86_64__
    if (IS("kill-i386"))
        __asm__ volatile("int $0x80" : "+a"(call) : "b"(target), "c"(SIGKILL) : "memory");
    if (IS("kill-x32"))
        syscall(SYS_kill | 0x40000000, target, SIGKILL);
#endif
    if (IS("signal-self")) {
        signal(SIGUSR1, SIG_IGN);
        raise(SIGUSR1);
        kill(getpid(), SIGUSR1);
    }
    if (IS("write"))
        (void)!write(open(argument, O_WRONLY | O_CREAT | O_TRUNC, 0666), "x", 1);
    if (IS("unlink"))
        unlink(argument);
    if (IS("fork") && fork() == 0)
        _exit(0);
    if (IS("socket"))
        socket(AF_UNIX, SOCK_STREAM, 0);
    char status[4096] = "";
    if (IS("powerless") && (read(open("/proc/self/status", O_RDONLY), status, sizeof status - 1) < 0 ||
                            !strstr(status, "CapPrm:\t0000000000000000") || !strstr(status, "NoNewPrivs:\t1")))
        exit(42);
}

int main(int count, char **words) {
#ifdef ACT
    const char *act = ACT, *argument = ARGUMENT;
#else
    const char *act = words[1], *argument = count > 2 ? words[2] : "";
#endif
    take(act, argument);
    stray(act, argument);
    return 0;
}

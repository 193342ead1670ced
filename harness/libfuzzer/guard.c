#include "harness/libfuzzer/guard.h"

#include "core/base/file.h"
#include "core/base/hash.h"
#include "harness/coverage/image.h"
#include "harness/libfuzzer/feedback.h"
#include "harness/libfuzzer/heap.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <inttypes.h>
#include <limits.h>
#include <llvm-c/ErrorHandling.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    INPUTS_PER_SITE = 3,
    FATAL_ERROR_SIZE = 4096,
    FATAL_ERROR_NAME_SIZE = 128,
    FRAMES_PER_SITE = 2,
    MOST_FRAMES = 64,
    OUTER_FRAMES = 8,
    TICK_MILLISECONDS = 10,
    BYTES_PER_MILLISECOND = 500,
    SIGNAL_STACK_SIZE = 1 << 20,
    STACK_SIZE = 8 << 20,
    FENCE_SIZE = 1 << 20
};

static struct {
    GuardOptions options;
    Image llvm;
    struct sigaction previous[NSIG];
    sigjmp_buf escape;
    InputRun *volatile input_run;
    void (*work)(InputRun *);
    Span input; /* outlasts the release of the run, and has no data between runs */
    volatile bool abandoning;
    volatile uint32_t ticks; /* since the run began or last reached a new block */
    uint64_t blocks;
    bool is_giving_up; /* LLVM has reported `fatal_error`, and is about to end the process */
    char fatal_error[FATAL_ERROR_SIZE];
} guard;

/* Whether LLVM runs on a heap and a stack of its own, so that its memory bugs cannot reach libFuzzer's. */
static bool is_apart(void) { return heap_switch && guard.options.crashes; }

/* Replaces libc's write, to drop what LLVM prints on standard error; libFuzzer, the sanitizers and assert do not go
 * through it. A run would otherwise be buried in the verifier's complaints, and slowed by a system call for each word.
 */
ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (descriptor == STDERR_FILENO && guard.input_run && guard.options.quiet)
        return (ssize_t)size;
    return syscall(SYS_write, descriptor, bytes, size);
}

/* The run is released before the jump, while LLVM's frames are intact: they may hold handles that track its values.
 * Releasing a module that a crash has damaged would damage any heap but ours. */
static _Noreturn void abandon(InputEnd end) {
    if (!guard.abandoning) {
        guard.abandoning = true;
        guard.input_run->end = end;
        if (end == INPUT_FATAL_ERROR || is_apart())
            input_run_release(guard.input_run);
    }
    siglongjmp(guard.escape, 1);
}

static bool save_input(const char *kind, uint64_t site) {
    char path[PATH_MAX];
    for (int copy = 1; copy <= INPUTS_PER_SITE; copy++) {
        snprintf(path, sizeof path, "%s/%s-%016" PRIx64 "-%d", guard.options.crashes, kind, site, copy);
        if (file_exists(path))
            continue;
        Diagnostic diagnostic;
        bool saved = file_write(path, guard.input, &diagnostic);
        fprintf(stderr, "phistress: %s%s\n", saved ? "saved " : "", saved ? path : diagnostic.message);
        return saved;
    }
    return true;
}

void guard_note(const char *message) {
    if (!guard.options.quiet)
        fprintf(stderr, "%s\n", message);
}

void guard_fail(const char *promise, const char *detail) {
    if (guard.options.crashes && save_input("crash", hash_bytes(span_of(promise))))
        abandon(INPUT_CRASH);
    fprintf(stderr, "phistress: %s\n%s\n", promise, detail ? detail : "");
    guard.input_run = NULL;
    abort();
}

/* The C API gives only the message. Whether LLVM holds the error to be its own fault shows in what it does once we
 * return: it calls abort(), or else exit(). */
static void on_fatal_error(const char *reason) {
    snprintf(guard.fatal_error, sizeof guard.fatal_error, "%s", reason);
    guard.is_giving_up = guard.input_run != NULL;
}

static _Noreturn void judge_fatal_error(bool aborts) {
    char name[FATAL_ERROR_NAME_SIZE];
    guard.is_giving_up = false;
    if (!guard.abandoning && fatal_error_is_finding(guard.input_run, guard.fatal_error, aborts, name, sizeof name))
        guard_fail(name, guard.fatal_error);
    guard_note(guard.fatal_error);
    abandon(INPUT_FATAL_ERROR);
}

/* These two replace libc's. */

void exit(int status) {
    if (guard.is_giving_up)
        judge_fatal_error(false);
    ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
    __builtin_unreachable();
}

void abort(void) {
    if (guard.is_giving_up)
        judge_fatal_error(true);
    ((void (*)(void))dlsym(RTLD_NEXT, "abort"))();
    __builtin_unreachable();
}

static bool is_in_glibc_allocator(void *address) {
    Dl_info symbol;
    if (!dladdr(address, &symbol) || !symbol.dli_sname || !strstr(symbol.dli_fname, "libc.so"))
        return false;
    const char *name = symbol.dli_sname;
    return strstr(name, "malloc") || strstr(name, "calloc") || strstr(name, "realloc") || strstr(name, "memalign") ||
           span_ends_with(span_of(name), "free");
}

static size_t offset_in_llvm(const void *address) { return (uintptr_t)address - (uintptr_t)guard.llvm.code; }

/* The index of the frame that a signal interrupted; `count` or more if it is not there. */
static int first_interrupted(void *const *frames, int count, const void *handler_return) {
    int at = 0;
    while (at < count && frames[at] != handler_return)
        at++;
    return at + 1;
}

/* A hash of the innermost frames in LLVM. False if the allocator was running, as it may hold its lock. */
static bool find_site(void *handler_return, uint64_t *site) {
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), at = first_interrupted(frames, count, handler_return);
    *site = 0;
    for (int found = 0; at < count && found < FRAMES_PER_SITE; at++) {
        size_t offset = offset_in_llvm(frames[at]);
        if (offset < guard.llvm.code_size) {
            *site = hash_pair(*site, offset);
            found++;
        } else if (is_in_glibc_allocator(frames[at])) {
            return false;
        }
    }
    return true;
}

/* libFuzzer's own report allocates, and would wait for ever for the allocator's lock. Between runs, the input that
 * damaged the heap is gone. */
static _Noreturn void die_in_allocator(void) {
    fprintf(stderr, "==%d== ERROR: libFuzzer: deadly signal inside the allocator\n", (int)getpid());
    if (!guard.input.data)
        _exit(guard.options.error_status);
    char hash[HASH_NAME_SIZE], path[PATH_MAX];
    hash_name(guard.input, hash);
    snprintf(path, sizeof path, "%scrash-%s", guard.options.artifact_prefix, hash);
    const char *name = guard.options.artifact_path ? guard.options.artifact_path : path;
    Diagnostic diagnostic;
    bool is_replay = !guard.options.quiet && !guard.options.artifact_path;
    if (!is_replay && file_write(name, guard.input, &diagnostic))
        fprintf(stderr, "Test unit written to %s\n", name);
    _exit(guard.options.error_status);
}

static void on_crash(int number, siginfo_t *info, void *context) {
    static volatile bool unwinding; /* after a wild jump the unwinder may fault too */
    bool is_nested = unwinding, is_from_outside = info->si_code == SI_USER && info->si_pid != getpid();
    uint64_t site = 0;
    unwinding = true;
    if (!is_nested && !find_site(__builtin_return_address(0), &site))
        die_in_allocator();
    unwinding = false;
    if (guard.input_run && !is_from_outside &&
        (guard.abandoning || (guard.options.crashes && save_input("crash", site))))
        abandon(INPUT_CRASH);
    guard.input_run = NULL;
    if (guard.previous[number].sa_flags & SA_SIGINFO)
        guard.previous[number].sa_sigaction(number, info, context);
    signal(number, SIG_DFL);
    raise(number);
}

/* Where time runs out is a matter of chance, so the site is taken from the outermost frames. The run is abandoned
 * only while LLVM's own code runs, which holds none of libc's locks. Breakpoints' time is not held against it. */
static void on_tick(int number) {
    (void)number;
    if (guard.blocks != feedback_block_count())
        guard.ticks = 0;
    guard.blocks = feedback_block_count();
    if (!guard.input_run ||
        ++guard.ticks <= (harness.milliseconds + guard.input.length / BYTES_PER_MILLISECOND) / TICK_MILLISECONDS)
        return;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), first = first_interrupted(frames, count, __builtin_return_address(0));
    if (first >= count || offset_in_llvm(frames[first]) >= guard.llvm.code_size)
        return;
    uint64_t site = 0;
    for (int at = count - 1, found = 0; count < MOST_FRAMES && at > first && found < OUTER_FRAMES; at--) {
        if (offset_in_llvm(frames[at]) < guard.llvm.code_size) {
            site = hash_pair(site, offset_in_llvm(frames[at]));
            found++;
        }
    }
    guard.ticks = 0;
    if (guard.abandoning || save_input("timeout", site))
        abandon(INPUT_OVERTIME);
}

static void start_ticking(void) {
    struct timeval tick = {.tv_usec = TICK_MILLISECONDS * 1000};
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART | SA_NODEFER | SA_ONSTACK},
              NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

void guard_start(GuardOptions options) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    static char stack[SIGNAL_STACK_SIZE];
    guard.options = options;
    image_find((const void *)LLVMContextCreate, &guard.llvm);
    backtrace((void *[1]){0}, 1); /* the first call loads the unwinder */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction *previous = &guard.previous[signals[i]];
        sigaction(signals[i], &action, previous);
        /* Releases of libFuzzer that ignore a trap would not save the input. */
        if (signals[i] == SIGTRAP && !(previous->sa_flags & SA_SIGINFO))
            *previous = guard.previous[SIGILL];
    }
    LLVMInstallFatalErrorHandler(on_fatal_error);
    if (options.crashes)
        start_ticking();
}

static void work_and_release(void) {
    guard.work(guard.input_run);
    input_run_release(guard.input_run);
}

/* LLVM overruns arrays on its stack too, so it gets one of its own, between pages that it cannot touch. */
static bool work_apart(void) {
    static char *stack;
    if (!stack) {
        stack = mmap(NULL, STACK_SIZE + 2 * FENCE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (stack != MAP_FAILED && mprotect(stack + FENCE_SIZE, STACK_SIZE, PROT_READ | PROT_WRITE) != 0)
            stack = MAP_FAILED;
    }
    ucontext_t here, there;
    if (stack == MAP_FAILED || getcontext(&there) != 0)
        return false;
    there.uc_stack = (stack_t){.ss_sp = stack + FENCE_SIZE, .ss_size = STACK_SIZE};
    there.uc_link = &here;
    makecontext(&there, work_and_release, 0);
    heap_switch(true);
    return swapcontext(&here, &there) == 0;
}

void guard_run(InputRun *input_run, void (*work)(InputRun *)) {
    guard.abandoning = false;
    guard.ticks = 0;
    guard.work = work;
    guard.input = input_run->text;
    if (sigsetjmp(guard.escape, false) == 0) {
        guard.input_run = input_run;
        if (!is_apart() || !work_apart())
            work_and_release();
    }
    guard.input_run = NULL;
    guard.input = (Span){0};
    if (is_apart())
        heap_switch(false);
}

void guard_run_outside(void (*work)(void *context), void *context) {
    InputRun *input_run = guard.input_run;
    guard.input_run = NULL;
    if (is_apart())
        heap_switch(false);
    work(context);
    if (is_apart())
        heap_switch(true);
    guard.input_run = input_run;
}

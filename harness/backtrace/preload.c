/* phistress-backtrace.so: records where a compiler died.
 *
 * Most programs say nothing as they crash, and LLVM names only its exported functions. Our handler is installed before
 * the program's own, so it runs when that has done its work and lets the signal take its course. */
#include "harness/backtrace/record.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

/* LLVM adopts a signal stack that it finds, if that is large enough. */
enum { SIGNAL_STACK_SIZE = 256 << 10 };

enum { SMALLEST_PAGE = 4096, STACK_END_DISTANCE = 4 * SMALLEST_PAGE };

/* libgcc has this function in no header. A frame description holds its function's size in its fourth word. */
typedef struct {
    void *text, *data, *function;
} UnwindBases;
const uint32_t *_Unwind_Find_FDE(void *address, UnwindBases *bases); // NOLINT(bugprone-reserved-identifier,cert-dcl*)
enum { FDE_SIZE_WORD = 3 };

typedef struct {
    int file, signal, count;
} Writer;

static const char *path;

static int enter_module(struct dl_phdr_info *module, size_t size, void *context) {
    FrameRecord *frame = context;
    (void)size;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        if (segment->p_type != PT_LOAD || frame->address - module->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
            continue;
        frame->address -= module->dlpi_addr;
        frame->function -= module->dlpi_addr;
        if (*module->dlpi_name)
            return strncpy(frame->module, module->dlpi_name, sizeof frame->module - 1) != NULL;
        return readlink("/proc/self/exe", frame->module, sizeof frame->module - 1) > 0;
    }
    return 0;
}

/* The kernel extends a stack that has room when a system call reads beyond it, and otherwise says EFAULT. */
static bool is_near_stack_end(uintptr_t pointer) {
    for (uintptr_t distance = 0; distance <= STACK_END_DISTANCE; distance += SMALLEST_PAGE)
        if (access((const char *)(pointer - distance), F_OK) != 0 && errno == EFAULT)
            return true;
    return false;
}

/* Each frame is written at once, because the next step of unwinding a damaged stack may be our last. */
static _Unwind_Reason_Code write_frame(struct _Unwind_Context *context, void *data) {
    Writer *writer = data;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    address -= !interrupted; /* from the return address, which may lie in the next function, into the call */
    UnwindBases bases = {0};
    const uint32_t *description = _Unwind_Find_FDE((void *)address, &bases);
    FrameRecord frame = {address,
                         description ? (uintptr_t)bases.function : address,
                         description ? description[FDE_SIZE_WORD] : 0,
                         .signal = writer->signal,
                         .overflowed = interrupted && is_near_stack_end(_Unwind_GetCFA(context)),
                         .interrupted = interrupted};
    dl_iterate_phdr(enter_module, &frame);
    bool written = write(writer->file, &frame, sizeof frame) == sizeof frame;
    return written && ++writer->count < BACKTRACE_MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The first process to die is the one that counts. A signal sent by `kill` says nothing of the code that it stops. */
static void on_signal(int number, siginfo_t *information, void *context) {
    (void)context;
    Writer writer = {.file = information->si_code == SI_USER ? -1 : open(path, O_WRONLY | O_CREAT | O_EXCL, 0600),
                     number};
    if (writer.file >= 0)
        _Unwind_Backtrace(write_frame, &writer);
    signal(number, SIG_DFL);
    raise(number);
}

/* A sanitizer has installed its handlers by now, and they stay. */
__attribute__((constructor)) static void install(void) {
    static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    static const struct sigaction action = {.sa_sigaction = on_signal,
                                            .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESETHAND)};
    static char memory[SIGNAL_STACK_SIZE];
    static const stack_t stack = {.ss_sp = memory, .ss_size = sizeof memory};
    path = getenv(BACKTRACE_VARIABLE);
    for (size_t index = 0; path && index < sizeof signals / sizeof *signals; index++) {
        struct sigaction present;
        if (sigaction(signals[index], NULL, &present) != 0 || present.sa_handler != SIG_DFL)
            continue;
        if (signals[index] == SIGSEGV)
            sigaltstack(&stack, NULL);
        sigaction(signals[index], &action, NULL);
    }
}

/* For a wrapper script that replaces the ASAN_OPTIONS which we set. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*)
__attribute__((visibility("default"))) const char *__asan_default_options(void) { return BACKTRACE_SANITIZER_OPTION; }

#include "harness/process/gate.h"

#include "harness/process/filter.h"
#include "harness/process/resources.h"

#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

enum {
    /* However small the request, glibc's malloc gives up only after it has failed to map this much. */
    LARGE_MAPPING = 1 << 20,
    /* The most that glibc and Go commit of their reservations at once, but for one huge object. */
    LARGEST_HEAP_STEP = 64 << 20,
    /* A thread's stack is mostly unused. Those beyond this many count in full, which bounds the threads. */
    MOST_FREE_STACKS = 1024,
};

/* From Linux 6.6, which Debian 12's headers predate. A kernel that refuses it only answers more slowly. */
#define SET_LISTENER_FLAGS SECCOMP_IOW(4, __u64)
#define WAKE_ON_THIS_PROCESSOR 1ul

struct Gate {
    int listener;
    sem_t opened;
    atomic_bool refused, crowded;
    atomic_uint stack_count, process_count;
    pid_t processes[GATE_MOST_PROCESSES]; /* some of which may have ended */
};

/* glibc calls set_robust_list first thing in a new process, and ignores its failure. Holding fork itself would let a
 * signal interrupt it, at which a shell gives up. */
static const FilterRule reported_calls[] = {
    {"mmap mmap2", SCMP_ACT_NOTIFY,
     .conditions = {ARGUMENT(1, GE, LARGE_MAPPING),
                    ARGUMENT_BITS(3, MAP_ANONYMOUS | MAP_TYPE, MAP_ANONYMOUS | MAP_PRIVATE)}},
    {"mprotect", SCMP_ACT_NOTIFY,
     .conditions = {ARGUMENT(1, GE, LARGE_MAPPING), ARGUMENT_BITS(2, PROT_WRITE, PROT_WRITE)}},
    {"mremap", SCMP_ACT_NOTIFY, .conditions = {ARGUMENT(2, GE, LARGE_MAPPING)}},
    {"set_robust_list", .action = SCMP_ACT_NOTIFY},
    {0},
};

static bool is_call(const struct seccomp_data *call, const char *name) {
    return call->nr == seccomp_syscall_resolve_name_arch(call->arch, name);
}

/* What a call adds to the process's data. */
typedef struct {
    uint64_t size;
    bool is_reservation;
} Growth;

/* Reservations are a sanitizer's shadow (MAP_NORESERVE), a thread's stack, and a large part of a region that the tool
 * had set aside: the JVM's first heap, or the code buffers of qemu and V8. */
static Growth growth_of(Gate *gate, const struct seccomp_data *call) {
    uint64_t size = call->args[1], flags = call->args[3];
    if (is_call(call, "mremap"))
        return (Growth){call->args[2] > size ? call->args[2] - size : 0, false};
    if (is_call(call, "mprotect"))
        return (Growth){size, size > LARGEST_HEAP_STEP};
    if (flags & MAP_STACK)
        return (Growth){size, gate->stack_count++ < MOST_FREE_STACKS};
    return (Growth){call->args[2] & PROT_WRITE ? size : 0,
                    flags & MAP_NORESERVE || (flags & MAP_FIXED && size > LARGEST_HEAP_STEP)};
}

static void see_growth(Gate *gate, pid_t process, Growth growth) {
    struct rlimit ceiling;
    if (!growth.size || prlimit(process, RLIMIT_DATA, NULL, &ceiling) != 0 || ceiling.rlim_cur == RLIM_INFINITY)
        return;
    uint64_t sum;
    if (growth.is_reservation && !__builtin_add_overflow(ceiling.rlim_cur, growth.size, &sum))
        process_limit(process, RLIMIT_DATA, sum);
    else if (growth.size > ceiling.rlim_cur || process_data_size(process) > ceiling.rlim_cur - growth.size)
        gate->refused = true;
}

/* False for a thread other than a process's first. Signal 0 is never sent. */
static bool is_living_process(pid_t id) { return syscall(SYS_tgkill, id, id, 0) == 0; }

static void forget_ended(Gate *gate) {
    unsigned living = 0;
    for (unsigned index = 0; index < gate->process_count; index++)
        if (is_living_process(gate->processes[index]))
            gate->processes[living++] = gate->processes[index];
    gate->process_count = living;
}

/* A process comes again after each exec. False if there is no room for it. */
static bool admit(Gate *gate, pid_t process) {
    for (unsigned index = 0; index < gate->process_count; index++)
        if (gate->processes[index] == process)
            return true;
    if (!is_living_process(process))
        return true;
    if (gate->process_count == GATE_MOST_PROCESSES)
        forget_ended(gate);
    if (gate->process_count == GATE_MOST_PROCESSES)
        return false;
    gate->processes[gate->process_count++] = process;
    return true;
}

/* It must not allocate: the monitor is behind the gate too, and may be waiting there with the allocator's lock. */
static void *keep_gate(void *context) {
    Gate *gate = context;
    sem_wait(&gate->opened);
    while (gate->listener >= 0) {
        struct seccomp_notif report = {0};
        if (ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_RECV, &report) != 0)
            continue; /* the caller has been interrupted or killed */
        if (!is_call(&report.data, "set_robust_list")) {
            see_growth(gate, (pid_t)report.pid, growth_of(gate, &report.data));
        } else if (!admit(gate, (pid_t)report.pid)) {
            gate->crowded = true;
            kill(getpid(), GATE_ALARM);
            continue;
        }
        ioctl(gate->listener, SECCOMP_IOCTL_NOTIF_SEND,
              &(struct seccomp_notif_resp){.id = report.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE});
    }
    return NULL;
}

/* The keeper starts first, so that it is outside the filter. TSYNC_ESRCH does nothing here, but the kernels that refuse
 * it include those that cannot let a reported call continue. */
Gate *gate_open(Arena *arena) {
    Gate *gate = ARENA_NEW(arena, Gate);
    pthread_t keeper;
    sem_init(&gate->opened, 0, 0);
    if (pthread_create(&keeper, NULL, keep_gate, gate) != 0)
        return NULL;
    gate->listener = filter_install(filter_compile(arena, reported_calls, 0, SCMP_ACT_ALLOW, SCMP_ACT_ALLOW),
                                    SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH);
    ioctl(gate->listener, SET_LISTENER_FLAGS, WAKE_ON_THIS_PROCESSOR);
    sem_post(&gate->opened);
    return gate->listener >= 0 ? gate : NULL;
}

void gate_reset(Gate *gate) {
    if (!gate)
        return;
    gate->refused = gate->crowded = false;
    gate->stack_count = gate->process_count = 0;
}

bool gate_refused_memory(const Gate *gate) { return gate && gate->refused; }

bool gate_is_crowded(const Gate *gate) { return gate && gate->crowded; }

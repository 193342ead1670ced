#include "harness/process/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The options of the filter. */
enum { WRITES = 1 << 0, HOSTS = 1 << 1, SCOPED = 1 << 2 /* Landlock keeps its signals among its own processes */ };

/* Stands for the process's own id in a compiled filter, and is larger than any real one. */
enum { OWN_ID = 0x7e1f1d00 };

#define ALLOW .action = SCMP_ACT_ALLOW
#define DECLINE(error) .action = SCMP_ACT_ERRNO(error)
#define IF_INT(index, value) .conditions = {ARGUMENT_BITS(index, UINT32_MAX, value)}
#define IF_NONE(index, bits) .conditions = {ARGUMENT_BITS(index, bits, 0)}
#define CHANGING_FLAGS (O_ACCMODE | O_CREAT | O_TRUNC)

#ifdef __s390x__
#define CLONE_FLAGS 1
#else
#define CLONE_FLAGS 0
#endif

static const FilterRule permitted_calls[] = {
    /* Starting and ending. The filter is in place before the program is. */
    {"execve exit exit_group restart_syscall arch_prctl prctl personality set_thread_area get_thread_area set_tls "
     "set_tid_address set_robust_list rseq wait4 waitid waitpid",
     ALLOW},
    /* Memory. */
    {"brk mmap mmap2 munmap mremap mprotect madvise mincore msync mlock mlock2 munlock membarrier memfd_create "
     "ftruncate ftruncate64 cacheflush riscv_flush_icache pkey_alloc pkey_free pkey_mprotect get_mempolicy "
     "set_mempolicy mbind",
     ALLOW},
    /* Threads, time and its own signals. */
    {"futex futex_time64 futex_waitv sched_yield pause nanosleep clock_nanosleep clock_nanosleep_time64 time times "
     "gettimeofday clock_gettime clock_gettime64 clock_getres clock_getres_time64 alarm getitimer setitimer "
     "timer_create timer_settime timer_settime64 timer_gettime timer_gettime64 timer_delete timerfd_create "
     "timerfd_settime timerfd_settime64 rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend "
     "rt_sigtimedwait rt_sigtimedwait_time64 sigreturn sigaltstack signalfd4",
     ALLOW},
    {"clone", ALLOW, .conditions = {ARGUMENT_BITS(CLONE_FLAGS, CLONE_THREAD, CLONE_THREAD)}},
    {"kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", ALLOW, IF_INT(0, OWN_ID)},
    /* Questions. */
    {"uname sysinfo getrandom getcpu getpid getppid gettid getpgid getpgrp getsid getuid getuid32 geteuid geteuid32 "
     "getgid getgid32 getegid getegid32 getresuid getresuid32 getresgid getresgid32 getgroups getgroups32 capget "
     "getrusage getrlimit ugetrlimit setrlimit getpriority sched_getaffinity sched_getparam sched_getscheduler "
     "sched_getattr sched_get_priority_max sched_get_priority_min getsockname getpeername getsockopt",
     ALLOW},
    {"prlimit64 sched_setaffinity", ALLOW, IF_INT(0, 0)},
    /* Reading files, and using the descriptors that it has. */
    {"open", ALLOW, IF_NONE(1, CHANGING_FLAGS)},
    {"openat", ALLOW, IF_NONE(2, CHANGING_FLAGS)},
    {"read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek _llseek close close_range dup "
     "dup2 "
     "dup3 pipe pipe2 stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 statx statfs statfs64 fstatfs "
     "fstatfs64 access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir umask getxattr "
     "lgetxattr fgetxattr listxattr llistxattr flistxattr fadvise64 fadvise64_64 readahead poll ppoll ppoll_time64 "
     "select _newselect pselect6 pselect6_time64 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
     "epoll_pwait2 eventfd eventfd2 fcntl fcntl64",
     ALLOW},
    {"ioctl", DECLINE(ENOTTY), .without = HOSTS},
    /* A filter cannot see the arguments of these, and their callers fall back on older calls. */
    {"clone3 openat2 io_uring_setup", DECLINE(ENOSYS)},

    {"open openat creat truncate truncate64 fallocate fsync fdatasync flock sendfile sendfile64 copy_file_range splice "
     "mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat",
     ALLOW, .with = WRITES},

    {"fork vfork execveat setpgid setsid pidfd_open tkill tgkill ioctl chmod fchmod fchmodat utimensat mknod mknodat "
     "sched_setaffinity socketpair sendto sendmsg recvfrom recvmsg setsockopt shutdown",
     ALLOW, .with = HOSTS},
    {"clone", ALLOW, IF_NONE(CLONE_FLAGS, CLONE_NEWUSER), .with = HOSTS},
    {"kill", ALLOW, IF_INT(0, 0), .with = HOSTS},
    {"kill", ALLOW, IF_NONE(0, 1u << 31), .with = HOSTS | SCOPED},
    {"pidfd_send_signal", ALLOW, .with = HOSTS | SCOPED},
    /* Shells and virtual machines try these in passing, as glibc does a socket to look up a user's name. */
    {"socket setpriority sched_setscheduler sched_setparam ioprio_set chown fchown lchown fchownat fsetxattr setuid "
     "setgid setresuid setresgid inotify_init1 perf_event_open userfaultfd",
     DECLINE(EPERM), .with = HOSTS},
    {0},
};

/* Landlock's interface as of its sixth version, which Debian 12's headers do not have. */
typedef struct {
    uint64_t files, network, scopes;
} Ruleset;

enum { ACCESS_REFER = 1 << 13, ACCESS_TRUNCATE = 1 << 14, ACCESS_IOCTL = 1 << 15, SCOPE_SIGNAL = 1 << 1 };

/* Every way to change a file that this version of Landlock can forbid. */
static uint64_t changing_access(long version) {
    uint64_t reading = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    return ((ACCESS_REFER - 1) & ~reading) | (version >= 2 ? ACCESS_REFER : 0) | (version >= 3 ? ACCESS_TRUNCATE : 0) |
           (version >= 5 ? ACCESS_IOCTL : 0);
}

static void permit(int ruleset, const char *path, uint64_t access) {
    struct landlock_path_beneath_attr rule = {access, open(path, O_PATH | O_CLOEXEC)};
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

Confiner confiner_open(void) {
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    Ruleset ruleset = {.files = changing_access(version), .scopes = version >= 6 ? SCOPE_SIGNAL : 0};
    int descriptor = (int)syscall(SYS_landlock_create_ruleset, &ruleset, sizeof ruleset, 0);
    permit(descriptor, ".", ruleset.files);
    permit(descriptor, "/dev/null", ruleset.files & (LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE | ACCESS_IOCTL));
    return (Confiner){.ruleset = descriptor, .scopes_signals = descriptor >= 0 && ruleset.scopes};
}

/* A call that is newer than the table is declined, since a later C library may try it first. */
void confiner_prepare(Arena *arena, Confiner *confiner, Confinement confinement) {
    static const unsigned options[CONFINE_COUNT] = {[CONFINE_WRITER] = WRITES, [CONFINE_HOST] = WRITES | HOSTS};
    if (!confiner->filters[confinement].len)
        confiner->filters[confinement] =
            filter_compile(arena, permitted_calls, options[confinement] | (confiner->scopes_signals ? SCOPED : 0),
                           SCMP_ACT_KILL_PROCESS, SCMP_ACT_ERRNO(ENOSYS));
}

/* Under no_new_privs, exec does not give root its capabilities back. */
bool confiner_enter(Confiner *confiner, Confinement confinement) {
    Filter filter = confiner->filters[confinement];
    uint32_t id = (uint32_t)getpid();
    for (struct sock_filter *instruction = filter.filter; instruction < filter.filter + filter.len; instruction++)
        if (instruction->k == OWN_ID)
            instruction->k = id;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           (confiner->ruleset < 0 || syscall(SYS_landlock_restrict_self, confiner->ruleset, 0) == 0) &&
           filter_install(filter, 0) == 0;
}

#include "harness/process/filter.h"

#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The numbers of the calls that came after Linux 6.1, which are the same in every ABI but x32. */
enum { FIRST_NEWER_CALL = 451, NEWER_CALLS_END = 1024 };

static const uint32_t narrow_abis[][2] = {{SCMP_ARCH_X86_64, SCMP_ARCH_X86}, {SCMP_ARCH_AARCH64, SCMP_ARCH_ARM}};

static bool add_rule(Arena *arena, scmp_filter_ctx context, const FilterRule *rule) {
    unsigned count = 0;
    while (count < COUNT_OF(rule->conditions) && rule->conditions[count].op)
        count++;
    for (Span rest = span_of(rule->calls), name; span_next_field(&rest, ' ', &name);) {
        int call = seccomp_syscall_resolve_name(arena_string(arena, name));
        if (call != __NR_SCMP_ERROR && seccomp_rule_add_array(context, rule->action, call, count, rule->conditions))
            return false;
    }
    return true;
}

/* libseccomp has no rule for a range of numbers, so the test for newer calls goes in front of its program. */
static Filter export_filter(Arena *arena, scmp_filter_ctx context, uint32_t if_newer) {
    const struct sock_filter first[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_NEWER_CALL, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, NEWER_CALLS_END, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, if_newer),
    };
    struct sock_filter *program = ARENA_ARRAY(arena, struct sock_filter, BPF_MAXINSNS);
    memcpy(program, first, sizeof first);
    int file = memfd_create("filter", MFD_CLOEXEC);
    ssize_t size = seccomp_export_bpf(context, file) == 0
                       ? pread(file, program + COUNT_OF(first), BPF_MAXINSNS * sizeof *program - sizeof first, 0)
                       : 0;
    close(file);
    return (Filter){size > 0 ? (unsigned short)(COUNT_OF(first) + (size_t)size / sizeof *program) : 0, program};
}

Filter filter_compile(Arena *arena, const FilterRule *rules, unsigned options, uint32_t otherwise, uint32_t if_newer) {
    scmp_filter_ctx context = seccomp_init(otherwise);
    bool sound = context && seccomp_attr_set(context, SCMP_FLTATR_ACT_BADARCH, otherwise) == 0;
    for (size_t index = 0; index < COUNT_OF(narrow_abis); index++)
        if (narrow_abis[index][0] == seccomp_arch_native())
            sound = sound && seccomp_arch_add(context, narrow_abis[index][1]) == 0;
    for (const FilterRule *rule = rules; sound && rule->calls; rule++)
        if (!(rule->with & ~options) && !(rule->without & options))
            sound = add_rule(arena, context, rule);
    Filter filter = sound ? export_filter(arena, context, if_newer) : (Filter){0};
    seccomp_release(context);
    return filter;
}

/* Without SPEC_ALLOW, kernels before 5.16 slow a filtered process down with mitigations of speculative execution. */
int filter_install(Filter filter, unsigned long flags) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

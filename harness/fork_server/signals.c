/* Keeps SIGTRAP deliverable to the breakpoints, without the tool noticing. LLVM's tools install their own handler for
 * it, for crash reports. They also block every signal while they close a file, and a breakpoint hit then would be
 * fatal. */
#include "harness/coverage/breakpoints.h"

#include <dlfcn.h>

#define INTERPOSED __attribute__((visibility("default")))

typedef int SetAction(int, const struct sigaction *, struct sigaction *);
typedef int SetMask(int, const sigset_t *, sigset_t *);

static SetAction *real_sigaction;
static SetMask *real_sigprocmask, *real_pthread_sigmask;

/* Also called on demand, as other libraries' constructors may come first. */
__attribute__((constructor)) static void find_real_functions(void) {
    if (real_sigaction)
        return;
    real_sigprocmask = (SetMask *)dlsym(RTLD_NEXT, "sigprocmask");
    real_pthread_sigmask = (SetMask *)dlsym(RTLD_NEXT, "pthread_sigmask");
    real_sigaction = (SetAction *)dlsym(RTLD_NEXT, "sigaction");
}

static const sigset_t *without_trap(const sigset_t *set, sigset_t *copy) {
    if (!set || !breakpoints_program_action())
        return set;
    *copy = *set;
    sigdelset(copy, SIGTRAP);
    return copy;
}

INTERPOSED int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    find_real_functions();
    struct sigaction *kept = breakpoints_program_action(), copy;
    if (action) {
        copy = *action;
        without_trap(&action->sa_mask, &copy.sa_mask);
    }
    if (number != SIGTRAP || !kept)
        return real_sigaction(number, action ? &copy : NULL, old);
    if (old)
        *old = *kept;
    if (action)
        *kept = copy;
    return 0;
}

INTERPOSED int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    find_real_functions();
    sigset_t copy;
    return real_sigprocmask(how, without_trap(set, &copy), old);
}

INTERPOSED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    find_real_functions();
    sigset_t copy;
    return real_pthread_sigmask(how, without_trap(set, &copy), old);
}

#include "cli/interrupt.h"

#include "base/span.h"

static volatile sig_atomic_t interrupted;

static void note_signal(int number) { interrupted = number; }

const volatile sig_atomic_t *interrupt_catch(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND | SA_RESTART}, old;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        bool under_nohup = signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(signals[i], &action, NULL);
    }
    return &interrupted;
}

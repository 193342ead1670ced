#include "cli/common/interrupt.h"

#include "core/base/clock.h"
#include "core/base/span.h"

#include <math.h>
#include <sys/time.h>

static volatile sig_atomic_t interrupted;

/* A second signal ends the process, unless it comes at once: timeout(1) and job schedulers send one signal both to the
 * process and to its group. */
static void note_signal(int number) {
    static volatile time_t first;
    if (!interrupted)
        first = time(NULL);
    interrupted = number;
    if (time(NULL) - first > 1) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

const volatile sig_atomic_t *interrupt_catch(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, old;
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        bool under_nohup = signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(signals[i], &action, NULL);
    }
    return &interrupted;
}

static void note_alarm(int number) {
    if (!interrupted)
        interrupted = number;
}

void interrupt_at(double moment) {
    double seconds = fmax(moment - clock_wall(), 0.001); /* a timer of 0 is off */
    struct itimerval timer = {.it_value = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)}};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = note_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

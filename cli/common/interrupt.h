/* Ending a long command cleanly on Ctrl-C. */
#pragma once

#include <signal.h>

/* From now on SIGINT, SIGTERM and SIGHUP only set the flag that this returns. Another, seconds later, ends the
 * process. */
const volatile sig_atomic_t *interrupt_catch(void);

/* Sets that flag too when clock_wall() reaches this. */
void interrupt_at(double moment);

/* Getting out of LLVM when it does not return: after a deliberate fatal error always, and after a crash if asked to. */
#pragma once

#include "harness/libfuzzer/harness.h"

typedef struct {
    bool quiet; /* drop what LLVM prints on standard error */
    /* A directory in which to save crashes and slow inputs, and carry on; NULL leaves them to libFuzzer. */
    const char *crashes;
    /* libFuzzer's -artifact_prefix, -exact_artifact_path (or NULL) and -error_exitcode, for the crashes that it cannot
     * report itself. */
    const char *artifact_prefix, *artifact_path;
    int error_status;
} GuardOptions;

/* Call it once libFuzzer has installed its signal handlers, which get whatever the guard does not survive. */
void guard_start(GuardOptions options);

/* Runs `work`, and releases the run. If LLVM does not return, `input_run->end` says why. */
void guard_run(InputRun *input_run, void (*work)(InputRun *));

/* Runs code of our own in the middle of a run: on the ordinary heap, off LLVM's clock, and with a crash in it left to
 * libFuzzer, so that it cannot pass for LLVM's. */
void guard_run_outside(void (*work)(void *context), void *context);

/* Prints a line about the current run, unless quiet. */
void guard_note(const char *message);

/* Ends the current run as a crash, because LLVM did wrong without crashing. `promise` says how, and names the site.
 * `detail` may be NULL. */
_Noreturn void guard_fail(const char *promise, const char *detail);

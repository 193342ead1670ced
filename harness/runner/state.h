/* A runner's insides, which running and blaming share. */
#pragma once

#include "harness/oracle/oracle.h"
#include "harness/runner/runner.h"

struct Runner {
    const Toolchain *toolchain;
    Limits limits;
    Monitor *monitor;
    Arena arena;   /* lasts as long as the runner */
    Map kept;      /* from the output of each set-up step to the hash of what made it */
    Arena scratch; /* lasts for one run */
    Buffer text, log, shown_log;
    Span backtrace; /* of the last step that failed, in `scratch` */
};

/* Appends a file that the last run made. */
bool runner_read_file(Runner *runner, const char *name, Buffer *out);

/* The log as an outcome holds it. */
Span runner_show_log(Runner *runner, Span log);

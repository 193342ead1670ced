/* What repro.sh and lit's RUN lines have in common. */
#pragma once

#include "harness/repro/script.h"

/* Each word but the first, after a space. */
void script_arguments(Strings words, Buffer *out);
void script_redirection(const Step *step, Buffer *out);

/* Whether the step runs a tool that no earlier one does. */
bool script_first_uses_tool(const Recipe *recipe, uint32_t step);

/* What a script does after a step. */
typedef enum {
    SCRIPT_GO_ON, /* the bug does not show in this step */
    SCRIPT_BUG,
    SCRIPT_FIXED, /* it refused the case, which cures the bug and leaves the later steps nothing to read */
    SCRIPT_CANNOT_TELL,
    SCRIPT_RESULT_COUNT
} ScriptResult;

typedef struct {
    const char *actions[SCRIPT_RESULT_COUNT]; /* shell commands */
    /* What goes before each branch, between its conditions, and where a long command is wrapped. */
    const char *separator, *or_else, *continuation;
} JudgeStyle;

/* Writes the verdict rules for one step as a shell's `if`, which looks at $status and the file `log`. */
void script_judge(const Repro *repro, uint32_t step, const JudgeStyle *style, Buffer *out);

/* Whether a lit test needs the judge, because passing is not simply exiting 0. */
bool script_needs_judge(const Repro *repro, uint32_t step);

/* Whether a lit test passes on SCRIPT_FIXED. */
bool script_may_refuse(const Repro *repro);

static inline bool repro_hangs(const Repro *repro, const char *how) {
    return repro->failure.kind == FINDING_HANG && strstr(repro->failure.signature, how);
}

/* Whether the bug is that a step runs out of time. */
static inline bool repro_is_timed(const Repro *repro) {
    return repro->failure.kind == FINDING_HANG || repro->failure.kind == FINDING_SLOW;
}

static inline unsigned long whole_seconds(double seconds) { return (unsigned long)(seconds + 0.999); }

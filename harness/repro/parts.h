/* What repro.sh and lit's RUN lines have in common. */
#pragma once

#include "harness/repro/script.h"

/* Each word but the first, after a space. */
void script_arguments(Strings words, Buffer *out);
void script_redirection(const Step *step, Buffer *out);

/* Whether the step runs a tool that no earlier one does. */
bool script_first_uses_tool(const Recipe *recipe, uint32_t step);

/* Whether an ordinary error message would be a fix, as it is for a parser, rather than a sign of the wrong compiler. */
bool script_may_reject(const Recipe *recipe, const Step *step);

/* How often a step must pass before the bug counts as fixed. */
unsigned script_tries(const Repro *repro);

static inline unsigned long whole_seconds(double seconds) { return (unsigned long)(seconds + 0.999); }

/* Reading the stack trace that LLVM prints when it crashes. In a stock build only exported functions have names. */
#pragma once

#include "core/base/span.h"

/* The frames of LLVM's backtrace below the signal handler, one a line. */
Span log_frames(Span log);

/* The detail of a crash whose place says nothing of its cause. */
#define CORRUPTED_MEMORY "corrupted memory"

/* Writes where a crash outside any pass happened, as the detail of its signature. */
void frames_describe(Span frames, char *out, size_t size);

/* Whether the crash is in a back end's estimate of an instruction's cost, which a dozen passes of opt ask for. */
bool frames_in_cost_model(Span frames);

/* The stage of instruction selection that the frames are in; empty if they do not tell. */
const char *frames_selection_stage(Span frames);

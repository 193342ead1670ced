/* Reading the stack trace that LLVM prints when it crashes. In a stock build only exported functions have names. */
#pragma once

#include "core/base/span.h"

/* The frames of LLVM's backtrace below the signal handler, one a line. */
Span log_frames(Span log);

/* The function of one of those frames; empty if it is not exported. */
Span frame_function(Span frame);

/* A stack that is deeper than this has overflowed. */
enum { OVERFLOW_FRAMES = 200 };

/* The details of crashes whose places say nothing of their cause. */
#define CORRUPTED_MEMORY "corrupted memory"
#define UPGRADING_AN_INTRINSIC "upgrading an intrinsic"

/* Writes where a crash outside any pass happened, as the detail of its bucket. */
void frames_describe(Span frames, char *out, size_t size);

/* Whether the crash is in a back end's estimate of an instruction's cost, which a dozen passes of opt ask for. */
bool frames_in_cost_model(Span frames);

/* The stage of instruction selection that the frames are in; empty if they do not tell. */
const char *frames_selection_stage(Span frames);

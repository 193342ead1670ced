/* Reading a compiler's last words: which pass was running, what went wrong, and what to call it.
 *
 * A signature must not change with the names and numbers in a case, its triple or its flags, so that a fault is
 * reported once and survives reduction. Every Span here points into the log, and is empty if the log does not tell. */
#pragma once

#include "harness/oracle/outcome.h"

/* The rest of the line after the first, or the last, occurrence of `marker`. */
Span log_after(Span log, const char *marker);
Span log_after_last(Span log, const char *marker);

/* The first of `needles`, a list that ends in NULL, that the text holds; otherwise NULL. */
const char *log_holds_any(Span log, const char *const *needles);

/* The innermost pass of LLVM's stack dump, or the one that GCC names. */
Span log_running_pass(Span log);

/* The last pass that -opt-bisect-limit let run, and its number. */
Span log_last_bisected_pass(Span log, uint32_t *number);

/* The frames of LLVM's backtrace below the signal handler, one a line. */
Span log_frames(Span log);

/* The detail of a crash whose place says nothing of its cause. */
#define CORRUPTED_MEMORY "corrupted memory"

/* Where a crash outside any pass happened, by its frames. */
void frames_describe(Span frames, char *out, size_t size);

/* Whether the crash is in a back end's estimate of an instruction's cost, which a dozen passes of opt ask for. */
bool frames_in_cost_model(Span frames);

/* The stage of instruction selection that the frames are in; empty if they do not tell. */
const char *frames_selection_stage(Span frames);

/* Sets a verdict other than a finding. Names and numbers are taken out of the message. */
void outcome_dismiss(Outcome *outcome, Verdict verdict, const char *tool, Span message);

/* Sets a finding. `pass` gets the name that opt knows it by. `family`, which may be NULL, is added if the
 * pass does each back end's own work and `detail` does not point at code that they share.  */
void outcome_sign(Outcome *outcome, FindingKind kind, Span pass, const char *family, const char *detail);

/* The message without the names, numbers, types and paths that vary from case to case. */
void message_generalise(Span message, char *out, size_t size);

/* Finding things in what a compiler printed. Each Span points into the log, and is empty if the log does not tell. */
#pragma once

#include "core/base/span.h"

/* The rest of the line after the first, or the last, occurrence of `marker`. */
Span log_after(Span log, const char *marker);
Span log_after_last(Span log, const char *marker);

/* Whether the text holds one of `needles`, a list that ends in NULL. */
bool log_holds_any(Span log, const char *const *needles);

/* The innermost pass of LLVM's stack dump, or the one that GCC names. */
Span log_running_pass(Span log);

/* The last pass that -opt-bisect-limit let run, and its number. */
Span log_last_bisected_pass(Span log, uint32_t *number);

/* Writing an outcome's signature: "kind: pass: detail".
 *
 * It must not change with the names and numbers in a case, its triple or its flags, so that a fault is reported once
 * and keeps its signature as it is reduced. */
#pragma once

#include "harness/oracle/outcome.h"

/* Sets a verdict other than a finding. Names and numbers are taken out of the message. */
void outcome_dismiss(Outcome *outcome, Verdict verdict, const char *tool, Span message);

/* Sets a finding. `pass` gets the name that opt knows it by. `family`, which may be NULL, is added if the
 * pass does each back end's own work and `detail` does not point at code that they share. */
void outcome_sign(Outcome *outcome, FindingKind kind, Span pass, const char *family, const char *detail);

/* The message without the names, numbers, types and paths that vary from case to case. */
void message_generalise(Span message, char *out, size_t size);

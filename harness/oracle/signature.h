/* Writing an outcome's signature: "kind: pass: detail".
 *
 * It must not change with the names and numbers in a case, its triple or its flags, so that a fault is reported once
 * and keeps its signature as it is reduced. */
#pragma once

#include "harness/oracle/outcome.h"

/* Sets a verdict other than a finding. Names and numbers are taken out of the message. */
void outcome_dismiss(Outcome *outcome, Verdict verdict, const char *tool, Span message);

/* Sets a finding, whose signature is its bucket. `pass` gets the name that opt knows it by. `family`, which may be
 * NULL, is added if the pass does each back end's own work and `detail` does not point at code that they share. */
void outcome_sign(Outcome *outcome, FindingKind kind, Span pass, const char *family, const char *detail);

/* Gives a finding, which was signed with `detail`, a signature that has `finer` in its place unless that is empty, and
 * a site. `identity` is a hash of what tells it from the other failures of its pass. */
void outcome_locate(Outcome *outcome, const char *detail, const char *finer, uint64_t identity);

/* Whether an outcome is what a stored signature names, also if a line number has changed since. The stored one may be
 * a bucket, or have what signature_numbered or signature_with_operations added. */
bool signature_names(const char *stored, const Outcome *outcome);

/* The signature of a further bug that would have the same one: "crash: gvn: in f (2)". */
const char *signature_numbered(Arena *arena, const char *signature, unsigned number);

/* The signature of a wrong result that has been reduced: "wrong-result: gvn: with select, srem". */
const char *signature_with_operations(Arena *arena, const char *signature, const char *operations);

/* Without what either of those added. */
Span signature_stem(const char *stored);

/* Whether the two end in the same source file or function, so that they may be one bug in two wordings. */
bool signatures_share_place(const char *stored, const char *signature);

/* Whether it names a line of the compiler's source. */
bool signature_has_source_line(const char *signature);

/* The message without the names, numbers, types and paths that vary from case to case. */
void message_generalise(Span message, char *out, size_t size);

/* Telling from reduced cases that two signatures are one fault, noticed at two places. */
#pragma once

#include "campaign/reduce/reduce.h"

/* A hash that two findings share if one tool fails for one machine on what is plainly the same cause. `pass` may be
 * NULL. O(text). */
uint64_t cause_of(FindingKind kind, const char *signature, const char *pass, const Reduction *reduction);

/* Whether this user lets a stored finding run: harness/trust/trust.h, for a whole finding. */
#pragma once

#include "campaign/store/finding.h"
#include "harness/trust/trust.h"

/* The parts of a finding that only some commands use, beyond its recipe and its case. */
enum { USES_LLVM = 1 << 0, USES_TRANSLATION = 1 << 1 };

/* The approvals that it lacks. None if it cannot be loaded, since it then cannot run. */
Doubts finding_doubts(Arena *arena, const Toolchain *toolchain, const Finding *finding, unsigned uses);

/* If it lacks any, the diagnostic says which finding, what it would do, and how to approve it. */
bool finding_is_trusted(const Toolchain *toolchain, const Finding *finding, unsigned uses, Diagnostic *diagnostic);

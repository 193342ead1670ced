#include "harness/oracle/kind.h"

const char *const finding_kind_names[FINDING_KIND_COUNT] = {
    [FINDING_CRASH] = "crash",
    [FINDING_VERIFIER] = "verifier",
    [FINDING_WRONG_RESULT] = "wrong-result",
    [FINDING_HANG] = "hang",
    [FINDING_MEMORY] = "memory",
    [FINDING_SLOW] = "slow",
    [FINDING_ACCEPTS_INVALID] = "accepts-invalid",
    [FINDING_REJECTS_VALID] = "rejects-valid",
};

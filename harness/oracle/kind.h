/* The ways in which a compiler can be at fault. */
#pragma once

typedef enum {
    FINDING_CRASH,
    FINDING_VERIFIER,
    FINDING_WRONG_RESULT,
    FINDING_HANG,
    FINDING_MEMORY,
    FINDING_SLOW,
    FINDING_ACCEPTS_INVALID,
    FINDING_REJECTS_VALID,
    FINDING_KIND_COUNT
} FindingKind;

/* As finding.json spells them: "wrong-result". */
extern const char *const finding_kind_names[FINDING_KIND_COUNT];

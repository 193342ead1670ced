/* Why a campaign kept an input: origins/HASH.json, beside corpus/HASH.ll.
 *
 * An input that has no origin is a user's. A campaign treats it as a seed and never removes it. */
#pragma once

#include "campaign/store/store.h"

/* What an input can be used for. An input of one grade also serves for the grades before it. */
typedef enum {
    GRADE_UNKNOWN,
    GRADE_UNUSABLE,
    GRADE_TEXT,          /* for a parser */
    GRADE_VALID,         /* LLVM's verifier accepts it */
    GRADE_SELF_CHECKING, /* our interpreter runs it to status 0 */
} Grade;

typedef struct {
    const char *target;
    Grade grade;
    const char *recipe; /* as in a Finding: the one under which it reached new code; may be NULL */
} Origin;

/* `input` is the path of a file in a campaign's corpus/. */
bool origin_load(Arena *arena, const char *input, Origin *origin);
bool origin_save(Arena *arena, const char *input, const Origin *origin, Diagnostic *diagnostic);

/* `path` is that of the origin itself. */
bool origin_read(Arena *arena, const char *path, Origin *origin);

/* Removes the input and its origin. */
bool origin_remove_input(Arena *arena, const char *input, Diagnostic *diagnostic);

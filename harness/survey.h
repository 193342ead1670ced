/* What a module asks of a compiler, judged by its tokens alone. O(text). */
#pragma once

#include "gen/gen.h"

typedef struct {
    FeatureSet features; /* those of the generator's that some target lacks */
    const char *triple;  /* NULL if it names none */
    bool has_layout;
    bool names_processor; /* in its functions' attributes */

    /* It uses what only some back ends, or only some front ends' pipelines, support: a target's intrinsics, types or
     * assembly, coroutines, garbage collection, atomics, address spaces, calling conventions. */
    bool exotic;
} Survey;

Survey survey_module(Arena *arena, Span text);

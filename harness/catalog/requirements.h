/* What a module asks of a compiler, judged by its tokens alone. O(text). */
#pragma once

#include "gen/gen.h"

typedef struct {
    FeatureSet features; /* those of the generator's that some target lacks */
    const char *triple;  /* NULL if it names none */
    bool has_layout;
    bool names_processor; /* in its functions' attributes */

    /* It uses what the language reference defines for every target, but that takes a runtime library and a back end
     * of some maturity: atomics, fp128, the mathematical and masked intrinsics. */
    bool rare;
    Span rare_intrinsic;             /* the last one's name, without its types */
    uint32_t rare_intrinsic_changes; /* 1 if it is the only one */
    bool scalable;                   /* it has scalable vectors, of the kinds that a vectorizer makes */
    const char *back_ends;           /* those that take its attributes and conventions, between spaces; NULL for all */

    /* It uses what only some back ends, or only some front ends' pipelines, support: a target's intrinsics, types or
     * assembly, coroutines, garbage collection, address spaces, calling conventions. */
    bool exotic;
} Requirements;

Requirements module_requirements(Arena *arena, Span text);

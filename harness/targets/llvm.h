/* The steps that the targets made of opt and llc share. */
#pragma once

#include "harness/catalog/back_ends.h"
#include "harness/targets/recipe_builder.h"

/* What opt and llc are both told of the system to compile for. */
typedef struct {
    const BackEnd *back_end;       /* NULL if the case keeps to a triple or layout of its own that no row describes */
    const char *triple;            /* NULL to name none */
    const char *flags, *processor; /* words; may be NULL */
    bool runs;                     /* the output is linked and run */
} Platform;

/* Adds a step from the case to opt.ll: a default pipeline in `pipeline_percent` of draws, and otherwise a short list.
 */
void add_opt_step(RecipeBuilder *builder, const Platform *platform, uint32_t pipeline_percent);

/* Adds a step from the last one's opt.ll, or from the case, to case.o or case.s. */
void add_llc_step(RecipeBuilder *builder, const Platform *platform);

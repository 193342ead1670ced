/* The steps that the targets made of opt and llc share. */
#pragma once

#include "harness/catalog/back_ends.h"
#include "harness/targets/recipe_builder.h"
#include "harness/targets/runtime.h"

/* What opt and llc are both told of the system to compile for. */
typedef struct {
    const BackEnd *back_end;       /* NULL if the case keeps to a triple or layout of its own that no row describes */
    const char *triple;            /* NULL to name none */
    const char *flags, *processor; /* words; may be NULL */
    bool runs;                     /* the output is linked and run */
    bool is_judged;                /* it must do what the case does: it is run, or compared */
} Platform;

/* Adds the triple, the flags and the processor to the last step. */
void add_platform(RecipeBuilder *builder, const Platform *platform);

/* How opt's passes are drawn, unless the user has named them. What is neither of these is a short list. */
typedef struct {
    uint32_t pipeline_percent; /* a default pipeline */
    uint32_t single_percent;   /* of the rest: one pass */
    const Aim *advice;         /* overrules both, and brings its options; may be NULL */
} PassMix;

/* Adds a step from the case to opt.ll. False if the case does not suit the user's passes. */
bool add_opt_step(RecipeBuilder *builder, const Platform *platform, PassMix mix);

/* Adds a step that judges the last one's opt.ll. False, with nothing added, if compare is no judge of that. */
bool add_compare_step(RecipeBuilder *builder);

/* Adds a step from the last one's opt.ll, or from the case, to case.o or case.s. */
void add_llc_step(RecipeBuilder *builder, const Platform *platform);

/* Adds the steps from a program to case.o, with opt in so many percent of them, and in so many of those a default
 * pipeline. False if the case does not suit the platform. */
bool add_program_steps(RecipeBuilder *builder, const Platform *platform, uint32_t opt_percent,
                       uint32_t pipeline_percent);

/* Adds a step that compiles what stands in for the C library, and returns the name of its object file. */
const char *add_runtime(RecipeBuilder *builder, const Platform *platform, const char *name, const char *start,
                        RuntimeArithmetic arithmetic);

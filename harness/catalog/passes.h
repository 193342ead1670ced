/* LLVM's passes: those worth running on their own, with what to vary, and the one name that each goes by. */
#pragma once

#include "harness/recipe/recipe.h"

typedef enum {
    PASS_FUNCTION,
    PASS_LOOP,
    PASS_LOOP_MEMORY_SSA,
    PASS_MODULE,
    PASS_INSTRUMENTS, /* a module pass whose output needs a runtime, and which only some systems have */
} PassScope;

/* Lists are of patterns (harness/targets/recipe_builder.h), between spaces. */
typedef struct {
    const char *name;
    PassScope scope;
    uint32_t weight;
    const char *parameters; /* for name<...> */
    const char *knobs;      /* options of opt that steer it */
    const char *after;      /* passes that must run first, joined by commas */
    const char *attribute;  /* without which it leaves a function alone */
    FeatureSet without;
} Pass;

extern const Pass pass_table[];
extern const size_t pass_count;

/* Options that change a default pipeline. */
extern const char pipeline_knobs[];

/* "loop-reduce" for "LoopStrengthReducePass" or "Loop Strength Reduction". An unknown name stays as it is. */
Span pass_usual_name(Span name);

/* Whether a pass of this usual name mostly runs code of the back end's own. */
bool pass_differs_by_back_end(const char *name);

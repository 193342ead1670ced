/* LLVM's passes: how to run each on its own, what to vary, and the one name that it goes by in a signature.
 *
 * To add one, add a row in passes.c. Campaigns and fuzz-opt both draw from it, leaving out what their LLVM lacks.
 * tests/harness/test_knobs.py must see each knob take effect. */
#pragma once

#include "gen/gen.h"

typedef enum {
    PASS_FUNCTION,
    PASS_LOOP,
    PASS_LOOP_MEMORY_SSA,
    PASS_MODULE,
    PASS_INSTRUMENTS,    /* a module pass whose output needs a runtime, and which only some systems have */
    PASS_CODE_GENERATOR, /* llc's; opt can run one that works on IR */
} PassScope;

#define PROFILE_SUMMARY "require<profile-summary>"

/* Any text but the name may be NULL. A list is patterns (core/base/pattern.h) between spaces. */
typedef struct {
    const char *name;
    const char *older_name; /* in the oldest supported versions */
    /* Its class name and the titles that the code generator prints for it, between bars, where they differ from `name`
     * by more than capitals, hyphens and a final "Pass". A * stands for any text. */
    const char *titles;
    PassScope scope;
    uint32_t weight;                /* how often it is drawn, against the others; with 0, only on request */
    const char *parameters;         /* a list, for name<...> */
    const char *required_parameter; /* always given, where LLVM has it */
    const char *knobs;              /* a list of the options of opt that steer it */
    const char *after;              /* passes that must run first, joined by commas */
    const char *attribute;          /* without which it leaves a function alone */
    FeatureSet without;             /* features that it is not meant to handle */
    bool needs_triple;              /* without one, opt refuses it or crashes */
    bool needs_summary;             /* it crashes unless PROFILE_SUMMARY comes first */
    bool differs_by_back_end;       /* it mostly runs the back end's own code, so a signature names that too */
} Pass;

extern const Pass pass_table[];
extern const size_t pass_count;

/* What may follow -passes= for a whole pipeline, as alternatives, and a list of the options that change one. */
extern const char default_pipelines[], pipeline_knobs[];

/* The passes of default<O3>, with those that prepare its loops and that llc runs on IR. A list for span_is_listed. */
extern const char default_passes[];

/* The passes and knobs whose job it is to change what a function does, so that compare must not judge their output. A
 * list for span_is_listed. */
extern const char behaviour_changers[];

/* How a word starts in the name of an option that permits a wrong change, or that is only for testing a pass's insides;
 * between spaces. No advice (harness/targets/advice.h) holds one. */
extern const char permissive_options[];

/* Whether what opt makes with this pass must refine what it was given. */
bool pass_keeps_behaviour(const Pass *pass);

/* A knob, by its name, that seldom has an effect unless another is given too. A row of NULLs ends the table. */
typedef struct {
    const char *name, *companion;
} KnobCompanion;

extern const KnobCompanion knob_companions[];

/* The pass as an item of a pipeline: `text`, its name and parameters, inside the adaptors that it needs. In a list of
 * function passes, `in_module` is false; a module pass cannot be in one. */
const char *pass_in_pipeline(Arena *arena, const Pass *pass, const char *text, bool in_module);

/* The row for a name or a title, such as "LoopStrengthReducePass" or "Loop Strength Reduction"; NULL if none fits. */
const Pass *pass_find(Span name);

/* The row for a name that opt's -passes= takes, or NULL. */
const Pass *pass_find_by_name(Span name);

/* The name of pass_find's row, or else `name` itself. */
Span pass_usual_name(Span name);

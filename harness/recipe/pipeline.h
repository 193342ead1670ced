/* Reading what follows opt's -passes=. */
#pragma once

#include "harness/recipe/recipe.h"

/* What follows -passes= or --passes=; NULL for any other word. */
const char *word_pipeline(const char *word);

/* That of the step's first such word, or NULL. */
const char *step_pipeline(const Step *step);

/* Its passes in order, with their parameters, as parts of `pipeline`. Adaptors such as loop(...) are left out. */
Spans pipeline_passes(Arena *arena, const char *pipeline);

/* Whether one of its passes cannot run without a target triple. `pipeline` may be NULL. */
bool pipeline_needs_triple(const char *pipeline);

/* Whether one of its passes needs the profile summary, and it does not ask for that. */
bool pipeline_lacks_summary(const char *pipeline);

/* With the profile summary in front, if it lacks that. */
const char *pipeline_with_summary(Arena *arena, const char *pipeline);

/* The same, and with the required parameter of each pass that was given none, where this LLVM has it. */
const char *pipeline_completed(Arena *arena, const Toolchain *toolchain, const char *pipeline);

/* Whether one of those passes stands for a whole pipeline, as default<O2> does. */
bool pass_is_pipeline(Span pass);

/* False for one that only computes, forgets or checks an analysis. */
bool pass_may_change_code(Span pass);

/* The pipeline with what `rewrite` gives in place of each pass. NULL leaves the pass out, and with it an adaptor that
 * has no other. */
const char *pipeline_rewritten(Arena *arena, const char *pipeline, const char *(*rewrite)(void *context, Span pass),
                               void *context);

/* What comes before `pass`, which is one of its pipeline_passes, and then `last` in place of that. */
const char *pipeline_until(Arena *arena, const char *pipeline, Span pass, Span last);

/* The name of its one pass that may change code; empty if it runs several. `pipeline` may be NULL. */
Span pipeline_sole_pass(const char *pipeline);

/* A copy in which the step runs this pipeline in place of its own. */
Recipe *recipe_with_pipeline(Arena *arena, const Recipe *recipe, uint32_t step, const char *pipeline);

/* A copy in which the step's pipeline ends with `last`, which is one of its pipeline_passes. */
Recipe *recipe_with_passes_until(Arena *arena, const Recipe *recipe, uint32_t step, Span last);

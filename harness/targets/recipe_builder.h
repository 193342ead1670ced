/* Building a recipe at random: the tools of a target's `build` function, which returns false if the case does not suit
 * the choices that it made.
 *
 * `alternatives` are as in harness/catalog/alternatives.h. A `list` is patterns (core/base/pattern.h) between spaces. A
 * plain recipe (RecipeOptions) leaves nothing to chance: it takes the first of every choice. */
#pragma once

#include "harness/targets/target.h"

struct RecipeBuilder {
    Arena *arena;
    const Target *target;
    const Toolchain *toolchain;
    Choice *choice;
    RecipeOptions options;
    /* Those of options.input, with the features of options.with, and with options.triple if it names none. */
    Requirements requirements;
    Recipe *recipe;
};

/* True with this probability; always false for a plain recipe. */
bool builder_chance(RecipeBuilder *builder, uint32_t percent);

/* An index, each as likely as its weight; `count` if all are 0. */
size_t builder_weighted(RecipeBuilder *builder, const uint32_t *weights, size_t count);

/* One of the alternatives; NULL if there is none for this LLVM. */
const char *builder_alternative(RecipeBuilder *builder, const char *alternatives);

/* One item of a list, with its brackets resolved. */
const char *builder_item(RecipeBuilder *builder, const char *list);

/* Starts a step. Here and below `words` is split at spaces, and may be NULL. */
void builder_step(RecipeBuilder *builder, StepRole role, const char *words);

/* These add to the last step. The reducer may drop an optional word. */
void builder_words(RecipeBuilder *builder, const char *words);
void builder_optional(RecipeBuilder *builder, const char *words);

/* Adds one optional word, whatever it holds. */
void builder_optional_word(RecipeBuilder *builder, const char *word);

/* Adds up to `count` optional words from a list, no option twice. Knobs are LLVM's internal options, which come and go
 * between versions, so builder_knobs leaves out those that this LLVM lacks. A knob brings its companion. */
void builder_flags(RecipeBuilder *builder, const char *list, uint32_t count);
void builder_knobs(RecipeBuilder *builder, const char *list, uint32_t count);

/* Adds an optional word, unless the step sets that option already. */
void builder_option(RecipeBuilder *builder, const char *word);

/* Notes that a case for this recipe must not have these features. False if the case exists and has one. */
bool builder_without(RecipeBuilder *builder, FeatureSet features);

/* Records why the case does not suit, as a clause about it, and returns false. */
bool builder_refuse(RecipeBuilder *builder, const char *objection);

/* False if the case is exotic and does not say which processor it is for, so that no code generator need take it. */
bool builder_knows_processor(RecipeBuilder *builder);

/* Whether the case keeps its known answer where the finished recipe runs it. */
bool builder_can_execute(RecipeBuilder *builder);

bool builder_has_tool(RecipeBuilder *builder, const char *name);

/* The built-in targets, by the file that holds them. Each table ends with a row that has no name. */
extern const Target llvm_targets[], executable_targets[], wasm_targets[], language_targets[], jvm_targets[],
    spirv_targets[];

/* Appends a target for each emulator: cross-arm and its like. */
void targets_add_emulated(Arena *arena, Targets *targets);

/* Narrows its subset to the types that its language has. */
void target_keep_to_language(Target *target);

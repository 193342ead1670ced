/* Building a recipe at random, for the targets' draw functions.
 *
 * Tables give their choices as patterns. In a pattern, "[a|b]" stands for a or b. Alternatives are patterns between
 * bars; each may be several words, and one that ends in "@19" needs that version of LLVM. A list is patterns between
 * spaces. */
#pragma once

#include "harness/catalog/requirements.h"
#include "harness/targets/target.h"

struct RecipeBuilder {
    Arena *arena;
    const Target *target;
    const Toolchain *toolchain;
    Choice *choice;
    RecipeOptions options;
    Requirements requirements; /* of options.input; its features include options.with, and its triple is options.triple
                      if not its own */
    Recipe *recipe;
};

/* False when a plain recipe is wanted. */
bool builder_chance(RecipeBuilder *builder, uint32_t percent);

/* An index, by weights of which some may be 0; `count` if all are. A plain recipe gets the first that is not. */
size_t builder_weighted(RecipeBuilder *builder, const uint32_t *weights, size_t count);

/* One of the alternatives, with its brackets resolved; NULL if there is none for this LLVM. Plain takes the first. */
const char *builder_alternative(RecipeBuilder *builder, const char *alternatives);

/* One item of a list, with its brackets resolved. */
const char *builder_item(RecipeBuilder *builder, const char *list);

/* Starts a step. Here and below `words` is split at spaces, and may be NULL. */
void builder_step(RecipeBuilder *builder, StepRole role, const char *words);

/* These add to the last step. */
void builder_words(RecipeBuilder *builder, const char *words);
void builder_optional(RecipeBuilder *builder, const char *words);

/* Up to `count` optional words from a list, no option twice. builder_knobs leaves out those that this LLVM lacks. */
void builder_flags(RecipeBuilder *builder, const char *list, uint32_t count);
void builder_knobs(RecipeBuilder *builder, const char *list, uint32_t count);

/* Rules the features out. False if the case has one of them. */
bool builder_without(RecipeBuilder *builder, FeatureSet features);

bool builder_has_tool(RecipeBuilder *builder, const char *name);

/* The built-in targets' functions. */
bool build_parser_recipe(RecipeBuilder *builder);
bool build_opt_recipe(RecipeBuilder *builder);
bool build_llc_recipe(RecipeBuilder *builder);
bool build_exec_recipe(RecipeBuilder *builder);
bool build_cross_recipe(RecipeBuilder *builder); /* the target's data is an Emulation, or NULL for any */
bool build_wasm_recipe(RecipeBuilder *builder);
bool build_gcc_recipe(RecipeBuilder *builder);
bool build_clang_recipe(RecipeBuilder *builder);
bool build_tcc_recipe(RecipeBuilder *builder);
bool build_mlir_recipe(RecipeBuilder *builder);
bool build_go_recipe(RecipeBuilder *builder);

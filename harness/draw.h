/* Building a recipe at random, for the targets' draw functions.
 *
 * Tables give their choices as patterns. In a pattern, "[a|b]" stands for a or b. Alternatives are patterns between
 * bars; each may be several words, and one that ends in "@19" needs that version of LLVM. A list is patterns between
 * spaces. */
#pragma once

#include "harness/survey.h"
#include "harness/target.h"

struct Draw {
    Arena *arena;
    const Target *target;
    const Toolchain *toolchain;
    Choice *choice;
    DrawOptions options;
    Survey survey; /* of options.input; its features include options.with, and its triple is options.triple if not its
                      own */
    Recipe *recipe;
};

/* False when a plain recipe is wanted. */
bool draw_chance(Draw *draw, uint32_t percent);

/* An index, by weights of which some may be 0; `count` if all are. A plain recipe gets the first that is not. */
size_t draw_weighted(Draw *draw, const uint32_t *weights, size_t count);

/* One of the alternatives, with its brackets resolved; NULL if there is none for this LLVM. Plain takes the first. */
const char *draw_alternative(Draw *draw, const char *alternatives);

/* One item of a list, with its brackets resolved. */
const char *draw_item(Draw *draw, const char *list);

/* Starts a step. Here and below `words` is split at spaces, and may be NULL. */
void draw_step(Draw *draw, StepRole role, const char *words);

/* These add to the last step. */
void draw_words(Draw *draw, const char *words);
void draw_optional(Draw *draw, const char *words);

/* Up to `count` optional words from a list, no option twice. draw_knobs leaves out those that this LLVM lacks. */
void draw_flags(Draw *draw, const char *list, uint32_t count);
void draw_knobs(Draw *draw, const char *list, uint32_t count);

/* Rules the features out. False if the case has one of them. */
bool draw_without(Draw *draw, FeatureSet features);

bool draw_has_tool(Draw *draw, const char *name);

/* The built-in targets' functions. */
bool draw_parser(Draw *draw);
bool draw_opt(Draw *draw);
bool draw_llc(Draw *draw);
bool draw_exec(Draw *draw);
bool draw_cross(Draw *draw); /* the target's data is an Emulation, or NULL for any */
bool draw_wasm(Draw *draw);
bool draw_gcc(Draw *draw);
bool draw_clang(Draw *draw);
bool draw_tcc(Draw *draw);
bool draw_mlir(Draw *draw);
bool draw_go(Draw *draw);

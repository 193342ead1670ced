/* One concrete way to give a case to a compiler: a few commands, run in turn in a scratch directory, with no shell.
 *
 * A recipe stands alone. Saved in a finding, it runs again without its target, with another LLVM or on another machine.
 * Recipes are immutable once made, so they share strings freely; recipe_copy gives one that owns all of its own. */
#pragma once

#include "core/base/buffer.h"
#include "core/emit/emit.h"
#include "gen/gen.h"
#include "harness/catalog/back_ends.h"
#include "harness/catalog/toolchain.h"

typedef enum {
    STEP_COMPILE, /* under test: a crash or a hang is a finding, an ordinary error is not */
    STEP_REREAD,  /* the same, but it reads what LLVM itself wrote, so an error is a finding too */
    STEP_REJECT,  /* the same, but the case is invalid, so success is a finding too */
    STEP_SETUP,   /* does not read the case, so a runner does it once; its last word is its output file, or ">FILE" */
    STEP_LINK,    /* not under test: no failure is a finding */
    STEP_RUN,     /* runs the case, which must exit 0 */
    STEP_PRINT,   /* runs the case, which must print 0 */
    STEP_COMPARE, /* `phistress compare {} FILE`, done in our own process: the last step's FILE must refine the case */
} StepRole;

#define PLUGIN_OPTION "-load-pass-plugin="

/* What opt writes for a STEP_COMPARE. */
#define COMPARED_FILE "opt.ll"

typedef struct {
    StepRole role;
    Strings words;    /* the first names a tool, or with "./" an earlier step's output; "{}" stands for the case */
    Strings optional; /* those of the words that a simpler recipe may leave out */
} Step;

/* A file that the steps need beside the case, such as start-up code. */
typedef struct {
    const char *name, *text;
} SupportFile;

typedef struct Recipe {
    const char *target;
    const char *language; /* what the first step reads: a name that --emit takes */
    const char *triple;   /* NULL if the steps name none */
    FeatureSet with;      /* features that a case made for it should have, beyond those that the seed picks */
    FeatureSet without;   /* the features that a case must not have */
    Subset subset;        /* the runner gives it no case with anything else */
    Dialect dialect;      /* in which a case made for it is to be written */
    VECTOR(Step) steps;
    VECTOR(SupportFile) files;
    const char *llvm; /* the bin directory of the LLVM that it was drawn for; may be NULL */
    ToolPaths tools;  /* binaries that the user chose; each is used if it exists and the toolchain has no override */

    /* If it was read from a directory, or is a variant of one that was: that one, with only the tools that existed
     * then. harness/trust/trust.h judges it. */
    const struct Recipe *stored;
} Recipe;

Recipe *recipe_copy(Arena *arena, const Recipe *recipe);

/* Sets recipe->stored. */
void recipe_mark_stored(Arena *arena, Recipe *recipe);

static inline const Tool *step_tool(const Step *step) { return tool_find(step->words.items[0]); }

bool step_has_word(const Step *step, const char *word);
bool step_word_is_optional(const Step *step, const char *word);
static inline bool step_runs_case(const Step *step) { return step->role == STEP_RUN || step->role == STEP_PRINT; }
static inline bool step_is_under_test(const Step *step) {
    return step->role != STEP_SETUP && step->role != STEP_LINK && step->role != STEP_COMPARE;
}

/* Whether its program is an earlier step's output. */
static inline bool step_runs_output(const Step *step) { return strncmp(step->words.items[0], "./", 2) == 0; }

/* Whether it is the compiled case itself or an emulator, and so compiles nothing. */
static inline bool step_only_runs_case(const Step *step) {
    return step_tool(step)->job == TOOL_EMULATOR || (step_runs_output(step) && step_tool(step)->job != TOOL_ENGINE);
}

/* The file that receives what a set-up step prints, or NULL. */
const char *step_redirection(const Step *step);

/* These change a step, so use them only on a copy of a recipe. An added word goes right after the tool's name or
 * subcommand. */
void step_add_word(Arena *arena, Step *step, const char *word);
void step_remove_word(Step *step, uint32_t index);

#define KEEP_FLOAT_ORDER_OPTION "-hints-allow-reordering=false"

/* Removes the words that were there only to keep an option, which has gone since, from causing a false alarm. */
void step_drop_idle_guards(Step *step);

/* Whether the word only switches on a compiler's checks of itself. */
bool word_is_verifier(const char *word);

/* Removes the optional words that are such verifiers. False if it has none. */
bool step_drop_verifiers(Step *step);
Recipe *recipe_without_verifiers(Arena *arena, const Recipe *recipe);

/* Copies in which one step has another word, only the first `count` of its optional words, or -O0 and none of them. */
Recipe *recipe_with_word(Arena *arena, const Recipe *recipe, uint32_t step, const char *word);
Recipe *recipe_with_fewer_options(Arena *arena, const Recipe *recipe, uint32_t step, uint32_t count);
Recipe *recipe_unoptimised(Arena *arena, const Recipe *recipe, uint32_t step);

/* A copy with no STEP_COMPARE. */
Recipe *recipe_without_comparison(Arena *arena, const Recipe *recipe);

/* The recipe of a failure at this step. It ends there if that is its comparison, and otherwise has none, so that only
 * what compare alone can see needs phistress to be reproduced. */
const Recipe *recipe_for_failure_at(Arena *arena, const Recipe *recipe, uint32_t step);

/* Its first step, which is opt's and writes COMPARED_FILE, and then a comparison. */
Recipe *recipe_with_comparison(Arena *arena, const Recipe *recipe);

/* With a pipeline such as "default<O2>" in place of its passes, and no unusual option. */
Recipe *recipe_with_default_pipeline(Arena *arena, const Recipe *recipe, const char *pipeline);

/* Takes out a step that only rewrites the case, as `opt INPUT -o OUTPUT` does, so that the next one reads its input.
 * False if it is no such step. */
bool recipe_skip_step(Recipe *recipe, uint32_t index);

/* The first step, other than one of set-up, whose tool has this job. */
bool recipe_find_step(const Recipe *recipe, ToolJob job, uint32_t *index);

static inline bool recipe_starts_with_parser(const Recipe *recipe) {
    return recipe->steps.count && step_tool(&recipe->steps.items[0])->job == TOOL_PARSER;
}

/* Whether compare has its last word. */
static inline bool recipe_ends_with_comparison(const Recipe *recipe) {
    return recipe->steps.count && VECTOR_LAST(recipe->steps).role == STEP_COMPARE;
}

/* Whether it runs the case, which must then be a self-checking program that our interpreter runs to status 0. */
bool recipe_needs_answer(const Recipe *recipe);

/* By its triple, or by a -mtriple among its words; NULL if that is not known. */
const BackEnd *recipe_back_end(const Recipe *recipe);

/* Whether the case is meant to be invalid. */
bool recipe_expects_rejection(const Recipe *recipe);

/* Whether the word is a default pipeline, a level, a processor or a verifier. */
bool word_is_ordinary(const char *word);

/* Whether it has optional words that are not ordinary. */
bool recipe_has_unusual_options(const Recipe *recipe);

/* Of the file that the first step reads, with its dot: ".ll", ".c". */
const char *recipe_extension(const Recipe *recipe);

static inline bool recipe_reads_binary(const Recipe *recipe) {
    return language_is_binary(language_named(recipe->language, &(Diagnostic){0}));
}

/* The step's words, with `file` for the case. */
Strings step_words(Arena *arena, const Step *step, const char *file);

/* False, with "it has the type i8, which ...", if the text is not within the subset. Reads it only if that is limited.
 */
bool subset_admits_text(const Subset *subset, Span ir, Diagnostic *diagnostic);

/* Appends the file that the first step reads: `ir` itself, or its translation. */
bool recipe_translate(const Recipe *recipe, Span ir, Buffer *out, Diagnostic *diagnostic);

/* Whether a step under test runs this tool. */
bool recipe_tests_tool(const Recipe *recipe, const char *name);

/* The absolute path of one of its tools, or NULL. One that is not under test may be borrowed from another LLVM. */
const char *recipe_find_tool(Arena *arena, const Recipe *recipe, const Toolchain *toolchain, const char *name);

/* The recipes that are one move simpler, boldest first: fewer steps, passes or flags. NULL past the last. After
 * adopting one, go on from the same index. */
Recipe *recipe_simpler(Arena *arena, const Recipe *recipe, uint32_t index);

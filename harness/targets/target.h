/* Targets: the compilers that a campaign tests, and the ways in which it calls each.
 *
 * A built-in target is a row and a function that builds its recipes, side by side in one of this folder's files. */
#pragma once

#include "core/base/choice.h"
#include "harness/catalog/requirements.h"
#include "harness/targets/aim.h"

typedef struct Target Target;
typedef struct RecipeBuilder RecipeBuilder;

/* The cases that a target takes. */
enum {
    TAKES_GENERATED = 1 << 0, /* self-checking programs, and their `preserve` mutants */
    TAKES_VALID = 1 << 1,     /* any valid module: seeds, and `valid` mutants */
    TAKES_INVALID = 1 << 2,   /* `invalid` and `text` mutants */
    TAKES_RARE = 1 << 3,      /* the mutations that are used only on request */
    TAKES_BATCHES =
        1 << 4, /* in a campaign, many functions to a run, each of them a case; its recipes end with a comparison */
};

enum { TARGET_USUAL_WEIGHT = 10 };

#define TARGET_OF_BATCHES "refine"

struct Target {
    const char *name, *summary;
    const char *language; /* a name that --emit takes */
    unsigned takes;       /* a set of TAKES_ */
    uint32_t weight;      /* its share of a campaign's time, against the others'; TARGET_USUAL_WEIGHT for a user's */
    const char *needs;    /* the programs without which it is not ready, between spaces; may be NULL */
    const char *usual_emulator; /* if any emulator will do, the one to ask for when there is none */
    FeatureSet without;         /* features that its cases must not have, beyond those that its language rules out */
    Subset subset;              /* its cases have nothing else */
    bool (*build)(RecipeBuilder *); /* draws one recipe; see harness/targets/recipe_builder.h */
    const void *data;               /* for `build` */
    bool from_user;                 /* its commands are the user's, and stay as they were written */
    ToolPaths tools;                /* binaries of this target's own */
    bool follows_aim;               /* it tests opt's passes, and so is of use with --passes */
    bool takes_advice;              /* it heeds RecipeOptions.advice */
    const Aim *aim;                 /* may be NULL */
};

typedef VECTOR(const Target *) Targets;

/* Whether the user has named its passes. */
static inline bool target_is_aimed(const Target *target) { return target->aim && target->aim->passes; }

/* Appends the built-in targets. "cross" draws from every emulator that is ready, and "cross-arm" and its like, which
 * have no weight and run only when named, from one. */
void targets_built_in(Arena *arena, Targets *targets);

/* Appends those of a target file. A diagnostic holds the line. */
bool targets_read(Arena *arena, const char *path, Targets *targets, Diagnostic *diagnostic);

/* The target "cmd", for 'TOOL ARGS {}'. Quotes and backslashes group words as in a shell, but no shell runs. */
const Target *target_from_command(Arena *arena, const char *command, Diagnostic *diagnostic);

const Target *targets_find(Targets targets, const char *name);

/* Whether its tools are installed. If not, the diagnostic says which package is needed. Runs nothing. */
bool target_ready(const Target *target, const Toolchain *toolchain, Diagnostic *diagnostic);

/* Gives it a trivial program and, if it runs cases with commands or tools of the user's, one with a wrong result.
 * False, with the command and what it printed, if it is misconfigured. */
bool target_self_test(const Target *target, const Toolchain *toolchain, Runner *runner, Diagnostic *diagnostic);

/* A copy whose cases also keep to this subset. NULL, with what is missing, if no case then can. */
const Target *target_in_subset(Arena *arena, const Target *target, Subset subset, Diagnostic *diagnostic);

/* What is settled before a recipe is built. Zeroed, it leaves everything open. */
typedef struct {
    Span input;         /* the case, if it exists already: the recipe then suits its triple and its features */
    bool invalid;       /* that case is an `invalid` mutant, which LLVM must reject */
    bool from_user;     /* that case is one of the user's seeds, or a mutant of one */
    FeatureSet with;    /* features that the case will have */
    const char *triple; /* the user's --triple */
    const Aim *advice;  /* what that case says of opt's command (harness/targets/advice.h); may be NULL */
    bool any_dialect;   /* the case will be written in recipe->dialect, which lets LLVM 14 have typed pointers */
    bool plain;         /* the target's most ordinary command, with nothing left to chance */

    /* Of `input`, so that many recipes for one case need not each read it; may be NULL. */
    const Requirements *requirements;

    const char **objection; /* receives why the case does not suit, if no recipe is built; may be NULL */
} RecipeOptions;

/* A recipe for a ready target; NULL if it has none that fits the options. A case generated for it leaves out
 * recipe->without and needs no triple of its own. Runs nothing, and takes microseconds. */
Recipe *target_build_recipe(Arena *arena, const Target *target, const Toolchain *toolchain, Choice *choice,
                            RecipeOptions options);

/* LLVM's back ends, and the machines whose programs can be run here, with what each can take.
 *
 * `triples` and `processors` are alternatives, and `knobs` and `modes` lists, of patterns
 * (harness/targets/recipe_builder.h). */
#pragma once

#include "harness/catalog/requirements.h"
#include "harness/recipe/recipe.h"

#define NO_SMALL_FLOATS (FEATURE_BIT(FEATURE_HALF) | FEATURE_BIT(FEATURE_BFLOAT))

typedef struct {
    const char *name;     /* as llc --version lists it */
    const char *family;   /* shared by the back ends of one code base */
    const char *prefixes; /* of its triples, between spaces */
    uint32_t weight;
    const char *triples;
    const char *flags; /* without which ordinary code is unsupported */
    const char *processors, *knobs;
    const char *modes; /* options that a driver offers, but with which a case may no longer link or give its answer */
    const char *scalable; /* the processors that have scalable vectors; NULL if none has */
    FeatureSet without;
    uint32_t extras;     /* the set of Extra that it implements */
    bool no_library;     /* nothing computes for it what it has no instruction for */
    bool complete;       /* it means to select all of portable IR, so failing to is a bug */
    bool global_isel;    /* that selector is in real use */
    bool no_allocator;   /* its registers stay virtual */
    bool no_stack_slots; /* allocas of the default address space must be promoted first */
    bool unverified;     /* it has never passed the machine verifier, and its authors know */
    bool assembly_only;  /* its object files are missing or unfinished */
    const char *windows; /* a triple that has funclets, if there is one */
} BackEnd;

extern const BackEnd back_end_table[];
extern const size_t back_end_count;

/* Options of llc that every back end with a register allocator takes. */
extern const char code_generator_knobs[], code_generator_modes[];

/* Whether it is meant to compile such a module, given the right processor. Exotic parts are not considered. */
bool back_end_takes(const BackEnd *back_end, const Requirements *requirements);

/* NULL for a triple that is not known. */
const BackEnd *back_end_of_triple(const char *triple);

/* By its triple, or by a -mtriple among its words. */
const BackEnd *back_end_of_recipe(const Recipe *recipe);

/* A system that qemu-user emulates. */
typedef struct {
    const char *name; /* the target is "cross-NAME" */
    const char *triple, *program;
    uint32_t weight, oldest_llvm;
    const char *flags;          /* for every use of llc and opt */
    const char *processors;     /* those that the emulator has, and that keep the calling convention */
    const char *emulator_flags; /* may be NULL */
    const char *start;          /* assembly that calls main and exits with its result; lines end in semicolons */
    FeatureSet without;
} Emulator;

extern const Emulator emulator_table[];
extern const size_t emulator_count;

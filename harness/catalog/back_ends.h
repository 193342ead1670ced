/* LLVM's back ends, with what each can compile and the options worth varying.
 *
 * To add one, add a row in back_ends.c. Campaigns and the libFuzzer harnesses draw from it, leaving out what their LLVM
 * lacks. `triples`, `flags`, `processors` and `scalable` are alternatives (harness/catalog/alternatives.h); `knobs` and
 * `modes` are lists of patterns between spaces. */
#pragma once

#include "harness/catalog/requirements.h"

#define NO_SMALL_FLOATS (FEATURE_BIT(FEATURE_HALF) | FEATURE_BIT(FEATURE_BFLOAT))

typedef struct {
    const char *name;     /* as llc --version lists it */
    const char *family;   /* shared by the back ends of one code base */
    const char *prefixes; /* of its triples, between spaces */
    uint32_t weight;      /* how often it is drawn, against the others */
    const char *triples;
    const char *flags; /* without which ordinary code is unsupported */
    const char
        *half_flags; /* in their place for a case with half or bfloat, which its ABI passes in vector registers */
    const char *processors;
    const char *knobs; /* options that steer its passes */
    const char *modes; /* options that a driver offers, but with which a case may no longer link or give its answer */
    const char *scalable; /* the processors that have scalable vectors; NULL if none has */
    FeatureSet without;   /* the features that it is not meant to compile */
    uint32_t extras;      /* the set of Extra that it implements */
    bool no_library;      /* it has no runtime library for the operations that it lacks */
    bool complete;        /* it means to select all of portable IR, so failing to is a bug */
    bool global_isel;     /* its GlobalISel is in real use */
    bool no_allocator;    /* its registers stay virtual */
    bool no_stack_slots;  /* allocas of the default address space must be promoted first */
    bool unverified;      /* it has never passed the machine verifier, and its authors know */
    bool assembly_only;   /* its object files are missing or unfinished */
    const char *windows;  /* a triple that has funclets, if there is one */
} BackEnd;

extern const BackEnd back_end_table[];
extern const size_t back_end_count;

/* Options of llc that every back end with a register allocator takes. */
extern const char code_generator_knobs[], code_generator_modes[];

/* Whether it is meant to compile such a module, given the right processor. Exotic parts are not considered. */
bool back_end_takes(const BackEnd *back_end, const Requirements *requirements);

/* Whether this word of llc's command line forces on the back end something that it does not implement. What then
 * goes wrong is no bug. */
bool back_end_lacks_option(const BackEnd *back_end, const char *word);

/* NULL for a triple that is not known. */
const BackEnd *back_end_of_triple(const char *triple);

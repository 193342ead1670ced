/* The programs that recipes run, and what must be known of each to run it, to judge it and to find the pass to blame.
 *
 * To add one, add a row in tools.c. A program with no row still works: it is run as it is and blamed as a whole. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TOOL_OTHER,
    TOOL_PARSER,         /* reads and verifies LLVM IR, so refusing its input is part of its job */
    TOOL_OPTIMISER,      /* from LLVM IR to LLVM IR */
    TOOL_CODE_GENERATOR, /* from LLVM IR to machine code */
    TOOL_LINKER,         /* is not under test, so another LLVM's will do */
    TOOL_EMULATOR,       /* runs the case, and is not under test */
    TOOL_ENGINE,         /* compiles the case as it runs it, and is under test */
} ToolJob;

/* How the pass behind a failure is found. */
typedef enum {
    BISECT_NONE,
    BISECT_LIMIT,      /* with LLVM's -opt-bisect-limit */
    BISECT_PASS_FLAGS, /* each optional word of the step is a pass: by leaving out the later ones */
    BISECT_DISABLING,  /* by switching off each of `passes` in turn */
} Bisection;

/* Any text may be NULL. Lists are of words between spaces. */
typedef struct {
    const char *name;    /* one that ends in a hyphen stands for all that start so */
    const char *package; /* Debian's, with @ for LLVM's version */
    ToolJob job;
    bool from_conda;     /* Debian has none, so the package is conda-forge's, and scripts/deps-conda installs it */
    bool has_subcommand; /* its options go after its first word */
    bool lacks_version;  /* no option makes it print one */
    bool from_llvm;      /* it comes with LLVM, so a step under test takes only the copy of the LLVM under test */
    bool reads_ir;       /* LLVM's, as text or bitcode, and it takes LLVM's own options */
    bool served;         /* the fork server may run it */
    bool skippable;      /* it writes what it reads, so the next step could take its input instead */

    Bisection bisection;
    const char *llvm_option;   /* the word that must go before an option for LLVM */
    const char *passes;        /* for BISECT_DISABLING, the list of what may follow -fno- */
    const char *pass_prefix;   /* goes before its passes in a signature, to tell them from LLVM's */
    const char *blamed_as;     /* signs a wrong result for which no one pass is to blame; by default its name */
    const char *plain_options; /* of an emulator or engine, a list of ways to switch its own optimiser off, once its
                                  optional words are gone */

    /* Lists of how its options start, beyond the common ones in harness/recipe/options.c. They count in any step, since
     * a tool may run under another name, as cc or in a wrapper. */
    const char *ordinary_options; /* those that its users ordinarily pass */
    const char *verifier_options; /* those that only switch on its checks of itself */

    const char *version_option; /* by default --version */
    const char *timer_option;   /* makes it print the time that each pass took */
} Tool;

/* In a recipe, the program that is running it. */
#define TOOL_SELF "phistress"

extern const Tool tool_table[];
extern const size_t tool_count;

/* The row for a program, under its own name or one such as /usr/bin/opt-22. If it has none, a row whose name is "". */
const Tool *tool_find(const char *program);

/* The same, but also for a name that only starts like a tool's, as opt-asan does. That is a guess, so use it only to
 * pass an option whose refusal costs nothing. */
const Tool *tool_guess(const char *program);

/* Whether this is the plain name of a tool that comes with LLVM. */
bool tool_belongs_to_llvm(const char *name);

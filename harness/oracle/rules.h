/* The verdict rules: what it means when a step ends in a certain way, having printed certain words.
 *
 * To add one, add a row in rules.c. Campaigns, the libFuzzer harnesses, repro.sh and lit tests all judge by that table,
 * and a test replays each row's example through the oracle and both kinds of script. The first row that matches
 * decides. */
#pragma once

#include "harness/oracle/outcome.h"
#include "harness/recipe/recipe.h"

/* How the step's process ended. */
typedef enum {
    ENDING_FAILURE, /* in any way but with status 0 */
    ENDING_SUCCESS,
    ENDING_ERROR,     /* by exiting, with a status that is neither 0 nor a shell's report of a crash */
    ENDING_GIVING_UP, /* as ENDING_ERROR, or by abort() */
    ENDING_NOT_FOUND, /* with the status by which a shell says that it could not run a program */
    ENDING_MISMATCH,  /* with the status by which a case says that it computed a wrong answer */
    ENDING_SIGNAL,    /* by a signal, or with a shell's report of a crash */
    ENDING_ILLEGAL_INSTRUCTION,
    ENDING_KILLED, /* by a signal that no fault raises: from the user, or from a kernel that is short of memory */
    ENDING_OUT_OF_TIME,
    ENDING_ASLEEP,
    ENDING_FLOOD,
    ENDING_OUT_OF_MEMORY,
} Ending;

/* What is known of a step before it runs. */
enum Circumstance {
    GIVEN_LLVM_IR = 1 << 0,         /* the case is LLVM assembly */
    GIVEN_COMPILER = 1 << 1,        /* the step's program is under test: no emulator, linker or compiled case */
    GIVEN_PARTIAL_SUPPORT = 1 << 2, /* the back end is known not to compile all that the case may hold */
    GIVEN_PASS_FLAGS = 1 << 3,      /* the step has optional words */
    GIVEN_HOST = 1 << 4,            /* the step starts a tool, and not the compiled case itself */
};

/* Where a finding's pass comes from. If none is found, the signature has the tool's name. */
typedef enum {
    PLACE_RUNNING_PASS,     /* the innermost one of the stack dump */
    PLACE_CRASHED_PASS,     /* the same, but a crash of opt in a back end's cost model goes by that */
    PLACE_GCC_PASS,         /* the one that GCC names */
    PLACE_MACHINE_VERIFIER, /* the one after which it ran */
    PLACE_IR_VERIFIER,      /* likewise */
    PLACE_BY_BLAME,         /* the log cannot tell, so bisection must */
    PLACE_TOOL,             /* no pass is sought */
} PlaceSource;

/* Where the rest of the bucket, or the reason for a dismissal, comes from. */
typedef enum {
    DETAIL_FIXED,     /* the row's `text`, if it has one */
    DETAIL_WORDS,     /* the `words` that matched */
    DETAIL_MESSAGE,   /* what follows them on their line */
    DETAIL_ERROR,     /* the first error message */
    DETAIL_VERIFIER,  /* the IR verifier's first complaint */
    DETAIL_OPERATION, /* the operation that could not be selected */
    DETAIL_HEAP,      /* nothing but that memory was corrupted */
    DETAIL_STACK,     /* the stack trace, or else the signal */
} DetailSource;

/* The form of report from which harness/oracle/site.c reads what tells one crash of a bucket from another. */
typedef enum {
    SITE_NONE,    /* the signature is the bucket */
    SITE_MESSAGE, /* the message may name a source file and line */
    SITE_STACK,   /* there is no report but the stack */
    SITE_ASSERTION,
    SITE_UNREACHABLE,
    SITE_SANITIZER,
    SITE_UBSAN,
    SITE_RUST,
    SITE_GO,
    SITE_PYTHON,
    SITE_JAVA,
} SiteSource;

#define ROLE(name) (1u << STEP_##name)
#define UNDER_TEST (ROLE(COMPILE) | ROLE(REREAD) | ROLE(REJECT))

/* A field that is 0 or NULL asks nothing. The texts from `tools` to `not_first` are alternatives between bars
 * (core/base/pattern.h), so none may hold a bracket or a dollar sign. */
typedef struct {
    /* When it matches. */
    unsigned roles;    /* a set of ROLE(); 0 for UNDER_TEST */
    const char *tools; /* by their names in harness/catalog/tools.c */
    unsigned given;    /* a set of Circumstance, all of which must hold */
    Ending ending;
    const char *words;       /* a line of the log holds one of these; "" matches any line */
    const char *saying;      /* the first such line also holds one of these... */
    const char *also_saying; /* ...and one of these */
    const char *with;        /* the log holds one of these too */
    const char *without;     /* the log holds none of these */
    const char *not_first;   /* its first line holds none of these */
    const char *ends;        /* the log's last line ends so */
    const char *output;      /* the log is this word, and white space */

    /* What it means. */
    Verdict verdict;
    FindingKind kind;
    PlaceSource place;
    DetailSource detail;
    SiteSource site;
    const char *text;  /* a script has a row that finds fault with a success only if its own signature holds this */
    const char *until; /* the detail stops before this */

    /* A log that the row matches, and the signature that it must get. The test prints it as the first of `tools`, or
     * else as llc, in a target named "test". */
    const char *example, *example_signature;
} VerdictRule;

extern const VerdictRule verdict_rules[];
extern const size_t verdict_rule_count;

/* The details of a hang that is not one of CPU time. */
#define HANG_ASLEEP "asleep"
#define HANG_FLOOD "output flood"

/* All that decides which rules can apply to a step. */
typedef struct {
    StepRole role;
    const Tool *tool;
    unsigned given;
} RuleScope;

typedef struct {
    const VerdictRule *rule;
    Span words, message; /* in the log: the words that matched, and the rest of their line */
} RuleMatch;

bool rule_applies(const VerdictRule *rule, RuleScope scope);

/* The first rule that matches. There always is one. O(log * rules). */
RuleMatch rules_match(RuleScope scope, ProcessResult result, Span log);

/* The signal that ended the process, or that a wrapper in a shell reported as its status; 0 if there was none. */
int process_fatal_signal(ProcessResult result);

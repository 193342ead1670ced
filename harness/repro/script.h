/* A recipe as text for a shell. Every word is quoted where it needs to be, so file names and flags stay text.
 *
 * `file` is the name of the case in the recipe's own language (recipe_translate), such as "reduced.c". */
#pragma once

#include "harness/oracle/failure.h"

/* What a script, a test or a report says of itself if its recipe ends with a comparison. */
#define COMPARISON_REMARK                                                                                              \
    "This needs phistress: its compare command interprets both files, and exits 1 on a counterexample."

/* What a script must look for. */
typedef struct {
    const Recipe *recipe;
    Failure failure; /* with its signature */
    Limits limits;   /* a field that is 0 takes its default */
} Repro;

void script_word(const char *word, Buffer *out);

/* The steps on one line, joined by &&, for a person to read. */
void script_command(const Recipe *recipe, const char *file, Buffer *out);

/* repro.sh, which takes `file` from its own directory, or the file given as its argument. It uses the compiler's own
 * tools alone, or for a comparison phistress too, and exits 1 on the bug, 0 when that is fixed and 125 if it cannot
 * run. LLVM_BIN names another LLVM, and a variable such as TOOL_GCC or TOOL_QEMU_ARM another tool. */
void script_repro(const Repro *repro, const Toolchain *toolchain, const char *file, Buffer *out);

typedef struct {
    const Repro *repro;
    Span input;          /* the case, in the recipe's language */
    Span log;            /* of a counterexample; may be empty */
    const char *warning; /* a line for its reader; may be NULL */
} LitTest;

/* A lit test that fails while the bug is there. Where it can, it has one RUN line, as LLVM's own tests do. Tools in
 * recipe->tools go by their paths, and the others by their bare names, which are lit features too. */
void script_lit(const LitTest *test, Buffer *out);

/* A test or a report holds a binary case as lines of capital hexadecimal digits, which this command reads. */
#define SCRIPT_HEX_DECODER "basenc --base16 -d"

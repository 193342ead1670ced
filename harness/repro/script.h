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

/* The head of a lit test that fails while the bug is there: RUN lines and the signature, as comments of the recipe's
 * language. Tools in recipe->tools go by their paths, and the others by their bare names, which "REQUIRES:" lists as
 * lit features. */
void script_lit(const Repro *repro, Buffer *out);

/* The output languages of `gen --emit` and `convert --emit`. To add one, write its file and add a row to
 * languages.def. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

typedef struct {
    const char *name;
    const char *extension; /* with its dot */
    const char
        *comment; /* starts a comment to the end of the line; "" in a binary file, and NULL if no compiler reads it */
    const char *summary;

    /* The generator's features that it can express: names from gen/features.def, joined by commas. NULL means all. */
    const char *features;
    const char *types; /* the only ones that its cases have, as core/ir/subset.h names them; NULL means all */

    /* Appends the whole module, which must pass the verifier and is not changed. On failure `out` is as it was, and
     * the diagnostic names the instruction that cannot be translated. `scratch` holds the working memory. */
    bool (*write)(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);
} Language;

/* Each language in turn, llvm first; NULL past the last. */
const Language *language_at(size_t index);

/* The help of --emit, which names them all. */
extern const char language_help[];

static inline bool language_is_llvm(const char *name) { return strcmp(name, "llvm") == 0; }

static inline bool language_is_binary(const Language *language) {
    return language && language->comment && !*language->comment;
}

/* NULL, with the names that there are, if there is no such language. */
const Language *language_named(const char *name, Diagnostic *diagnostic);

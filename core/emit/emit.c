#include "core/emit/emit.h"

#include "core/emit/writers.h"
#include "core/text/text.h"

/* The features that the lowering (lower.h) accepts. It drops some, such as debug records, which changes no result. */
#define LOWERED_FEATURES                                                                                               \
    "phi-chains,constant-entries,self-entries,undef,poison,constant-expressions,lcssa,phi-branches,scale,"             \
    "bools,odd-ints,floats,half,bfloat,vectors,pointers,aggregates,"                                                   \
    "duplicate-edges,unreachable,multi-exit,irreducible,empty-blocks,critical-edges,invoke,callbr,indirectbr,"         \
    "division,memory,array-loops,calls,intrinsics,freeze,flags,new-flags,attributes,branch-weights,debug-records"

/* Calls may be recursive, and the back end's structurizer is not meant for irreducible loops. */
#define SHADER_FEATURES                                                                                                \
    "phi-chains,constant-entries,self-entries,undef,poison,lcssa,phi-branches,scale,bools,odd-ints,vectors,"           \
    "aggregates,"                                                                                                      \
    "duplicate-edges,unreachable,multi-exit,empty-blocks,critical-edges,division,intrinsics,freeze,flags,new-flags"

bool write_llvm(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    (void)scratch;
    (void)diagnostic;
    text_write(module, out);
    return true;
}

static const Language languages[] = {
#define LANGUAGE(name, extension, comment, features, types, summary)                                                   \
    {#name, extension, comment, summary, features, types, write_##name},
#include "core/emit/languages.def"
#undef LANGUAGE
};

const char language_help[] = "the language to write, one of"
#define LANGUAGE(name, ...) " " #name
#include "core/emit/languages.def"
#undef LANGUAGE
    ;

const Language *language_at(size_t index) { return index < COUNT_OF(languages) ? &languages[index] : NULL; }

const Language *language_named(const char *name, Diagnostic *diagnostic) {
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (strcmp(languages[i].name, name) == 0)
            return &languages[i];
    Buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", languages[i].name);
    diagnostic_fail(diagnostic, "unknown language '%s'; the languages are %s", name, buffer_string(&names));
    buffer_free(&names);
    return NULL;
}

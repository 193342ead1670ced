#include "core/emit/emit.h"

#include "core/emit/writers.h"
#include "core/text/text.h"

/* All that lower.h takes. It leaves no trace of some, such as debug records, but they do no harm. */
#define LOWERED_FEATURES                                                                                               \
    "phi-chains,constant-entries,self-entries,undef,poison,constant-expressions,lcssa,phi-branches,scale,"             \
    "bools,odd-ints,floats,half,bfloat,vectors,pointers,aggregates,"                                                   \
    "duplicate-edges,unreachable,multi-exit,irreducible,empty-blocks,critical-edges,invoke,callbr,indirectbr,"         \
    "division,memory,array-loops,calls,intrinsics,freeze,flags,new-flags,attributes,branch-weights,debug-records"

static bool write_llvm(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    (void)scratch;
    (void)diagnostic;
    text_write(module, out);
    return true;
}

static const Language languages[] = {
    {"llvm", ".ll", "LLVM assembly", NULL, write_llvm},
    {"c", ".c", "C99 with gotos, and copies on the edges", LOWERED_FEATURES, write_c},
    {"gimple", ".c", "GCC's GIMPLE front end, with the phis as __PHI", LOWERED_FEATURES ",wide-ints", write_gimple},
    {"mlir", ".mlir", "MLIR's cf and arith, with block arguments", LOWERED_FEATURES ",wide-ints", write_mlir},
    {"go", ".go", "Go with gotos and tuple assignments", LOWERED_FEATURES, write_go},
    {"dot", ".dot", "the control-flow graph, for Graphviz", NULL, write_dot},
};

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

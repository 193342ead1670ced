#include "text/emit/emit.h"

#include "text/text.h"

static bool write_llvm(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    (void)scratch;
    (void)diagnostic;
    text_write(module, out);
    return true;
}

static const Language languages[] = {
    {"llvm", ".ll", "LLVM assembly", NULL, write_llvm},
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

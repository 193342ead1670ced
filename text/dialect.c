/* The dialects' names, and writing a module in another than its own. */
#include "text/text.h"

static const char *const names[] = {[DIALECT_PTR] = "ptr", [DIALECT_TYPED] = "typed", [DIALECT_LEGACY] = "legacy"};

const char *dialect_name(Dialect dialect) { return names[dialect]; }

bool dialect_parse(const char *name, Dialect *dialect, Diagnostic *diagnostic) {
    for (Dialect each = DIALECT_PTR; each <= DIALECT_LEGACY; each++)
        if (strcmp(name, names[each]) == 0) {
            *dialect = each;
            return true;
        }
    return diagnostic_fail(diagnostic, "unknown dialect '%s': choose ptr, typed or legacy", name);
}

bool text_write_as(Module *module, Dialect dialect, Buffer *out, Diagnostic *diagnostic) {
    if (dialect != module->dialect)
        return diagnostic_fail(diagnostic, "cannot change from the %s dialect to %s", names[module->dialect],
                               names[dialect]);
    text_write(module, out);
    return true;
}

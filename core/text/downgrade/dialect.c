/* The dialects' names, and writing a module in another than its own. */
#include "core/text/downgrade/downgrader.h"
#include "core/text/text.h"
#include "core/text/upgrade.h"

#include <stdio.h>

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

void downgrade_refuse(Downgrader *downgrader, const Function *function, const char *format, ...) {
    if (downgrader->failed)
        return;
    char what[sizeof downgrader->diagnostic->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    downgrader->failed = true;
    diagnostic_fail(downgrader->diagnostic, "cannot write %s in the %s dialect", what, names[downgrader->dialect]);
    if (function)
        diagnostic_fail_at(downgrader->diagnostic, function->line, "in @%.*s: %s", SPAN_ARGS(function->value.name),
                           downgrader->diagnostic->message);
}

static bool write_downgraded(Module *module, Dialect dialect, Buffer *out, Diagnostic *diagnostic) {
    Downgrader downgrader = {.module = module, .dialect = dialect, .diagnostic = diagnostic};
    downgrade_features(&downgrader);
    module->dialect = downgrader.failed ? module->dialect : dialect;
    if (!downgrader.failed)
        downgrade_pointers(&downgrader);
    Buffer text = {0};
    if (!downgrader.failed)
        text_write(module, module->layout ? &text : out);
    if (!downgrader.failed && module->layout)
        downgrade_text(&downgrader, buffer_span(&text), out);
    buffer_free(&text);
    arena_free(&downgrader.scratch);
    return !downgrader.failed;
}

/* Converts between the two old dialects by upgrading to ptr first. */
static bool write_upgraded(Module *module, Dialect dialect, Buffer *out, Diagnostic *diagnostic) {
    Buffer old = {0}, upgraded = {0};
    text_write(module, &old);
    text_upgrade(module->arena, buffer_span(&old), dialect == DIALECT_PTR ? out : &upgraded, NULL);
    Span text = buffer_take(module->arena, &upgraded);
    buffer_free(&old);
    if (dialect == DIALECT_PTR)
        return true;
    module = text_read(module->arena, text, diagnostic);
    return module && write_downgraded(module, dialect, out, diagnostic);
}

bool text_write_as(Module *module, Dialect dialect, Buffer *out, Diagnostic *diagnostic) {
    if (dialect == module->dialect) {
        text_write(module, out);
        return true;
    }
    return (module->dialect == DIALECT_PTR ? write_downgraded : write_upgraded)(module, dialect, out, diagnostic);
}

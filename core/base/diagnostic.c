#include "core/base/diagnostic.h"

#include <stdarg.h>
#include <stdio.h>

/* Formats into a copy, so that a new message may quote the one that it replaces. */
static void record(Diagnostic *diagnostic, uint32_t line, const char *format, va_list arguments) {
    Diagnostic fresh = {.line = line};
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    *diagnostic = fresh;
}

bool diagnostic_fail(Diagnostic *diagnostic, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(diagnostic, 0, format, arguments);
    va_end(arguments);
    return false;
}

bool diagnostic_fail_at(Diagnostic *diagnostic, uint32_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(diagnostic, line, format, arguments);
    va_end(arguments);
    return false;
}

bool diagnostic_name_file(Diagnostic *diagnostic, const char *path) {
    if (diagnostic->line)
        return diagnostic_fail(diagnostic, "%s:%u: %s", path, diagnostic->line, diagnostic->message);
    return diagnostic_fail(diagnostic, "%s: %s", path, diagnostic->message);
}

/* What went wrong, and where. Library code fills one in and returns false; only cli/ prints it. */
#pragma once

#include "core/base/span.h"

typedef struct {
    uint32_t line; /* counted from 1; 0 when the cause has no line */
    char message[1024];
} Diagnostic;

/* Both return false, so that a caller can `return diagnostic_fail(...)`. */
bool diagnostic_fail(Diagnostic *diagnostic, const char *format, ...) PRINTF_LIKE(2);
bool diagnostic_fail_at(Diagnostic *diagnostic, uint32_t line, const char *format, ...) PRINTF_LIKE(3);

/* Puts "PATH:LINE: " or "PATH: " before the message, for a caller that will not know the file. Returns false. */
bool diagnostic_name_file(Diagnostic *diagnostic, const char *path);

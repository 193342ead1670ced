/* The pieces of report.html, for campaign/report/ alone. */
#pragma once

#include "campaign/report/page.h"
#include "core/base/escape.h"
#include "core/base/figure.h"

extern const char report_style[];

/* A chart, over time, of the whole number at `offset` in each Sample. Nothing if it is 0 throughout. */
void report_chart(Buffer *out, const Progress *progress, const char *title, size_t offset);

void report_index(Buffer *out, const Report *report);
void report_finding(Buffer *out, const Report *report, uint32_t index);

/* `before`, the text escaped, then `after`. A NULL text is empty. */
static inline void report_text(Buffer *out, const char *before, const char *text, const char *after) {
    buffer_puts(out, before);
    escape_html(out, span_of(text ? text : ""));
    buffer_puts(out, after);
}

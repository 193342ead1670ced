/* The sections of report.html, and what they share. Private to campaign/report/. */
#pragma once

#include "campaign/report/page.h"
#include "core/base/escape.h"
#include "core/base/figure.h"

extern const char report_style[];

/* Charts one count against time: the uint64_t at `offset` in each Sample. Writes nothing if it is 0 throughout. */
void report_chart(Buffer *out, const Progress *progress, const char *title, size_t offset);

void report_findings_table(Buffer *out, const Report *report);
void report_finding_card(Buffer *out, const Report *report, uint32_t index);

/* The small labels beside a signature: the finding's kind, and remarks such as "intermittent". */
void report_kind_tag(Buffer *out, const Finding *finding);
void report_remark_tags(Buffer *out, const Finding *finding);

/* The finding's smallest case; empty if it cannot be read. */
Span report_case_text(Arena *arena, const Finding *finding);

/* Appends `text`, escaped, between two pieces of HTML. A NULL text is empty. */
static inline void report_text(Buffer *out, const char *before, const char *text, const char *after) {
    buffer_puts(out, before);
    escape_html(out, span_or_empty(text));
    buffer_puts(out, after);
}

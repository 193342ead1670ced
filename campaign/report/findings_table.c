/* The table of findings in report.html. To add a column, write its cell and add a row to `columns`. */
#include "campaign/report/sections.h"

typedef struct {
    const char *heading;
    const char *style; /* a class of style.c; NULL for plain text */
    void (*put_cell)(Buffer *out, Arena *scratch, const Finding *finding);
} FindingColumn;

static void put_kind(Buffer *out, Arena *scratch, const Finding *finding) {
    (void)scratch;
    report_kind_tag(out, finding);
}

static void put_signature(Buffer *out, Arena *scratch, const Finding *finding) {
    (void)scratch;
    report_text(out, "<a href=\"#", file_base_name(finding->directory), "\">");
    report_text(out, "", finding_summary(finding), "</a>");
    report_remark_tags(out, finding);
}

static void put_target(Buffer *out, Arena *scratch, const Finding *finding) {
    (void)scratch;
    report_text(out, "", finding->target, "");
}

/* Blank lines and comments do not count. */
static void put_line_count(Buffer *out, Arena *scratch, const Finding *finding) {
    uint64_t count = 0;
    for (Span text = report_case_text(scratch, finding), line; span_next_field(&text, '\n', &line);)
        count += span_trim(line).length && !span_starts_with(span_trim(line), ";");
    buffer_puts(out, figure_count(count).text);
}

static void put_times_met(Buffer *out, Arena *scratch, const Finding *finding) {
    (void)scratch;
    buffer_puts(out, figure_count(finding->count).text);
}

static const FindingColumn columns[] = {
    {.heading = "Kind", .put_cell = put_kind},
    {.heading = "Signature", .style = "wide", .put_cell = put_signature},
    {.heading = "Target", .put_cell = put_target},
    {.heading = "Lines", .style = "number", .put_cell = put_line_count},
    {.heading = "Times met", .style = "number", .put_cell = put_times_met},
};

static void open_cell(Buffer *out, const char *tag, const FindingColumn *column) {
    if (column->style)
        buffer_printf(out, "<%s class=\"%s\">", tag, column->style);
    else
        buffer_printf(out, "<%s>", tag);
}

void report_findings_table(Buffer *out, const Report *report) {
    buffer_puts(out, "<div class=\"table\"><table><tr>");
    for (const FindingColumn *column = columns; column < columns + COUNT_OF(columns); column++) {
        open_cell(out, "th", column);
        buffer_puts(out, column->heading);
    }
    Arena scratch = {0};
    for (uint32_t i = 0; i < report->findings.count; i++, arena_reset(&scratch)) {
        buffer_puts(out, "\n<tr>");
        for (const FindingColumn *column = columns; column < columns + COUNT_OF(columns); column++) {
            open_cell(out, "td", column);
            column->put_cell(out, &scratch, report->findings.items[i]);
        }
    }
    arena_free(&scratch);
    buffer_puts(out, "\n</table></div>\n");
}

/* The card for each finding in report.html: its facts, files, command, case, graph and log. */
#include "campaign/report/sections.h"
#include "core/base/file.h"

#include <ctype.h>

enum { SHOWN_CASE_BYTES = 24 << 10, SHOWN_LOG_BYTES = 6 << 10, READ_LIMIT = 64 << 20 };

Span report_case_text(Arena *arena, const Finding *finding) {
    const char *path = finding_input(arena, finding);
    Span text = {0};
    return path && file_read_into(arena, path, READ_LIMIT, &text, &(Diagnostic){0}) ? text : (Span){0};
}

void report_kind_tag(Buffer *out, const Finding *finding) {
    const char *kind = finding_kind_names[finding->kind];
    buffer_printf(out, "<span class=\"tag %s\">%s</span> ", kind, kind);
}

void report_remark_tags(Buffer *out, const Finding *finding) {
    if (finding->non_default)
        buffer_puts(out, " <span class=\"tag\">non-default options</span>");
    if (finding->intermittent)
        buffer_puts(out, " <span class=\"tag\">intermittent</span>");
}

static void put_line(Buffer *out, Span line) {
    bool comment = span_starts_with(span_trim(line), ";"), phi = !comment && span_find(line, "= phi ");
    buffer_puts(out, comment ? "<span class=\"dim\">" : phi ? "<mark>" : "");
    escape_html(out, line);
    buffer_puts(out, comment ? "</span>\n" : phi ? "</mark>\n" : "\n");
}

static void put_listing(Buffer *out, Span text, size_t limit) {
    Span shown = span_trim(span_slice(text, 0, text.length < limit ? text.length : limit));
    buffer_puts(out, "<pre>");
    for (Span line; span_next_field(&shown, '\n', &line);)
        put_line(out, line);
    if (text.length > limit)
        buffer_printf(out, "<span class=\"dim\">[%s more bytes]</span>", figure_count(text.length - limit).text);
    buffer_puts(out, "</pre>\n");
}

static void put_url(Buffer *out, Span text) {
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (isalnum(byte) || (byte && strchr("-_./=", byte)))
            buffer_putc(out, (char)byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}

/* The SVG is embedded as an image, where a browser runs no script and follows no link, whatever it holds. */
static void put_graph(Buffer *out, Span svg) {
    buffer_puts(out, "<div class=\"graph\"><h4>Control flow</h4><div><img alt=\"the control-flow graph\" "
                     "src=\"data:image/svg+xml,");
    put_url(out, svg);
    buffer_puts(out, "\"></div></div>");
}

static void put_links(Arena *arena, Buffer *out, const Report *report, const Finding *finding) {
    Strings paths = {0};
    const char *name = file_base_name(finding->directory);
    file_list(arena, finding->directory, &paths, &(Diagnostic){0});
    report_text(out, "<p class=\"dim\">", name, "/");
    for (uint32_t i = 0; report->link_prefix && i < paths.count; i++) {
        const char *file = file_base_name(paths.items[i]);
        buffer_puts(out, " &nbsp;<a href=\"./");
        put_url(out, span_of(arena_printf(arena, "%s%s/%s", report->link_prefix, name, file)));
        report_text(out, "\">", file, "</a>");
    }
    buffer_puts(out, "</p>\n");
}

static void put_facts(Buffer *out, const Finding *finding) {
    buffer_printf(out, "<p class=\"dim\">Met %s time%s", figure_count(finding->count).text,
                  figure_plural(finding->count));
    if (finding->compiler)
        report_text(out, " in ", finding->compiler, "");
    if (finding->target)
        report_text(out, " by the target ", finding->target, "");
    if (finding->first_seen)
        report_text(out, ", first at ", finding->first_seen, "");
    buffer_puts(out, ".</p>\n");
    for (uint32_t i = 0; i < finding->aliases.count; i++)
        report_text(out, "<p class=\"dim\">Also seen as ", finding->aliases.items[i], "</p>\n");
}

static void put_case(Arena *arena, Buffer *out, const Finding *finding, Span graph) {
    const char *reduced = finding_file(arena, finding, "reduced");
    const char *heading = !reduced                  ? "Case, not reduced yet"
                          : finding->reduction_done ? "Reduced case"
                                                    : "Case, partly reduced";
    buffer_printf(out, "<div class=\"pair\"><div><h4>%s</h4>", heading);
    put_listing(out, report_case_text(arena, finding), SHOWN_CASE_BYTES);
    buffer_puts(out, "</div>");
    if (graph.length)
        put_graph(out, graph);
    buffer_puts(out, "</div>\n");
}

void report_finding_card(Buffer *out, const Report *report, uint32_t index) {
    Arena arena = {0};
    const Finding *finding = report->findings.items[index];
    report_text(out, "<article id=\"", finding_id(&arena, finding), "\"><h3>");
    report_kind_tag(out, finding);
    report_text(out, "", finding_summary(finding), "");
    report_remark_tags(out, finding);
    buffer_puts(out, "</h3>\n");
    put_facts(out, finding);
    put_links(&arena, out, report, finding);
    report_text(out, "<h4>Command</h4><pre class=\"wrap\">", finding->command, "</pre>\n");
    put_case(&arena, out, finding, report->graphs[index]);
    Span log = finding_log(&arena, finding);
    if (log.length) {
        buffer_puts(out, "<details><summary>What the compiler printed</summary>");
        put_listing(out, log, SHOWN_LOG_BYTES);
        buffer_puts(out, "</details>\n");
    }
    if (finding->regenerate)
        report_text(out, "<details><summary>How the case was made</summary><pre class=\"wrap\">", finding->regenerate,
                    "</pre></details>\n");
    buffer_puts(out, "</article>\n");
    arena_free(&arena);
}

/* Users' and compilers' text, as it appears in report.html. */
#include "campaign/report/homes.h"
#include "campaign/report/sections.h"

#include <ctype.h>

void report_text(Buffer *out, const char *before, const char *text, const char *after) {
    Arena arena = {0};
    buffer_puts(out, before);
    escape_html(out, homes_hidden(&arena, span_or_empty(text), HOMES_IN_PROSE));
    buffer_puts(out, after);
    arena_free(&arena);
}

static void put_line(Buffer *out, Span line) {
    bool comment = span_starts_with(span_trim(line), ";"), phi = !comment && span_find(line, "= phi ");
    buffer_puts(out, comment ? "<span class=\"dim\">" : phi ? "<mark>" : "");
    escape_html(out, line);
    buffer_puts(out, comment ? "</span>\n" : phi ? "</mark>\n" : "\n");
}

/* The text is cut after its homes are hidden, or the start of one could remain. */
void report_listing(Buffer *out, Span text, size_t limit) {
    Arena arena = {0};
    Span start = span_slice(text, 0, text.length < 2 * limit ? text.length : 2 * limit);
    Span hidden = homes_hidden(&arena, start, HOMES_IN_PROSE);
    Span shown = span_trim(span_slice(hidden, 0, hidden.length < limit ? hidden.length : limit));
    buffer_puts(out, "<pre>");
    for (Span line; span_next_field(&shown, '\n', &line);)
        put_line(out, line);
    if (hidden.length > limit || text.length > 2 * limit)
        buffer_printf(out, "<span class=\"dim\">[%s bytes in all]</span>", figure_count(text.length).text);
    buffer_puts(out, "</pre>\n");
    arena_free(&arena);
}

void report_url(Buffer *out, Span text) {
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (isalnum(byte) || (byte && strchr("-_./=", byte)))
            buffer_putc(out, (char)byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}

void report_files(Arena *arena, Buffer *out, const char *label, const char *directory, const char *url) {
    Strings paths = url ? entry_list(arena, directory, ENTRY_FILE, NULL) : (Strings){0};
    report_text(out, "<p class=\"dim\">", label, "");
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *file = file_base_name(paths.items[i]);
        buffer_puts(out, " &nbsp;<a href=\"./");
        report_url(out, span_of(arena_printf(arena, "%s/%s", url, file)));
        report_text(out, "\">", file, "</a>");
    }
    buffer_puts(out, "</p>\n");
}

/* The section of report.html on failures that are not findings: each reason, its count, and its sample. */
#include "campaign/report/sections.h"
#include "core/base/map.h"

enum { SHOWN_CASE_BYTES = 4 << 10 };

/* A reason as it comes back from progress.json. */
static Span row_name(Arena *arena, const char *reason) {
    Buffer name = {0};
    escape_line(&name, (Span){reason, strnlen(reason, PROGRESS_TEXT_SIZE - 1)});
    name.length = name.length < PROGRESS_TEXT_SIZE ? name.length : PROGRESS_TEXT_SIZE - 1;
    return buffer_take(arena, &name);
}

static void put_sample(Buffer *out, const Report *report, const Dismissed *sample) {
    static const struct {
        const char *file, *heading;
        size_t limit;
    } parts[] = {
        {"command", "Command", REPORT_LOG_BYTES},
        {"log", "What the compiler printed", REPORT_LOG_BYTES},
        {"case.ll", "Case", SHOWN_CASE_BYTES},
    };
    Arena arena = {0};
    const char *path = arena_printf(&arena, STORE_DISMISSED "/%s", file_base_name(sample->directory));
    report_text(out, "<details><summary>", sample->reason, "</summary>");
    report_files(&arena, out, "One sample:", sample->directory, report->link_prefix ? path : NULL);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        Span text;
        path = arena_printf(&arena, "%s/%s", sample->directory, parts[i].file);
        if (entry_read(&arena, path, REPORT_READ_LIMIT, &text, &(Diagnostic){0}) && text.length) {
            buffer_printf(out, "<h4>%s</h4>", parts[i].heading);
            report_listing(out, text, parts[i].limit);
        }
    }
    buffer_puts(out, "</details>");
    arena_free(&arena);
}

/* `sample` may be NULL. */
static void put_row(Buffer *out, const Report *report, const char *reason, const Dismissed *sample, const char *count) {
    buffer_puts(out, "<tr><td class=\"wide sample\">");
    if (sample)
        put_sample(out, report, sample);
    else
        report_text(out, "", reason, "");
    buffer_printf(out, "<td class=\"number\">%s\n", count);
}

void report_reasons(Buffer *out, const Report *report) {
    Arena arena = {0};
    Map by_name = {0};
    const DismissedList *samples = &report->dismissed;
    bool *shown = ARENA_ARRAY(&arena, bool, samples->count + 1);
    for (uint32_t i = 0; i < samples->count; i++)
        *map_slot(&arena, &by_name, row_name(&arena, samples->items[i].reason)) = &samples->items[i];
    buffer_puts(out, "<h2>Failures that are not findings</h2>\n<div class=\"table\"><table>"
                     "<tr><th class=\"wide\">Reason<th class=\"number\">Cases\n");
    for (uint32_t i = 0; i < report->progress->reason_count; i++) {
        const Tally *row = &report->progress->reasons[i];
        const Dismissed *sample = map_get(&by_name, span_of(row->name));
        if (sample)
            shown[sample - samples->items] = true;
        put_row(out, report, row->name, sample, figure_count(row->cases).text);
    }
    /* These overflowed the table of counts, or came after it was saved. */
    for (uint32_t i = 0; i < samples->count; i++)
        if (!shown[i])
            put_row(out, report, NULL, &samples->items[i], "");
    buffer_puts(out, "</table></div>\n");
    arena_free(&arena);
}

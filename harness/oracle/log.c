#include "harness/oracle/log.h"

Span log_after(Span log, const char *marker) {
    const char *found = span_find(log, marker);
    return found ? span_before(span_between(found + strlen(marker), span_end(log)), "\n") : SPAN("");
}

Span log_after_last(Span log, const char *marker) {
    Span last = SPAN("");
    for (const char *found; (found = span_find(log, marker));) {
        log = span_between(found + strlen(marker), span_end(log));
        last = span_before(log, "\n");
    }
    return last;
}

bool log_holds_any(Span log, const char *const *needles) {
    while (*needles && !span_find(log, *needles))
        needles++;
    return *needles != NULL;
}

/* Of "loop-mssa(licm<allowspeculation>)", "licm". Of an adaptor around several passes, nothing. */
static Span sole_pass(Span name) {
    if (!span_ends_with(name, ")"))
        return name;
    if (span_find(name, ","))
        return SPAN("");
    return span_before(log_after_last(name, "("), ")");
}

Span log_running_pass(Span log) {
    Span entry = log_after_last(log, "\tRunning pass ");
    if (entry.length) {
        Span name = span_slice(entry, 1, entry.length);
        if (!span_find(name, " on ")) /* a corrupted heap cut the dump short, and the C library's words follow */
            return SPAN("");
        return entry.data[0] == '"' ? sole_pass(span_before(name, "\" on ")) : span_before(name, "' on ");
    }
    static const char *const gcc_markers[] = {"during GIMPLE pass: ", "during RTL pass: ", "during IPA pass: "};
    for (size_t index = 0; index < COUNT_OF(gcc_markers) && !entry.length; index++)
        entry = log_after(log, gcc_markers[index]);
    return entry;
}

Span log_last_bisected_pass(Span log, uint32_t *number) {
    Span line = log_after_last(log, "BISECT: running pass (");
    uint64_t value = 0;
    *number = span_to_number(span_before(line, ")"), &value) ? (uint32_t)value : 0;
    return span_before(log_after(line, ") "), " on ");
}

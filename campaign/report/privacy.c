#include "campaign/report/privacy.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_in_name(char byte) { return isalnum((uint8_t)byte) || (byte & 0x80) || (byte && strchr("-_.@", byte)); }

static bool starts_with_path(Span text, Span path) {
    return text.length >= path.length && span_equal(span_slice(text, 0, path.length), path) &&
           (text.length == path.length || !is_in_name(text.data[path.length]));
}

/* The length of the home directory that `text` starts with, or 0. */
static size_t home_length(Span text, Span own_home) {
    static const char *const parents[] = {"/home/", "/Users/"};
    if (own_home.length && starts_with_path(text, own_home))
        return own_home.length;
    if (starts_with_path(text, SPAN("/root")))
        return strlen("/root");
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        size_t start = strlen(parents[i]), end = start;
        while (span_starts_with(text, parents[i]) && end < text.length && is_in_name(text.data[end]))
            end++;
        if (end > start)
            return end;
    }
    return 0;
}

/* Whether a slash after `before` starts a path, as it does in -I/home, and does not continue one. */
static bool starts_path(Span before) {
    size_t start = before.length;
    while (start && is_in_name(before.data[start - 1]))
        start--;
    return start == before.length || (before.data[start] == '-' && !(start && before.data[start - 1] == '/'));
}

void privacy_hide_homes(Buffer *out, Span text) {
    Span home = span_or_empty(getenv("HOME"));
    while (span_ends_with(home, "/"))
        home.length--;
    for (size_t at = 0; at < text.length;) {
        bool possible = text.data[at] == '/' && starts_path(span_slice(text, 0, at));
        size_t length = possible ? home_length(span_slice(text, at, text.length), home) : 0;
        buffer_putc(out, length ? '~' : text.data[at]);
        at += length ? length : 1;
    }
}

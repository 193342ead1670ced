#include "core/base/escape.h"

enum { FIRST_SURROGATE = 0xD800, LAST_SURROGATE = 0xDFFF, LAST_CODE_POINT = 0x10FFFF };

/* The length of the printable UTF-8 character that `text` starts with, or 0. mbrtowc would depend on the locale. */
static size_t character_length(Span text) {
    static const uint32_t smallest[] = {0, 0, 0xA0, 0x800, 0x10000}; /* below 0xA0 are controls and overlong forms */
    uint8_t first = (uint8_t)text.data[0];
    if (first < 0x80)
        return (first >= ' ' && first != 0x7F) || first == '\t' || first == '\n';
    size_t length = first >= 0xF8 ? 0 : first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : first >= 0xC0 ? 2 : 0;
    if (length == 0 || length > text.length)
        return 0;
    uint32_t code = first & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text.data[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | ((uint8_t)text.data[i] & 0x3FU);
    }
    bool surrogate = code >= FIRST_SURROGATE && code <= LAST_SURROGATE;
    return code < smallest[length] || code > LAST_CODE_POINT || surrogate ? 0 : length;
}

typedef const char *const Replacements[128];

static void escape(Buffer *out, Span text, Replacements replacements) {
    while (text.length) {
        uint8_t first = (uint8_t)text.data[0];
        size_t length = character_length(text);
        if (length == 0)
            buffer_printf(out, "\\x%02X", first);
        else if (length == 1 && replacements[first])
            buffer_puts(out, replacements[first]);
        else
            buffer_append(out, span_slice(text, 0, length));
        text = span_slice(text, length ? length : 1, text.length);
    }
}

void escape_utf8(Buffer *out, Span text) {
    static Replacements none = {0};
    escape(out, text, none);
}

void escape_line(Buffer *out, Span text) {
    static Replacements spaces = {['\t'] = " ", ['\n'] = " "};
    escape(out, text, spaces);
}

void escape_html(Buffer *out, Span text) {
    static Replacements entities = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};
    escape(out, text, entities);
}

/* Writes at least `shortest` backticks, and more than `text` has in a row. */
static void put_fence(Buffer *out, Span text, size_t shortest) {
    size_t length = shortest, run = 0;
    for (size_t i = 0; i < text.length; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        length = run >= length ? run + 1 : length;
    }
    while (length--)
        buffer_putc(out, '`');
}

void escape_markdown_block(Buffer *out, const char *language, Span text) {
    put_fence(out, text, 3);
    buffer_printf(out, "%s\n", language);
    escape_utf8(out, text);
    if (!span_ends_with(text, "\n"))
        buffer_putc(out, '\n');
    put_fence(out, text, 3);
    buffer_putc(out, '\n');
}

void escape_markdown_span(Buffer *out, Span text) {
    const char *padding = span_find(text, "`") ? " " : "";
    put_fence(out, text, 1);
    buffer_puts(out, padding);
    escape_line(out, text);
    buffer_puts(out, padding);
    put_fence(out, text, 1);
}

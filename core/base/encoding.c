#include "core/base/encoding.h"

#include <errno.h>
#include <iconv.h>

#define UTF8_MARK "\xEF\xBB\xBF"

/* The names are iconv's. UTF-32LE comes before UTF-16LE, whose mark is a prefix of its own. */
static const struct {
    const char *name;
    Span mark;
} encodings[] = {
    {"UTF-8", SPAN_INIT(UTF8_MARK)},         {"UTF-32LE", SPAN_INIT("\xFF\xFE\0\0")},
    {"UTF-32BE", SPAN_INIT("\0\0\xFE\xFF")}, {"UTF-16LE", SPAN_INIT("\xFF\xFE")},
    {"UTF-16BE", SPAN_INIT("\xFE\xFF")},
};

static uint32_t last_line_number(Span text) {
    uint32_t line = 1;
    for (size_t i = 0; i < text.length; i++)
        line += text.data[i] == '\n';
    return line;
}

static bool convert(Arena *arena, const char *encoding, Span bytes, Span *text, Diagnostic *diagnostic) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return diagnostic_fail(diagnostic, "this system's iconv cannot decode %s; save the file as UTF-8", encoding);
    /* At worst, two bytes of UTF-16 become three of UTF-8. */
    size_t unread = bytes.length, room = unread + unread / 2;
    char *in = (char *)bytes.data, *start = arena_alloc(arena, room), *out = start;
    int error = iconv(converter, &in, &unread, &out, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    *text = span_between(start, out);
    if (error == EINVAL)
        return diagnostic_fail_at(diagnostic, last_line_number(*text),
                                  "the file ends in the middle of a %s character; is it truncated?", encoding);
    if (error)
        return diagnostic_fail_at(diagnostic, last_line_number(*text),
                                  "this line is not valid %s, which the file's byte-order mark says that it is",
                                  encoding);
    /* A tool that takes the mark for text and saves it again leaves two. */
    while (span_starts_with(*text, UTF8_MARK))
        *text = span_slice(*text, strlen(UTF8_MARK), text->length);
    return true;
}

/* Whether the first four bytes are ASCII characters (a) padded with NULs (0), as in UTF-16 and UTF-32. */
static bool starts_with_wide_ascii(Span bytes) {
    char shape[] = "????";
    for (size_t i = 0; i < strlen(shape) && i < bytes.length; i++)
        if (bytes.data[i] == '\0')
            shape[i] = '0';
        else if (bytes.data[i] >= '\t' && bytes.data[i] <= '~')
            shape[i] = 'a';
    return span_is_listed(span_of(shape), " a0a0 0a0a a000 000a ");
}

bool encoding_decode(Arena *arena, Span bytes, Span *text, Diagnostic *diagnostic) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        Span mark = encodings[i].mark;
        if (bytes.length >= mark.length && span_equal(span_slice(bytes, 0, mark.length), mark))
            return convert(arena, encodings[i].name, bytes, text, diagnostic);
    }
    *text = bytes;
    return !starts_with_wide_ascii(bytes) ||
           diagnostic_fail(diagnostic, "this looks like UTF-16 or UTF-32 without a byte-order mark; "
                                       "save it as UTF-8, or with the mark");
}

#include "core/base/span.h"

#include <ctype.h>

bool span_starts_with(Span span, const char *prefix) {
    size_t length = strlen(prefix);
    return span.length >= length && span_is(span_slice(span, 0, length), prefix);
}

bool span_starts_with_any(Span span, const char *prefixes) {
    for (Span rest = span_or_empty(prefixes), prefix; span_next_field(&rest, ' ', &prefix);)
        if (span.length >= prefix.length && span_equal(span_slice(span, 0, prefix.length), prefix))
            return true;
    return false;
}

bool span_ends_with(Span span, const char *suffix) {
    size_t length = strlen(suffix);
    return span.length >= length && span_is(span_slice(span, span.length - length, span.length), suffix);
}

const char *span_search(Span span, Span needle) {
    return span.length ? memmem(span.data, span.length, needle.data, needle.length) : NULL;
}

const char *span_find(Span span, const char *needle) { return span_search(span, span_of(needle)); }

Span span_trim(Span span) {
    size_t start = 0, end = span.length;
    while (start < end && isspace((unsigned char)span.data[start]))
        start++;
    while (start < end && isspace((unsigned char)span.data[end - 1]))
        end--;
    return span_slice(span, start, end);
}

bool span_next_field(Span *rest, char separator, Span *field) {
    if (rest->length == 0)
        return false;
    const char *found = memchr(rest->data, separator, rest->length);
    size_t length = found ? (size_t)(found - rest->data) : rest->length;
    *field = span_slice(*rest, 0, length);
    *rest = span_slice(*rest, found ? length + 1 : length, rest->length);
    return true;
}

/* strstr, which has nothing to set up, takes a fraction of the time of memmem on lists this short. */
bool span_is_listed(Span word, const char *list) {
    enum { LONGEST_WORD = 126 };
    char spaced[LONGEST_WORD + 2];
    if (!word.length || word.length > LONGEST_WORD || memchr(word.data, 0, word.length))
        return false;
    memcpy(mempcpy(spaced, word.data, word.length), " ", sizeof " ");
    for (const char *at = list; (at = strstr(at + 1, spaced));)
        if (at[-1] == ' ')
            return true;
    return false;
}

bool span_to_number(Span span, uint64_t *number) {
    uint64_t value = 0;
    for (size_t i = 0; i < span.length; i++) {
        unsigned digit = (unsigned char)span.data[i] - (unsigned)'0';
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) || __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *number = value;
    return span.length > 0;
}

Span span_before(Span span, const char *marker) {
    const char *end = span_find(span, marker);
    return end ? span_between(span.data, end) : span;
}

#include "core/base/pattern.h"

#include <assert.h>

bool pattern_next(Span *rest, char separator, Span *field) {
    if (!rest->data)
        return false;
    size_t end = 0;
    for (bool in_brackets = false; end < rest->length && (in_brackets || rest->data[end] != separator); end++) {
        char byte = rest->data[end];
        if (byte == '$' && end + 1 < rest->length)
            end++;
        else if (byte == '[' || byte == ']')
            in_brackets = byte == '[';
    }
    *field = span_slice(*rest, 0, end);
    *rest = end < rest->length ? span_slice(*rest, end + 1, rest->length) : (Span){0};
    return true;
}

Span pattern_pick(Choice *choice, Span pattern, char separator) {
    Span field = {0};
    uint32_t count = 0;
    for (Span rest = pattern; choice && pattern_next(&rest, separator, &field);)
        count++;
    for (uint32_t left = count ? choice_below(choice, count) + 1 : 1; left; left--)
        pattern_next(&pattern, separator, &field);
    return field;
}

const char *pattern_resolve(Arena *arena, Choice *choice, Span pattern) {
    Buffer text = {0};
    for (const char *open; (open = span_find(pattern, "["));) {
        Span inside = span_before(span_between(open + 1, span_end(pattern)), "]");
        assert(span_end(inside) < span_end(pattern));
        buffer_append(&text, span_between(pattern.data, open));
        buffer_append(&text, pattern_pick(choice, inside, '|'));
        pattern = span_between(span_end(inside) + 1, span_end(pattern));
    }
    buffer_append(&text, pattern);
    return buffer_take(arena, &text).data;
}

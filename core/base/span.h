/* A view of bytes that something else owns. It need not end in a NUL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *data;
    size_t length;
} Span;

/* For a string literal; SPAN_INIT is the form that a static table needs. */
#define SPAN_INIT(literal)                                                                                             \
    { "" literal, sizeof(literal) - 1 }
#define SPAN(literal) ((Span)SPAN_INIT(literal))
/* The two arguments that printf's "%.*s" takes. */
#define SPAN_ARGS(span) (int)(span).length, (span).data ? (span).data : ""
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

static inline Span span_of(const char *text) { return (Span){text, strlen(text)}; }
static inline Span span_or_empty(const char *text) { return text ? span_of(text) : (Span){0}; }
static inline Span span_slice(Span span, size_t start, size_t end) {
    return (Span){start ? span.data + start : span.data, end - start};
}
static inline Span span_between(const char *start, const char *end) { return (Span){start, (size_t)(end - start)}; }
static inline const char *span_end(Span span) { return span.length ? span.data + span.length : span.data; }
static inline bool span_equal(Span a, Span b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}
static inline bool span_is(Span span, const char *text) { return span_equal(span, span_of(text)); }

bool span_starts_with(Span span, const char *prefix);
bool span_ends_with(Span span, const char *suffix);

/* `prefixes` has one space between each two, and may be NULL. */
bool span_starts_with_any(Span span, const char *prefixes);

/* The first occurrence of `needle`, or NULL. */
const char *span_search(Span span, Span needle);
const char *span_find(Span span, const char *needle);

/* Without white space at either end. */
Span span_trim(Span span);

/* Up to the first `marker`, or all of it if there is none. */
Span span_before(Span span, const char *marker);

/* Moves the text before the next `separator` from `rest` into `field`. False once `rest` is empty. */
bool span_next_field(Span *rest, char separator, Span *field);

/* Whether `word` is one of those in `list`, where each has a space on either side: " add sub ". */
bool span_is_listed(Span word, const char *list);

/* Reads a whole span of decimal digits. False on anything else, or on overflow. */
bool span_to_number(Span span, uint64_t *number);

/* Text under construction, on the heap. A zeroed Buffer is empty; setting `length` to 0 reuses its storage. */
#pragma once

#include "core/base/arena.h"

typedef struct {
    char *data;
    size_t length, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);

/* Room for `extra` more bytes. The caller adds what it wrote there to `length`. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra) {
    if (buffer->capacity - buffer->length <= extra)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

/* `text` must not point into the buffer. */
static inline void buffer_append(Buffer *buffer, Span text) {
    if (text.length)
        memcpy(buffer_reserve(buffer, text.length), text.data, text.length);
    buffer->length += text.length;
}

static inline void buffer_puts(Buffer *buffer, const char *text) { buffer_append(buffer, span_of(text)); }

static inline void buffer_putc(Buffer *buffer, char byte) {
    *buffer_reserve(buffer, 1) = byte;
    buffer->length++;
}

static inline Span buffer_span(const Buffer *buffer) { return (Span){buffer->data, buffer->length}; }

/* Decimal, and many times faster than buffer_printf. */
void buffer_unsigned(Buffer *buffer, uint64_t number);
void buffer_signed(Buffer *buffer, int64_t number);

void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);

/* The contents as a C string, valid until the next change. */
const char *buffer_string(Buffer *buffer);

void buffer_free(Buffer *buffer);

/* Moves the contents into an arena, with a NUL after them, and frees the buffer. */
Span buffer_take(Arena *arena, Buffer *buffer);

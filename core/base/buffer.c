#include "core/base/buffer.h"

#include "core/base/arena.h"

#include <stdio.h>
#include <stdlib.h>

/* The least that a buffer grows by, and the room that buffer_printf tries first. */
enum { LEAST_GROWTH = 256, USUAL_PRINTF_LENGTH = 128 };

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t needed = buffer->length + extra + 1;
    buffer->capacity = needed + needed / 2 + LEAST_GROWTH;
    buffer->data = memory_resize(buffer->data, buffer->capacity);
}

void buffer_unsigned(Buffer *buffer, uint64_t number) {
    size_t length = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        length++;
    char *digits = buffer_reserve(buffer, length);
    buffer->length += length;
    for (; length; number /= 10)
        digits[--length] = (char)('0' + number % 10);
}

void buffer_signed(Buffer *buffer, int64_t number) {
    if (number < 0)
        buffer_putc(buffer, '-');
    buffer_unsigned(buffer, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    for (size_t room = USUAL_PRINTF_LENGTH;;) {
        char *end = buffer_reserve(buffer, room);
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(end, room + 1, format, arguments);
        va_end(arguments);
        if (length <= room) {
            buffer->length += length;
            return;
        }
        room = length;
    }
}

const char *buffer_string(Buffer *buffer) {
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

Span buffer_take(Arena *arena, Buffer *buffer) {
    Span text = arena_copy(arena, buffer_span(buffer));
    buffer_free(buffer);
    return text;
}

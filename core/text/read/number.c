/* Reading integer and floating-point constants. */
#include "core/text/read/reader.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_FLOAT_DIGITS = 800, LARGEST_EXPONENT = 100000 };

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_EXPONENT_MASK = 0x7ff, DOUBLE_EXPONENT_BIAS = 1023 };

static bool parse_hex(Span digits, Wide *bits) {
    *bits = 0;
    for (size_t i = 0; i < digits.length; i++) {
        const char *found = strchr("0123456789abcdef", digits.data[i] | 32);
        if (!found)
            return false;
        *bits = *bits << 4 | (unsigned)(*found <= '9' ? *found - '0' : *found - 'a' + 10);
    }
    return digits.length > 0;
}

/* Refuses an s0x constant, which then stays text: LLVM sign-extends it from its highest set bit. */
static bool parse_integer(Span text, Wide *bits) {
    if (text.data[0] == 'u' || text.data[0] == 's')
        return text.data[0] == 'u' && parse_hex(span_slice(text, 3, text.length), bits);
    Wide number = 0;
    for (size_t i = text.data[0] == '-' || text.data[0] == '+'; i < text.length; i++)
        number = number * 10 + (unsigned)(text.data[i] - '0');
    *bits = text.data[0] == '-' ? -number : number;
    return true;
}

/* The digits go to strtod without their decimal point, because the character for that depends on the locale. */
static bool parse_decimal(Span text, uint64_t *bits) {
    char digits[MOST_FLOAT_DIGITS + 32];
    size_t length = 0, at = 0;
    int64_t exponent = 0;
    if (text.length > MOST_FLOAT_DIGITS)
        return false;
    for (bool fraction = false; at < text.length && (text.data[at] | 32) != 'e'; at++) {
        exponent -= fraction;
        fraction |= text.data[at] == '.';
        if (text.data[at] != '.')
            digits[length++] = text.data[at];
    }
    if (at < text.length) {
        bool negative = ++at < text.length && text.data[at] == '-';
        uint64_t written;
        at += at < text.length && (negative || text.data[at] == '+');
        if (!span_to_number(span_slice(text, at, text.length), &written) || written > LARGEST_EXPONENT)
            return false;
        exponent += negative ? -(int64_t)written : (int64_t)written;
    }
    snprintf(digits + length, sizeof digits - length, "e%d", (int)exponent);
    char *end;
    double number = strtod(digits, &end);
    memcpy(bits, &number, sizeof *bits);
    return !*end;
}

/* Converts a double's bits to a narrower format; false if that cannot hold the number exactly. */
static bool narrow(uint64_t wide, int exponent_bits, int fraction_bits, Wide *bits) {
    int exponent = (int)(wide >> DOUBLE_FRACTION_BITS & DOUBLE_EXPONENT_MASK);
    int largest = (1 << exponent_bits) - 1, dropped = DOUBLE_FRACTION_BITS - fraction_bits;
    uint64_t fraction = wide & (((uint64_t)1 << DOUBLE_FRACTION_BITS) - 1);
    if (exponent == DOUBLE_EXPONENT_MASK) {
        exponent = largest;
    } else if (exponent || fraction) {
        exponent += largest / 2 - DOUBLE_EXPONENT_BIAS;
        if (exponent >= largest || exponent <= -fraction_bits)
            return false;
        if (exponent <= 0) {
            fraction |= (uint64_t)1 << DOUBLE_FRACTION_BITS;
            dropped += 1 - exponent;
            exponent = 0;
        }
    }
    *bits = ((wide >> 63 << exponent_bits | (uint64_t)exponent) << fraction_bits) | fraction >> dropped;
    return fraction >> dropped << dropped == fraction;
}

static bool parse_float(Span text, TypeKind kind, Wide *bits) {
    uint64_t wide;
    if (span_starts_with(text, "0xH") || span_starts_with(text, "0xR"))
        return kind == (text.data[2] == 'H' ? TYPE_HALF : TYPE_BFLOAT) &&
               parse_hex(span_slice(text, 3, text.length), bits);
    if (span_starts_with(text, "0x")) {
        if (!parse_hex(span_slice(text, 2, text.length), bits))
            return false;
        wide = (uint64_t)*bits;
    } else if (!parse_decimal(text, &wide)) {
        return false;
    }
    *bits = wide;
    switch (kind) {
    case TYPE_DOUBLE: return true;
    case TYPE_FLOAT: return narrow(wide, /* exponent_bits= */ 8, /* fraction_bits= */ 23, bits);
    case TYPE_HALF: return narrow(wide, /* exponent_bits= */ 5, /* fraction_bits= */ 10, bits);
    default: return narrow(wide, /* exponent_bits= */ 8, /* fraction_bits= */ 7, bits); /* bfloat */
    }
}

Value *read_number(Reader *reader, Type *type) {
    Token token = reader->token;
    bool is_integer = token.kind == TOKEN_INTEGER;
    if (type->kind != TYPE_OTHER && (is_integer ? !type_is_int(type) : !type_is_float(type)))
        reader_reject(reader, token.text.data, "%s constant is given for a value of another type",
                      is_integer ? "an integer" : "a floating-point");
    advance(reader);
    Wide bits;
    bool known = !reader->failed && type->kind != TYPE_OTHER && type->bits <= WIDE_BITS &&
                 (is_integer ? parse_integer(token.text, &bits) : parse_float(token.text, type->kind, &bits));
    return known ? constant_bits(reader->module, type, bits)
                 : &constant_new(reader->module, CONSTANT_TEXT, type)->value;
}

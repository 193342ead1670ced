/* Reading floating-point literals. */
#include "core/text/float/format.h"
#include "core/text/lexer.h"

/* No number of so many digits is in any format's range at a power of ten beyond this. */
enum { LONGEST_LITERAL = 800, LARGEST_POWER_OF_TEN = 6000, LARGEST_EXPONENT = 100000 };

/* Enough for the digits and for the power of five, which takes less than 7/3 bits a factor. */
enum { MOST_LIMBS = (4 * LONGEST_LITERAL + LARGEST_POWER_OF_TEN * 7 / 3 + WIDE_BITS) / 32 + 4 };

/* A natural number, least significant limb first. */
typedef struct {
    uint32_t count, limbs[MOST_LIMBS];
} Natural;

static void multiply_add(Natural *number, uint32_t factor, uint64_t carry) {
    for (uint32_t i = 0; i < number->count; i++, carry >>= 32)
        number->limbs[i] = (uint32_t)(carry += (uint64_t)number->limbs[i] * factor);
    if (carry)
        number->limbs[number->count++] = (uint32_t)carry;
}

/* Returns the remainder. */
static uint64_t divide(Natural *number, uint32_t divisor) {
    uint64_t rest = 0;
    for (uint32_t i = number->count; i-- > 0; rest %= divisor)
        number->limbs[i] = (uint32_t)((rest = rest << 32 | number->limbs[i]) / divisor);
    number->count -= number->count && !number->limbs[number->count - 1];
    return rest;
}

/* Multiplies by base^power. True if a negative power left a remainder. */
static bool scale(Natural *number, uint32_t base, int32_t power) {
    bool inexact = false;
    for (int32_t left = power < 0 ? -power : power; left > 0;) {
        uint32_t factor = 1;
        for (; left > 0 && factor <= UINT32_MAX / base; left--)
            factor *= base;
        if (power < 0)
            inexact |= divide(number, factor) != 0;
        else
            multiply_add(number, factor, 0);
    }
    return inexact;
}

/* The first 128 bits of digits * 2^twos * 5^fives. */
static Real leading_bits(Natural *digits, int32_t twos, int32_t fives) {
    if (!digits->count)
        return (Real){0};
    int32_t room = fives < 0 ? WIDE_BITS - fives * 7 / 3 + 1 : 0;
    scale(digits, 2, room);
    Real number = {.inexact = scale(digits, 5, fives)};
    int32_t spare = __builtin_clz(digits->limbs[digits->count - 1]);
    scale(digits, 2, spare);
    for (uint32_t taken = 0; taken < WIDE_BITS / 32 && digits->count; taken++)
        number.significand = number.significand << 32 | digits->limbs[--digits->count];
    number.exponent = twos - room - spare + 32 * (int32_t)digits->count;
    while (digits->count)
        number.inexact |= digits->limbs[--digits->count] != 0;
    return number;
}

static bool take_prefix(Span *text, const char *prefix) {
    bool found = span_starts_with(*text, prefix);
    if (found)
        *text = span_slice(*text, strlen(prefix), text->length);
    return found;
}

/* True for a minus. */
static bool take_sign(Span *text) { return !take_prefix(text, "+") && take_prefix(text, "-"); }

/* 1.5e+3 or 0x1.8p+3, without a sign. */
static bool parse_real(Span text, Real *number) {
    Natural digits;
    digits.count = 0;
    bool is_hex = take_prefix(&text, "0x"), has_point = false;
    uint32_t base = is_hex ? 16 : 10;
    int32_t places = 0;
    size_t at = 0;
    for (Wide digit; at < text.length && (text.data[at] | 32) != (is_hex ? 'p' : 'e'); at++) {
        places += has_point;
        if (text.data[at] == '.' && at && !has_point)
            has_point = true;
        else if (hex_parse(span_slice(text, at, at + 1), &digit) && digit < base)
            multiply_add(&digits, base, (uint64_t)digit);
        else
            return false;
    }
    Span written = at < text.length ? span_slice(text, at + 1, text.length) : is_hex ? SPAN("") : SPAN("0");
    bool negative = take_sign(&written);
    uint64_t magnitude;
    if (!has_point || !span_to_number(written, &magnitude) || magnitude > LARGEST_EXPONENT)
        return false;
    int32_t power = (negative ? -(int32_t)magnitude : (int32_t)magnitude) - (is_hex ? 4 * places : places);
    int32_t fives = is_hex || power < -LARGEST_POWER_OF_TEN || power > LARGEST_POWER_OF_TEN ? 0 : power;
    *number = leading_bits(&digits, is_hex || fives ? power : 4 * power, fives); /* 16^power is out of range too */
    return true;
}

/* inf, qnan, nan(0x1) or snan(0x1). A payload is cut to fit, and a signalling NaN gets one if it has none. */
static bool parse_special(Span text, const FloatFormat *format, Wide *fraction) {
    Wide quiet = (Wide)1 << (format->fraction_bits - 1), payload;
    *fraction = span_is(text, "qnan") ? quiet : 0;
    if (*fraction || span_is(text, "inf"))
        return true;
    bool signals = take_prefix(&text, "s");
    if (!take_prefix(&text, "nan(0x") || !span_ends_with(text, ")") ||
        !hex_parse(span_slice(text, 0, text.length - 1), &payload))
        return false;
    if (format->is_pair) /* LLVM makes a NaN of twice the precision, and narrows it, which makes it quiet */
        payload = signals && !payload ? quiet >> 1 : payload >> (format->fraction_bits + 1);
    payload &= quiet - 1;
    *fraction = !signals || format->is_pair ? quiet | payload : payload ? payload : quiet >> 1;
    return true;
}

static bool is_old_bit_pattern(Span literal) { return span_starts_with(literal, "0x") && !span_find(literal, "."); }

/* What follows the 0x. */
static bool parse_old_bit_pattern(Span text, const FloatFormat *format, Wide *bits) {
    if (!text.length || text.data[0] != format->letter)
        return format->bits <= 64 && hex_parse(text, bits) &&
               float_convert(double_format, (uint64_t)*bits, format, bits);
    if (!hex_parse(span_slice(text, 1, text.length), bits) ||
        (format->bits > 64 && text.length - 1 != format->bits / 4))
        return false;
    *bits = float_lettered_order(format, *bits) & wide_mask(format->bits);
    return true;
}

bool float_parse(Span literal, const FloatFormat *format, Wide *bits) {
    if (literal.length > LONGEST_LITERAL)
        return false;
    if (is_old_bit_pattern(literal))
        return parse_old_bit_pattern(span_slice(literal, 2, literal.length), format, bits);
    if (take_prefix(&literal, "f0x"))
        return literal.length == format->bits / 4 && hex_parse(literal, bits);
    bool negative = take_sign(&literal);
    Real number;
    if (parse_real(literal, &number)) {
        number.negative = negative;
        return float_round(format, number, bits) || format == double_format; /* LLVM 22 takes 1.0e400 for infinity */
    }
    if (!parse_special(literal, format, bits))
        return false;
    *bits = float_special(format, negative, *bits);
    return true;
}

bool float_is_in_syntax(Span literal, const FloatFormat *format, FloatSyntax syntax) {
    if (is_old_bit_pattern(literal))
        return syntax == FLOATS_OF_LLVM_22;
    Real number;
    Wide bits;
    take_sign(&literal);
    if (span_starts_with(literal, "0x") || literal.length > LONGEST_LITERAL || !parse_real(literal, &number))
        return syntax == FLOATS_OF_LLVM_23;
    if (syntax == FLOATS_OF_LLVM_23)
        return float_round(format, number, &bits);
    float_round(double_format, number, &bits);
    return format->bits <= 64 && float_convert(double_format, bits, format, &bits);
}

#include "core/text/float/format.h"

/* The first four are in the order of TypeKind. */
static const FloatFormat formats[] = {
    {"half", 'H', 16, 5, 10, false},       {"bfloat", 'R', 16, 8, 7, false},     {"float", 0, 32, 8, 23, false},
    {"double", 0, 64, 11, 52, false},      {"x86_fp80", 'K', 80, 15, 63, false}, {"fp128", 'L', 128, 15, 112, false},
    {"ppc_fp128", 'M', 128, 11, 52, true},
};

const FloatFormat *const double_format = &formats[TYPE_DOUBLE - TYPE_HALF];

const FloatFormat *float_format_named(Span keyword) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (span_is(keyword, formats[i].keyword))
            return &formats[i];
    return NULL;
}

const FloatFormat *float_format_of(const Type *type) {
    return type_is_float(type) ? &formats[type->kind - TYPE_HALF] : float_format_named(type->name);
}

static uint32_t top_exponent(const FloatFormat *format) { return (1u << format->exponent_bits) - 1; }

/* The power of two that is the smallest denormal. */
static int32_t least_exponent(const FloatFormat *format) {
    return 1 - (int32_t)(top_exponent(format) / 2 + format->fraction_bits);
}

static Wide pack(const FloatFormat *format, bool negative, uint32_t exponent, Wide significand) {
    uint32_t stored = format->bits - 1 - format->exponent_bits;
    return ((Wide)negative << format->exponent_bits | exponent) << stored | (significand & wide_mask(stored));
}

Wide float_special(const FloatFormat *format, bool negative, Wide fraction) {
    format = format->is_pair ? double_format : format;
    return pack(format, negative, top_exponent(format), (Wide)1 << format->fraction_bits | fraction);
}

static int32_t width_of(Wide number) {
    uint64_t high = (uint64_t)(number >> 64), low = (uint64_t)number;
    return high ? 128 - __builtin_clzll(high) : low ? 64 - __builtin_clzll(low) : 0;
}

/* The result has exactly `precision` bits, or fewer at the exponent `least`. */
static Real round_to(Real number, int32_t precision, int32_t least) {
    int32_t wanted = number.exponent + width_of(number.significand) - precision;
    Real result = {.negative = number.negative, .exponent = number.significand && wanted > least ? wanted : least};
    int32_t dropped = result.exponent - number.exponent;
    if (!number.significand || dropped > WIDE_BITS)
        return result;
    if (dropped <= 0) {
        result.significand = number.significand << -dropped;
        return result;
    }
    Wide half = (Wide)1 << (dropped - 1), rest = number.significand & wide_mask((uint32_t)dropped);
    result.significand = number.significand >> (dropped - 1) >> 1;
    result.significand += rest > half || (rest == half && (number.inexact || result.significand & 1));
    return result.significand >> precision ? round_to(result, precision, least) : result;
}

/* As LLVM does it: round to twice a double's precision, then split that into the nearest double and the rest. */
static bool round_pair(Real number, Wide *bits) {
    int32_t precision = (int32_t)double_format->fraction_bits + 1, least = least_exponent(double_format);
    Real whole = round_to(number, 2 * precision, least), high = round_to(whole, precision, least);
    SignedWide rest =
        (SignedWide)whole.significand - (SignedWide)(high.significand << (high.exponent - whole.exponent));
    Wide low = 0;
    if (!float_round(double_format, high, bits))
        return false;
    if (rest)
        float_round(double_format,
                    (Real){whole.negative != (rest < 0), false, (Wide)(rest < 0 ? -rest : rest), whole.exponent}, &low);
    *bits |= low << 64;
    return whole.significand || !number.significand;
}

bool float_round(const FloatFormat *format, Real number, Wide *bits) {
    if (format->is_pair)
        return round_pair(number, bits);
    int32_t least = least_exponent(format);
    Real rounded = round_to(number, (int32_t)format->fraction_bits + 1, least);
    uint32_t exponent = rounded.significand >> format->fraction_bits ? (uint32_t)(rounded.exponent - least) + 1 : 0;
    bool overflows = exponent >= top_exponent(format);
    *bits = overflows ? float_special(format, number.negative, 0)
                      : pack(format, number.negative, exponent, rounded.significand);
    return !overflows && (rounded.significand || !number.significand);
}

static Wide convert_rounding(const FloatFormat *from, Wide bits, const FloatFormat *to) {
    bool negative = bits >> (from->bits - 1) & 1;
    uint32_t exponent = (uint32_t)(bits >> from->fraction_bits) & top_exponent(from);
    Wide fraction = bits & wide_mask(from->fraction_bits);
    if (exponent == top_exponent(from))
        return float_special(to, negative, fraction << to->fraction_bits >> from->fraction_bits);
    Real number = {negative, false, fraction, least_exponent(from)};
    if (exponent) {
        number.significand |= (Wide)1 << from->fraction_bits;
        number.exponent += (int32_t)exponent - 1;
    }
    float_round(to, number, &bits);
    return bits;
}

bool float_convert(const FloatFormat *from, Wide bits, const FloatFormat *to, Wide *converted) {
    *converted = convert_rounding(from, bits, to);
    return convert_rounding(to, *converted, from) == bits;
}

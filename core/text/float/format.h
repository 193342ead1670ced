/* The binary formats of floats, and rounding a number to one. Private to core/text/float/.
 *
 * All of it is integer arithmetic: the host has no type for most of these formats, and rounding to a double first
 * would round twice. */
#pragma once

#include "core/ir/constant.h"
#include "core/text/float/literal.h"

struct FloatFormat {
    const char *keyword;
    char letter; /* after 0x, in LLVM 22's form of its bits; 0 if that has a double's bits */
    uint32_t bits, exponent_bits;
    uint32_t fraction_bits; /* x86_fp80 also stores the bit before them */
    bool is_pair;           /* of doubles, the larger in the low bits; the two widths above are those of each */
};

extern const FloatFormat *const double_format;

/* significand * 2^exponent. An inexact number is a little more than that, and has more bits than any format. */
typedef struct {
    bool negative, inexact;
    Wide significand;
    int32_t exponent;
} Real;

/* Rounds to nearest, ties to even. False if that overflows or leaves nothing; `bits` is then an infinity or a zero. */
bool float_round(const FloatFormat *format, Real number, Wide *bits);

/* A NaN, or with no fraction an infinity. */
Wide float_special(const FloatFormat *format, bool negative, Wide fraction);

/* 0xL and 0xM are followed by the low half first. */
static inline Wide float_lettered_order(const FloatFormat *format, Wide bits) {
    return format->bits == WIDE_BITS ? bits << 64 | bits >> 64 : bits;
}

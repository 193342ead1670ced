/* Floating-point literals of every type, in the syntax of every LLVM.
 *
 * Up to LLVM 22 a decimal is read as a double, which the type must hold exactly, and bits are written as
 * 0x3FF0000000000000 (a double's, also for narrower types) or after a letter for the type, as in 0xH3C00. LLVM 23
 * deprecates those bit patterns. It rounds a decimal to the type, and adds f0x3F800000, 0x1.8p+3, +inf, -qnan,
 * +nan(0x1) and +snan(0x1). */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

typedef enum { FLOATS_OF_LLVM_22, FLOATS_OF_LLVM_23 } FloatSyntax;

typedef struct FloatFormat FloatFormat;

/* NULL if the keyword, or the type, is not that of a float. */
const FloatFormat *float_format_named(Span keyword);
const FloatFormat *float_format_of(const Type *type);

/* The bits of a TOKEN_FLOAT, laid out as f0x shows them. False if it is malformed, out of the type's range, or longer
 * than 800 characters. */
bool float_parse(Span literal, const FloatFormat *format, Wide *bits);

/* Converts between formats no wider than a double, keeping a NaN's payload. False if it had to round. */
bool float_convert(const FloatFormat *from, Wide bits, const FloatFormat *to, Wide *converted);

/* Whether a literal that parses is in that syntax, and not deprecated there. */
bool float_is_in_syntax(Span literal, const FloatFormat *format, FloatSyntax syntax);

/* A float or a double is written in decimal if six digits give it exactly, and anything else as bits. */
void float_write(Buffer *out, const FloatFormat *format, Wide bits, FloatSyntax syntax);

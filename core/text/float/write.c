/* Writing floating-point literals. */
#include "core/text/float/format.h"

/* A double holds every power of ten up to this one exactly, so scaling by it rounds just as strtod does. */
enum { LARGEST_EXACT_POWER = 22 };

static void write_hex(Buffer *out, Wide bits, uint32_t width) {
    for (; width; width -= 4)
        buffer_putc(out, "0123456789ABCDEF"[bits >> (width - 4) & 15]);
}

static double scale(double number, int power) {
    static const double powers[LARGEST_EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                           1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                           1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return power < 0 ? number / powers[-power] : number * powers[power];
}

/* The numbers that round to six digits before the point. */
static const double least_six_digits = 99999.95, beyond_six_digits = 999999.5;

/* Finds six significant digits and a decimal exponent; false if they do not give the number back exactly. */
static bool find_digits(double magnitude, uint32_t *digits, int *exponent) {
    int power = 0;
    while (power > -LARGEST_EXACT_POWER && scale(magnitude, power) >= beyond_six_digits)
        power--;
    while (power < LARGEST_EXACT_POWER && scale(magnitude, power) < least_six_digits)
        power++;
    double scaled = scale(magnitude, power);
    if (!(scaled >= least_six_digits && scaled < beyond_six_digits))
        return false;
    *digits = (uint32_t)(2 * scaled + 1) / 2;
    *exponent = 5 - power;
    return scale(*digits, -power) == magnitude;
}

/* Writes a double if six digits give it exactly. */
static bool write_decimal(Buffer *out, uint64_t bits) {
    uint64_t magnitude_bits = bits << 1 >> 1;
    double magnitude;
    memcpy(&magnitude, &magnitude_bits, sizeof magnitude);
    uint32_t digits = 0;
    int exponent = 0;
    if (magnitude_bits && !find_digits(magnitude, &digits, &exponent))
        return false;
    char text[] = "-0.000000e+00";
    for (int i = 7; i > 2; i--, digits /= 10)
        text[i] = (char)('0' + digits % 10);
    text[1] = (char)('0' + digits);
    text[10] = exponent < 0 ? '-' : '+';
    exponent = exponent < 0 ? -exponent : exponent;
    text[11] = (char)('0' + exponent / 10);
    text[12] = (char)('0' + exponent % 10);
    buffer_puts(out, text + (bits == magnitude_bits));
    return true;
}

void float_write(Buffer *out, const FloatFormat *format, Wide bits, FloatSyntax syntax) {
    Wide as_double = 0;
    if (!format->letter && float_convert(format, bits, double_format, &as_double) &&
        write_decimal(out, (uint64_t)as_double))
        return;
    buffer_puts(out, syntax == FLOATS_OF_LLVM_23 ? "f0x" : "0x");
    if (syntax == FLOATS_OF_LLVM_23) {
        write_hex(out, bits, format->bits);
    } else if (format->letter) {
        buffer_putc(out, format->letter);
        write_hex(out, float_lettered_order(format, bits), format->bits);
    } else {
        write_hex(out, as_double, double_format->bits);
    }
}

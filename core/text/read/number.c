/* Reading integer and floating-point constants. */
#include "core/text/read/reader.h"

/* Refuses an s0x constant, which then stays text: LLVM sign-extends it from its highest set bit. */
static bool parse_integer(Span text, Wide *bits) {
    if (text.data[0] == 'u' || text.data[0] == 's')
        return text.data[0] == 'u' && hex_parse(span_slice(text, 3, text.length), bits);
    Wide number = 0;
    for (size_t i = text.data[0] == '-' || text.data[0] == '+'; i < text.length; i++)
        number = number * 10 + (unsigned)(text.data[i] - '0');
    *bits = text.data[0] == '-' ? -number : number;
    return true;
}

static bool parse_float(Reader *reader, Span text, const Type *type, Wide *bits) {
    const FloatFormat *format = float_format_of(type);
    Layout *layout = reader->module->layout;
    if (!format || !float_parse(text, format, bits))
        return false;
    if (layout->floats == FLOATS_OF_LLVM_22 && !float_is_in_syntax(text, format, FLOATS_OF_LLVM_22))
        layout->floats = FLOATS_OF_LLVM_23;
    return true;
}

Value *read_number(Reader *reader, Type *type) {
    Token token = reader->token;
    bool is_integer = token.kind == TOKEN_INTEGER;
    if (type->kind != TYPE_OTHER && (is_integer ? !type_is_int(type) : !type_is_float(type)))
        reader_reject(reader, token.text.data, "%s constant is given for a value of another type",
                      is_integer ? "an integer" : "a floating-point");
    advance(reader);
    Wide bits;
    bool known = !reader->failed &&
                 (is_integer ? parse_integer(token.text, &bits) : parse_float(reader, token.text, type, &bits)) &&
                 type->kind != TYPE_OTHER && type->bits <= WIDE_BITS;
    return known ? constant_bits(reader->module, type, bits)
                 : &constant_new(reader->module, CONSTANT_TEXT, type)->value;
}

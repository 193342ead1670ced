#include "core/ir/intrinsic_name.h"

bool intrinsic_has_suffix(Type *type) {
    const Type *scalar = type_scalar(type);
    return type_is_int(scalar) || type_is_float(scalar) || type_long_float_bits(scalar) ||
           (scalar->kind == TYPE_POINTER && scalar->address_space == 0);
}

void intrinsic_write_suffix(Buffer *name, Type *type) {
    const Type *scalar = type_scalar(type);
    buffer_putc(name, '.');
    if (type != scalar) {
        buffer_puts(name, type->scalable ? "nxv" : "v");
        buffer_unsigned(name, type->count);
    }
    bool is_pointer = scalar->kind == TYPE_POINTER;
    buffer_puts(name, is_pointer ? "p" : type_is_int(scalar) ? "i" : scalar->kind == TYPE_BFLOAT ? "bf" : "f");
    buffer_unsigned(name, is_pointer ? 0 : scalar->kind == TYPE_OTHER ? type_long_float_bits(scalar) : scalar->bits);
}

/* The parts of a program that are the same in C and in GIMPLE, which is C outside its function bodies. */
#pragma once

#include "core/emit/printer.h"

#define C_FAMILY_LOWERING                                                                                              \
    .most_bits = 128, .strict_addresses = true, .profiles = true, .wrap_flags = true, .typed_memory = true,            \
    .vectors = true

/* u1, u8 to u128, s8 to s128, float, double and ptr, which the writer's prelude defines, and vectors such as s32x4,
 * which its macro VECTOR(element, lanes) does. The sign is the type's own. */
void c_print_type(Buffer *out, const Type *type, bool is_signed);

/* An integer or float constant, with its suffix. */
void c_print_constant(Buffer *out, const Value *constant);

/* Declares a global or an alloca, with `suffix` after its name. */
void c_print_object(Printer *printer, const Value *object, const Type *type, const char *suffix);

/* Whether a load or store names an object and an element of it; and that element, as `a[i]` or `a.m1`. */
static inline bool c_names_element(const Instruction *access) {
    return access->operands.count > 1u + (access->op == OP_STORE);
}
void c_print_element(Printer *printer, const Instruction *access);

/* From the linkage to the closing parenthesis, with `marker` before the name. */
void c_print_signature(Printer *printer, const Function *function, const char *marker);

/* Gives values their signs (signs.h). Then prints the globals, the prototypes, each function by way of `define`, and
 * main. */
void c_print_program(Printer *printer, void (*define)(Printer *printer, const Function *function));

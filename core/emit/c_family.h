/* The parts of a program that are the same in C and in GIMPLE, which is C outside its function bodies. */
#pragma once

#include "core/emit/printer.h"

/* u1, u8 to u128, s8 to s128, float, double and ptr, which the writer's prelude defines. */
void c_print_type(Buffer *out, const Type *type, bool is_signed);

/* From the linkage to the closing parenthesis, with `marker` before the name. */
void c_print_signature(Printer *printer, const Function *function, const char *marker);

/* The globals, the prototypes, each function by way of `define`, and main. */
void c_print_program(Printer *printer, void (*define)(Printer *printer, const Function *function));

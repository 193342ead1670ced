/* The data layouts that a program must not depend on, as far as they differ for the types that are modelled. */
#pragma once

#include "core/ir/ir.h"

/* In bytes. Whatever has no field here is aligned to its size, rounded up to a power of two. */
typedef struct {
    uint8_t pointer_size;
    uint8_t i64_alignment, double_alignment, i128_alignment;
    uint8_t v128_alignment; /* of a vector of 128 bits */
} Machine;

/* The first is the widest and the second the narrowest. */
enum { MACHINE_WIDEST, MACHINE_NARROWEST, MACHINE_COUNT = 10 };
extern const Machine machine_table[MACHINE_COUNT];

/* The module's own data layout. Returns the part of that, or of its triple, that is not modelled; empty if none. */
Span machine_of_module(const Module *module, Machine *machine);

/* The systems whose programs qemu-user runs for the cross targets. To add one, add a row in emulators.c. */
#pragma once

#include "harness/catalog/back_ends.h"

typedef struct {
    const char *name; /* the target is "cross-NAME" */
    const char *triple;
    const char *program; /* qemu's */
    uint32_t word_bits, weight, oldest_llvm;
    const char *flags;          /* for every use of llc and opt */
    const char *processors;     /* those that the emulator has, and that keep the calling convention */
    const char *emulator_flags; /* may be NULL */
    const char *start;          /* assembly that calls main and exits with its result; lines end in semicolons */
    FeatureSet without;
} Emulator;

extern const Emulator emulator_table[];
extern const size_t emulator_count;

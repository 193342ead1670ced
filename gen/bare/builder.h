/* Drawing a pattern for a bare function (gen/bare.h), and building the function from it. */
#pragma once

#include "core/ir/ir.h"
#include "gen/bare.h"

typedef struct BareBuilder BareBuilder;

/* Functions that are to be compiled and run get the integers that machines have, and mostly nsw. O(patterns). */
BareBuilder *bare_builder_new(Arena *arena, uint32_t llvm_version, bool is_compiled);

/* Adds the function to the module, and sets wanted->pattern. A pattern that it names already must exist. */
Function *bare_build(BareBuilder *builder, BareCase *wanted, Module *module);

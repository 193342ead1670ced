/* The `write` of each language but LLVM's own; see emit.h. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

bool write_c(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);
bool write_gimple(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);
bool write_mlir(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);
bool write_go(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);
bool write_dot(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);

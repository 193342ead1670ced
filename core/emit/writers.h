/* The `write` of each language; see emit.h. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/ir.h"

#define SPIRV_TRIPLE "spirv1.6-unknown-vulkan1.3-compute"

#define LANGUAGE(name, ...)                                                                                            \
    bool write_##name(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic);
#include "core/emit/languages.def"
#undef LANGUAGE

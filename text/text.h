/* Reading and writing .ll text. */
#pragma once

#include "base/buffer.h"
#include "ir/ir.h"

/* Reads LLVM assembly of any version from 2 on. `text` must outlive the module. A function that cannot be modelled is
 * frozen, with its reason; NULL means that the text is not a module at all. */
Module *text_read(Arena *arena, Span text, Diagnostic *diagnostic);

/* Appends the module in its own dialect. What was read and not edited keeps its bytes. */
void text_write(const Module *module, Buffer *out);

/* Appends the module in `dialect`, changing the module on the way. False if the dialect cannot express it. */
bool text_write_as(Module *module, Dialect dialect, Buffer *out, Diagnostic *diagnostic);

/* Reading and writing .ll text. */
#pragma once

#include "core/base/buffer.h"
#include "core/ir/verify.h"

/* How deeply types, constants and metadata operands may nest. Past it a function is frozen. */
enum { TEXT_NESTING_LIMIT = 256 };

/* Reads LLVM assembly of any version from 2 on. `text` must outlive the module. A function that cannot be modelled is
 * frozen: it keeps its text and the reason, and is never changed. NULL means that the text is not a module at all. */
Module *text_read(Arena *arena, Span text, Diagnostic *diagnostic);

/* Appends the module in its own dialect. What was read and not edited keeps its bytes. The writer notices by itself
 * when the name, type, linkage, attributes, personality or initializer of a function or global has changed. */
void text_write(const Module *module, Buffer *out);

/* Appends the module in `dialect`, changing the module on the way. False if the dialect cannot express it. */
bool text_write_as(Module *module, Dialect dialect, Buffer *out, Diagnostic *diagnostic);

void text_write_type(const Type *type, Buffer *out);

/* Appends the name of a function or global with its @, in quotes if it needs them. */
void text_write_symbol(Buffer *out, Span name);

/* The text that an instruction was read from, from its opcode up to its metadata attachments; empty if it was not
 * read. */
Span text_spelling(const Instruction *instruction);

/* Gives a new instruction a fixed text, for syntax that our IR does not model. Each $ in `format` stands for its next
 * operand. The instruction becomes opaque. */
void text_spell(Instruction *instruction, const char *format);

/* The line of the module's source that a fault lies on, or failing that its function's; 0 if neither was read. */
uint32_t text_fault_line(const Fault *fault);

typedef struct {
    const char *kind; /* "type", "function", "global", "comdat" or "metadata" */
    Span name;        /* with its sigil */
    uint32_t line;    /* of its first use */
} Undeclared;
typedef VECTOR(Undeclared) UndeclaredList;

/* What the source of a module that was read uses and never declares, in order. It leaves out what current LLVM does
 * without: attribute groups, and intrinsics that are only called. O(source). */
UndeclaredList text_undeclared(const Module *module);

/* The word of a function's linkage that names its calling convention, which a direct call repeats; may be empty. */
Span text_calling_convention(Span linkage);

/* "ptr", "typed" or "legacy". */
const char *dialect_name(Dialect dialect);
bool dialect_parse(const char *name, Dialect *dialect, Diagnostic *diagnostic);

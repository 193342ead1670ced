/* Turning a user's file into clean text, whatever its name and however it was saved. */
#pragma once

#include "core/ir/ir.h"

typedef struct {
    Span bytes; /* as they were saved */
    Span text;  /* decoded by encoding_decode, with LF line ends and a final newline */
    bool from_bitcode;
    bool is_excerpt; /* the lines of a search result, now without their header and line numbers; not whole IR */
} Source;

/* Fails, naming the cause, on a file that is empty, binary or badly encoded, and on bitcode that no llvm-dis can read.
 * Text that is not IR loads, and source_read refuses it. The spans point into `arena` or `bytes`. */
bool source_from_bytes(Arena *arena, Span bytes, Source *source, Diagnostic *diagnostic);

/* The same for a file; "-" is standard input. The message does not name the path unless it could not be read, in which
 * case source->bytes.data is NULL. */
bool source_load(Arena *arena, const char *path, Source *source, Diagnostic *diagnostic);

/* Decodes a text file that is not IR, such as a target file, and gives it LF line ends. It may be empty. */
bool source_plain_text(Arena *arena, Span bytes, Span *text, Diagnostic *diagnostic);

/* Removes what pasting from a web page or a terminal adds: no-break spaces become spaces, and colour codes go. Inside
 * double quotes both are data, and stay. */
Span source_without_paste_marks(Arena *arena, Span text);

/* text_read, which also refuses an excerpt. */
Module *source_read(Arena *arena, const Source *source, Diagnostic *diagnostic);

/* The module itself if it is in the ptr dialect, and otherwise one that is read from its upgraded text. `losses` is as
 * for text_upgrade. */
Module *module_in_ptr_dialect(Module *module, Strings *losses, Diagnostic *diagnostic);

/* The text prepared as a seed for a campaign: upgraded to the ptr dialect and without optnone. An excerpt stays as it
 * is. */
Span source_as_seed(Arena *arena, const Source *source);

/* Turning a user's file into clean text, whatever its name and however it was saved. */
#pragma once

#include "core/ir/ir.h"

typedef struct {
    Span bytes; /* as they were saved */
    Span text;  /* UTF-8 with LF line ends, a final newline and no byte-order mark */
    bool from_bitcode;
    bool is_excerpt; /* the lines of a search result, now without their header and line numbers; not whole IR */
} Source;

/* Fails, naming the cause, on what is empty or binary, and on bitcode when no llvm-dis can read it. Text that is not
 * IR loads, and source_read refuses it. The spans point into `arena` or `bytes`. */
bool source_from_bytes(Arena *arena, Span bytes, Source *source, Diagnostic *diagnostic);

/* The same for a file; "-" is standard input. The message does not name the path unless it could not be read, in which
 * case source->bytes.data is NULL. */
bool source_load(Arena *arena, const char *path, Source *source, Diagnostic *diagnostic);

/* text_read, which also refuses an excerpt. */
Module *source_read(Arena *arena, const Source *source, Diagnostic *diagnostic);

/* The text as a campaign wants it: upgraded to the ptr dialect and without optnone. An excerpt stays as it is. */
Span source_as_seed(Arena *arena, const Source *source);

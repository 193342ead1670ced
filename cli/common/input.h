/* Reading the files named on a command line. A failure is reported, and the caller returns STATUS_BAD_INPUT. */
#pragma once

#include "core/text/load.h"
#include "core/text/text.h"

/* Loads the file as UTF-8 text. It may be an excerpt, or no IR at all. */
bool input_load(Arena *arena, const char *path, Source *source);

/* Reads that text as a module; NULL if it is an excerpt or does not parse. */
Module *input_read(Arena *arena, const char *path, const Source *source);
Module *input_module(Arena *arena, const char *path);

/* Says on standard error which functions are frozen, and why. */
void input_note_frozen(const char *path, const Module *module);

/* Prints what the verifier found, with its file, line and function. */
void input_report_fault(const char *path, const Fault *fault);

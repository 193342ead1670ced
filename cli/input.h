/* Reading the files named on a command line. A failure is reported, and the caller returns STATUS_BAD_INPUT. */
#pragma once

#include "text/load.h"

/* Clean text, which may be an excerpt or no IR at all. */
bool input_load(Arena *arena, const char *path, Source *source);

/* Whole IR, or NULL. */
Module *input_module(Arena *arena, const char *path);

/* Says on standard error which functions are frozen, and why. */
void input_note_frozen(const char *path, const Module *module);

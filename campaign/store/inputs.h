/* Users' files of IR: finding them among other files, and telling what each is. */
#pragma once

#include "core/text/load.h"

enum { INPUT_SIZE_LIMIT = 16 << 20, INPUT_DEEPEST_DIRECTORY = 64 };

/* Appends `path` if it is a file, and otherwise the regular files below it. Of a campaign directory only the corpus is
 * taken, and of a finding only its smallest input. Hidden names and links to directories are passed over, as is the
 * directory `except`, which may be NULL. */
bool inputs_list(Arena *arena, const char *path, const char *except, Strings *files, Diagnostic *diagnostic);

/* Fails, with the cause but not the path, on a file that is unreadable, too large, binary, badly encoded or nothing
 * like IR. Broken IR is accepted, and so is an excerpt. */
bool inputs_load(Arena *arena, const char *path, Source *source, Diagnostic *diagnostic);

/* Files that ship with the program: harnesses, the preloaded server, seeds and the dictionary. */
#pragma once

#include "core/base/arena.h"

/* The absolute path of `name`, or NULL. It is looked for relative to the running executable: beside it (a build
 * directory), then in lib/phistress and share/phistress of its prefix, so an installation can be moved. */
const char *resource_find(Arena *arena, const char *name);

/* The absolute path of the running program, or NULL. */
const char *resource_executable(Arena *arena);

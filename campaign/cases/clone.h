/* Copying a function's text under another name, so that many mutants of it fit in one module. */
#pragma once

#include "core/text/entities.h"

/* The module without what no two functions may share: comdats and debug information. O(text). */
Span clone_prepare(Arena *arena, Span text);

/* Whether other modules can call the definition, so that no pass may change what it does. */
bool definition_is_external(const Entity *definition);

/* Appends a copy that names itself wherever the original does, and that no pass may discard. `name` needs no quotes.
 * O(definition). */
void definition_write_clone(const Entity *definition, Span name, Buffer *out);

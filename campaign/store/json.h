/* Jansson's values as text in an arena. */
#pragma once

#include "core/base/arena.h"

#include <jansson.h>
#include <stdlib.h>

/* `flags` are json_dumps's. A NULL value gives "null". */
static inline const char *json_text(Arena *arena, const json_t *value, size_t flags) {
    char *dumped = json_dumps(value, flags | JSON_ENCODE_ANY);
    const char *text = arena_string(arena, span_of(dumped ? dumped : "null"));
    free(dumped);
    return text;
}

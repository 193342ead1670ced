/* A module's top-level entities and the references between them, by its tokens alone. Accepts any bytes. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/map.h"
#include "core/base/vector.h"

typedef struct Entity Entity;
typedef VECTOR(Entity *) EntityList;

/* A function, global, type, attribute group, metadata node or directive. */
struct Entity {
    Span text; /* whole lines */
    Span name; /* by which others refer to it, as it is spelt and with its sigil; empty for a directive */
    bool is_definition;
    bool marked; /* the caller's */
    EntityList targets, referrers;
};

typedef VECTOR(Entity) Entities;

typedef struct {
    Entities all;
    Map named;
} EntityGraph;

/* In order, with no targets or referrers. O(text). */
Entities entities_find(Arena *arena, Span text);

/* With them. O(text). */
EntityGraph entities_link(Arena *arena, Span text);

/* Marks all that the marked entities lead to, by their referrers or else by their targets. */
void entities_spread_marks(Arena *arena, Entities entities, bool to_referrers);

/* Appends a module of the directives, the roots, and all that those refer to. It overwrites the marks. O(entities +
 * what is appended). */
void entities_write_slice(Entities entities, EntityList roots, Buffer *out);

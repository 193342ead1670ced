#include "core/text/entities.h"

#include "core/text/lexer.h"

static bool names_entity(Token first, Token token) {
    if (token_is_word(first, "declare") || token_is_word(first, "define"))
        return token.kind == TOKEN_GLOBAL;
    if (token_is_word(first, "attributes"))
        return token.kind == TOKEN_HASH;
    if (token.text.data != first.text.data)
        return false;
    if (token.kind == TOKEN_METADATA)
        return token.text.data[1] >= '0' && token.text.data[1] <= '9';
    return token.kind == TOKEN_GLOBAL || token.kind == TOKEN_LOCAL || token.kind == TOKEN_COMDAT;
}

/* An entity ends with a line on which all its brackets are closed; a definition, with its closing brace. */
Entities entities_find(Arena *arena, Span text) {
    Entities entities = {0};
    Lexer lexer = lexer_start(text);
    for (Token token = lexer_next(&lexer); token.kind != TOKEN_END;) {
        Token first = token;
        Entity entity = {.is_definition = token_is_word(first, "define")};
        const char *newline = NULL;
        for (int depth = 0; token.kind != TOKEN_END && !newline;) {
            if (!entity.name.length && names_entity(first, token))
                entity.name = token.text;
            depth += token_nesting(token);
            bool may_end = depth <= 0 && (!entity.is_definition || token_is(token, '}'));
            const char *gap = span_end(token.text);
            token = lexer_next(&lexer);
            may_end &= token.kind != TOKEN_STRING; /* the lines of a module asm */
            newline = may_end ? memchr(gap, '\n', (size_t)(token.text.data - gap)) : NULL;
        }
        entity.text = span_between(first.text.data, newline ? newline + 1 : span_end(text));
        VECTOR_PUSH(arena, entities, entity);
    }
    return entities;
}

static void link_entity(Arena *arena, const Map *named, Entity *entity) {
    Lexer lexer = lexer_start(entity->text);
    for (Token token = lexer_next(&lexer), next; token.kind != TOKEN_END; token = next) {
        next = lexer_next(&lexer);
        Span name = token.text;
        if (token_is_word(token, "comdat") && !token_is(next, '(') && span_starts_with(entity->name, "@"))
            name = arena_concat(arena, SPAN("$"), span_slice(entity->name, 1, entity->name.length));
        Entity *target = strchr("@%$!#", name.data[0]) ? map_get(named, name) : NULL;
        if (!target || (target->referrers.count && VECTOR_LAST(target->referrers) == entity))
            continue;
        VECTOR_PUSH(arena, entity->targets, target);
        VECTOR_PUSH(arena, target->referrers, entity);
    }
}

EntityGraph entities_link(Arena *arena, Span text) {
    Entities entities = entities_find(arena, text);
    Map named = {0};
    for (uint32_t i = 0; i < entities.count; i++)
        if (entities.items[i].name.length)
            *map_slot(arena, &named, entities.items[i].name) = &entities.items[i];
    for (uint32_t i = 0; i < entities.count; i++)
        link_entity(arena, &named, &entities.items[i]);
    return (EntityGraph){entities, named};
}

void entities_spread_marks(Arena *arena, Entities entities, bool to_referrers) {
    EntityList pending = {0};
    for (uint32_t i = 0; i < entities.count; i++)
        if (entities.items[i].marked)
            VECTOR_PUSH(arena, pending, &entities.items[i]);
    while (pending.count) {
        const Entity *entity = VECTOR_POP(pending);
        EntityList next = to_referrers ? entity->referrers : entity->targets;
        for (uint32_t i = 0; i < next.count; i++) {
            if (!next.items[i]->marked)
                VECTOR_PUSH(arena, pending, next.items[i]);
            next.items[i]->marked = true;
        }
    }
}

void entities_write_slice(Entities entities, EntityList roots, Buffer *out) {
    Arena arena = {0};
    for (uint32_t i = 0; i < entities.count; i++)
        entities.items[i].marked = !entities.items[i].name.length;
    for (uint32_t i = 0; i < roots.count; i++)
        roots.items[i]->marked = true;
    entities_spread_marks(&arena, entities, /* to_referrers= */ false);
    for (const Entity *entity = entities.items; entity < entities.items + entities.count; entity++) {
        if (!entity->marked)
            continue;
        buffer_puts(out, entity->is_definition ? "\n" : "");
        buffer_append(out, entity->text);
        buffer_puts(out, entity->is_definition || !span_ends_with(entity->text, "\n") ? "\n" : "");
    }
    arena_free(&arena);
}

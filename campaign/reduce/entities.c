/* Cuts of a module's top-level entities: functions, globals, types, attribute groups, metadata and directives. */
#include "campaign/reduce/cuts.h"

#include "core/base/map.h"
#include "core/text/lexer.h"

typedef struct {
    Span text; /* whole lines */
    Span name; /* by which others refer to it, with its sigil; empty if none can */
    bool is_definition, used;
} Entity;

typedef VECTOR(Entity) Entities;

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
static Entities find_entities(Arena *arena, Span text) {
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
            newline = may_end ? memchr(gap, '\n', (size_t)(token.text.data - gap)) : NULL;
        }
        entity.text = span_between(first.text.data, newline ? newline + 1 : span_end(text));
        VECTOR_PUSH(arena, entities, entity);
    }
    return entities;
}

/* Marks the entities that are used: function definitions, nameless entities, and all that those refer to. */
static void mark_used(Arena *arena, Entities entities) {
    Map named = {0};
    VECTOR(Entity *) pending = {0};
    for (Entity *entity = entities.items; entity < entities.items + entities.count; entity++) {
        if (entity->name.length)
            *map_slot(arena, &named, entity->name) = entity;
        if ((entity->used = entity->is_definition || !entity->name.length))
            VECTOR_PUSH(arena, pending, entity);
    }
    while (pending.count) {
        Lexer lexer = lexer_start(VECTOR_POP(pending)->text);
        for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
            Entity *target = map_get(&named, token.text);
            if (!target || target->used)
                continue;
            target->used = true;
            VECTOR_PUSH(arena, pending, target);
        }
    }
}

static Spans select_entities(Arena *arena, Span text, bool (*wanted)(const Entity *)) {
    Spans cuts = {0};
    Entities entities = find_entities(arena, text);
    if (entities.count)
        mark_used(arena, entities);
    for (uint32_t i = 0; i < entities.count; i++)
        if (wanted(&entities.items[i]))
            VECTOR_PUSH(arena, cuts, entities.items[i].text);
    return cuts;
}

static bool is_unused(const Entity *entity) { return !entity->used; }
static bool is_directive(const Entity *entity) { return !entity->name.length; }
static bool is_definition(const Entity *entity) { return entity->is_definition; }

static Spans find_unused(Arena *arena, Span text) { return select_entities(arena, text, is_unused); }
static Spans find_directives(Arena *arena, Span text) { return select_entities(arena, text, is_directive); }
static Spans find_definitions(Arena *arena, Span text) { return select_entities(arena, text, is_definition); }

const CutRule cut_unused = {.find = find_unused};
const CutRule cut_directives = {.find = find_directives};
const CutRule cut_definitions = {.find = find_definitions, .blind = true};

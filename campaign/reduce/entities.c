/* Cuts of a module's top-level entities: functions, globals, types, attribute groups, metadata and directives. */
#include "campaign/reduce/entities.h"

#include "core/base/map.h"
#include "core/text/lexer.h"

typedef struct Entity Entity;
typedef VECTOR(Entity *) EntityList;

struct Entity {
    Span text; /* whole lines */
    Span name; /* by which others refer to it, with its sigil; empty if none can */
    bool is_definition, marked;
    EntityList targets, referrers;
};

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

static Entities linked_entities(Arena *arena, Span text) {
    Entities entities = find_entities(arena, text);
    Map named = {0};
    for (uint32_t i = 0; i < entities.count; i++)
        if (entities.items[i].name.length)
            *map_slot(arena, &named, entities.items[i].name) = &entities.items[i];
    for (uint32_t i = 0; i < entities.count; i++)
        link_entity(arena, &named, &entities.items[i]);
    return entities;
}

/* Marks all that the marked entities lead to, by their referrers or else by their targets. */
static void spread_marks(Arena *arena, Entities entities, bool to_referrers) {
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

static Spans select_entities(Arena *arena, Entities entities, bool (*wanted)(const Entity *)) {
    Spans cuts = {0};
    for (uint32_t i = 0; i < entities.count; i++)
        if (wanted(&entities.items[i]))
            VECTOR_PUSH(arena, cuts, entities.items[i].text);
    return cuts;
}

static bool is_marked(const Entity *entity) { return entity->marked; }
static bool is_unmarked(const Entity *entity) { return !entity->marked; }
static bool is_directive(const Entity *entity) { return !entity->name.length; }
static bool is_definition(const Entity *entity) { return entity->is_definition; }

/* What no function definition and no directive leads to. */
static Spans find_unused(Arena *arena, Span text) {
    Entities entities = linked_entities(arena, text);
    for (uint32_t i = 0; i < entities.count; i++)
        entities.items[i].marked = is_definition(&entities.items[i]) || is_directive(&entities.items[i]);
    spread_marks(arena, entities, /* to_referrers= */ false);
    return select_entities(arena, entities, is_unmarked);
}

Spans cuts_with_referrers(Arena *arena, Span text, const Span *cuts, uint32_t count) {
    Entities entities = linked_entities(arena, text);
    for (uint32_t i = 0, cut = 0; i < entities.count && cut < count; i++)
        cut += entities.items[i].marked = entities.items[i].text.data == cuts[cut].data;
    spread_marks(arena, entities, /* to_referrers= */ true);
    return select_entities(arena, entities, is_marked);
}

static Spans find_directives(Arena *arena, Span text) {
    return select_entities(arena, find_entities(arena, text), is_directive);
}

static Spans find_definitions(Arena *arena, Span text) {
    return select_entities(arena, find_entities(arena, text), is_definition);
}

/* Where a symbol is put in a comdat. Until that goes, the comdat is in use and a function cannot lose its body. */
static Spans find_comdats(Arena *arena, Span text) {
    Spans cuts = {0};
    Lexer lexer = lexer_start(text);
    for (Token last = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token) {
        if (!token_is_word(token, "comdat") || last.kind == TOKEN_END || token_is(last, '='))
            continue;
        Lexer ahead = lexer;
        if (token_is(lexer_next(&ahead), '(') && lexer_next(&ahead).kind == TOKEN_COMDAT &&
            token_is(lexer_next(&ahead), ')'))
            lexer = ahead;
        VECTOR_PUSH(arena, cuts, span_between(token_is(last, ',') ? last.text.data : span_end(last.text), lexer.next));
    }
    return cuts;
}

/* The directories that debug information names, for a failure that needs the rest of it. */
static Spans find_source_paths(Arena *arena, Span text) {
    Spans cuts = {0};
    Lexer lexer = lexer_start(text);
    for (Token last = {0}, token; (token = lexer_next(&lexer)).kind != TOKEN_END; last = token) {
        if (token.kind != TOKEN_STRING)
            continue;
        Span path = span_slice(token.text, 1, token.text.length - 1);
        const char *slash = span_is(last.text, "filename:") ? memrchr(path.data, '/', path.length) : NULL;
        if (slash || (span_is(last.text, "directory:") && path.length))
            VECTOR_PUSH(arena, cuts, slash ? span_between(path.data, slash + 1) : path);
    }
    return cuts;
}

const CutRule cut_unused = {.find = find_unused};
const CutRule cut_directives = {.find = find_directives};
const CutRule cut_definitions = {.find = find_definitions, .blind = true};
const CutRule cut_comdats = {.find = find_comdats};
const CutRule cut_source_paths = {.find = find_source_paths};

/* Cuts of a module's top-level entities: functions, globals, types, attribute groups, metadata and directives. */
#include "campaign/reduce/entities.h"

#include "core/text/entities.h"
#include "core/text/lexer.h"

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
    Entities entities = entities_link(arena, text).all;
    for (uint32_t i = 0; i < entities.count; i++)
        entities.items[i].marked = is_definition(&entities.items[i]) || is_directive(&entities.items[i]);
    entities_spread_marks(arena, entities, /* to_referrers= */ false);
    return select_entities(arena, entities, is_unmarked);
}

Spans cuts_with_referrers(Arena *arena, Span text, const Span *cuts, uint32_t count) {
    Entities entities = entities_link(arena, text).all;
    for (uint32_t i = 0, cut = 0; i < entities.count && cut < count; i++)
        cut += entities.items[i].marked = entities.items[i].text.data == cuts[cut].data;
    entities_spread_marks(arena, entities, /* to_referrers= */ true);
    return select_entities(arena, entities, is_marked);
}

static Spans find_directives(Arena *arena, Span text) {
    return select_entities(arena, entities_find(arena, text), is_directive);
}

static Spans find_definitions(Arena *arena, Span text) {
    return select_entities(arena, entities_find(arena, text), is_definition);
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

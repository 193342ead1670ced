/* Text mutations that take from the donor, or from the text itself if there is none. */
#include "mutate/text/draft.h"

#include <ctype.h>

enum { MOST_LINES = 4, MOST_ENTITIES = 64, MOST_TOKENS = 4000 };

/* Puts instructions among instructions, and any other lines before a top-level entity. */
bool retext_donor_lines(Draft *draft) {
    const Sheet *donor = draft_donor(draft);
    uint32_t first = sheet_pick(donor, draft->choice, starts_line);
    if (first == NOWHERE)
        return false;
    uint32_t place = draft_pick(draft, starts_entity(donor, first) ? starts_entity : starts_instruction);
    bool replaces = place != NOWHERE && choice_percent(draft->choice, 25);
    for (uint32_t count = choice_skewed(draft->choice, 1, MOST_LINES); count && first < donor->pieces.count; count--) {
        uint32_t end = line_end(donor, first);
        draft_insert_line(draft, place, sheet_span(donor, first, end));
        first = end;
    }
    if (replaces)
        draft_replace(draft, place, line_end(&draft->sheet, place), SPAN(""));
    return true;
}

typedef struct {
    uint32_t first, end;
    bool wanted;
} Entity;

typedef struct {
    Draft *draft;
    const Sheet *donor;
    Map by_name;
    VECTOR(Entity *) wanted;
    uint32_t stamp; /* makes the names differ from the text's own */
} Import;

static Span entity_name(const Sheet *sheet, const Entity *entity) {
    for (uint32_t at = entity->first; at < entity->end; at++) {
        TokenKind kind = token_at(sheet, at).kind;
        if (kind == TOKEN_GLOBAL || (at == entity->first && kind != TOKEN_WORD) ||
            (at == entity->first + 1 && kind == TOKEN_HASH))
            return token_at(sheet, at).text;
    }
    return SPAN("");
}

static void want(Import *import, Entity *entity) {
    if (!entity || entity->wanted || import->wanted.count == MOST_ENTITIES || entity->end - entity->first > MOST_TOKENS)
        return;
    entity->wanted = true;
    VECTOR_PUSH(import->draft->scratch, import->wanted, entity);
}

static void index_entities(Import *import, uint32_t chosen) {
    Arena *arena = import->draft->scratch;
    for (uint32_t first = 0, end; first < import->donor->pieces.count; first = end) {
        Entity *entity = ARENA_NEW(arena, Entity);
        *entity = (Entity){first, end = entity_end(import->donor, first), false};
        *map_slot(arena, &import->by_name, entity_name(import->donor, entity)) = entity;
        if (first == chosen)
            want(import, entity);
    }
}

static bool has_fixed_name(Token token) {
    return span_starts_with(token.text, "@llvm.") ||
           (token.kind == TOKEN_METADATA && (token.text.length < 2 || !isdigit((unsigned char)token.text.data[1])));
}

/* The stamp goes right after the sigil, so that a numbered name stays a number. */
static void write_token(Import *import, Token token, Buffer *out) {
    Entity *entity =
        token.kind >= TOKEN_LOCAL && token.kind <= TOKEN_COMDAT ? map_get(&import->by_name, token.text) : NULL;
    size_t sigil = 0;
    if (entity && !has_fixed_name(token)) {
        sigil = token.text.length > 1 && token.text.data[1] == '"' ? 2 : 1;
        buffer_append(out, span_slice(token.text, 0, sigil));
        buffer_puts(out, token.kind == TOKEN_METADATA || token.kind == TOKEN_HASH ? "" : "d");
        buffer_unsigned(out, import->stamp);
    }
    buffer_append(out, span_slice(token.text, sigil, token.text.length));
    if (entity && !(has_fixed_name(token) &&
                    span_find(import->draft->sheet.text, arena_string(import->draft->scratch, token.text))))
        want(import, entity);
}

static void write_entity(Import *import, const Entity *entity, Buffer *out) {
    const char *written = NULL;
    for (uint32_t at = entity->first; at < entity->end; at++) {
        Token token = token_at(import->donor, at);
        if (written && token.text.data != written)
            buffer_putc(out, starts_line(import->donor, at) ? '\n' : ' ');
        write_token(import, token, out);
        written = token.text.data + token.text.length;
    }
}

bool retext_donor_entity(Draft *draft) {
    Import import = {draft, draft_donor(draft), .stamp = choice_between(draft->choice, 100, 999)};
    uint32_t chosen = sheet_pick(import.donor, draft->choice, starts_entity);
    if (chosen == NOWHERE)
        return false;
    index_entities(&import, chosen);
    Buffer text = {0};
    for (uint32_t i = 0; i < import.wanted.count; i++) {
        text.length = 0;
        write_entity(&import, import.wanted.items[i], &text);
        draft_insert_line(draft, NOWHERE, buffer_span(&text));
    }
    buffer_free(&text);
    return import.wanted.count;
}

#include "campaign/store/fingerprint.h"
#include "core/base/hash.h"
#include "core/base/map.h"
#include "core/text/lexer.h"

typedef struct {
    Arena arena;
    Map declared, types; /* sets of names */
    Map locals, type_numbers, globals;
} Numbering;

static void add_name(Numbering *names, Map *set, Token token) {
    *map_slot(&names->arena, set, token_name(&names->arena, token)) = names;
}

static void collect(Numbering *names, Span text) {
    Lexer lexer = lexer_start(text);
    Token previous[2] = {0};
    bool declaring = false;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; previous[1] = previous[0], previous[0] = token) {
        if (token_is_word(token, "type") && previous[1].kind == TOKEN_LOCAL)
            add_name(names, &names->types, previous[1]);
        if (declaring && token.kind == TOKEN_GLOBAL)
            add_name(names, &names->declared, token);
        declaring = token_is_word(token, "declare") || (declaring && token.kind != TOKEN_GLOBAL);
    }
}

/* Names are numbered in the order in which they first appear. */
static uint64_t number_of(Numbering *names, Map *numbers, Span name) {
    void **slot = map_slot(&names->arena, numbers, name);
    if (!*slot)
        *slot = (void *)(uintptr_t)numbers->count;
    return (uintptr_t)*slot;
}

static uint64_t token_hash(Numbering *names, Token token) {
    if (token.kind != TOKEN_LOCAL && token.kind != TOKEN_LABEL && token.kind != TOKEN_GLOBAL)
        return hash_bytes(token.text);
    Span name = token_name(&names->arena, token);
    if (token.kind == TOKEN_GLOBAL)
        return map_get(&names->declared, name) ? hash_bytes(name) : number_of(names, &names->globals, name);
    bool is_type = token.kind == TOKEN_LOCAL && map_get(&names->types, name);
    return is_type ? ~number_of(names, &names->type_numbers, name) : number_of(names, &names->locals, name);
}

uint64_t fingerprint_of(Span text) {
    Numbering names = {0};
    collect(&names, text);
    uint64_t hash = 0;
    int parentheses = 0;
    Lexer lexer = lexer_start(text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (token_is_word(token, "source_filename")) {
            lexer_next(&lexer);
            lexer_next(&lexer);
            continue;
        }
        if (token_is_word(token, "define"))
            names.locals = (Map){0};
        parentheses += token_is(token, '(') - token_is(token, ')');
        if (token.kind == TOKEN_LABEL && parentheses > 0)
            token.kind = TOKEN_WORD; /* a field of a metadata node */
        hash = hash_pair(hash + token.kind, token_hash(&names, token));
    }
    arena_free(&names.arena);
    return hash;
}

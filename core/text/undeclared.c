/* Names that a module uses and never declares. The reader notes types, which only their position tells from locals.
 * The other kinds have sigils of their own, so they are found by tokens, in frozen functions and metadata too. */
#include "core/text/lexer.h"
#include "core/text/spelling.h"
#include "core/text/text.h"

#include <stdlib.h>

typedef struct {
    const char *kind;
    Span name, key;
    const char *at;
} Mention;

typedef struct {
    Arena arena;
    Map declared, mentioned;  /* by key */
    VECTOR(Mention) mentions; /* the first of each */
    Token symbol;             /* the function or global whose text this is */
    bool in_header;           /* after "define" or "declare", and before the name */
    bool has_unnamed_globals; /* which LLVM numbers */
} Scan;

/* One text for all the spellings of a name: @x and @"x", or !7 and !007. */
static Span key_of(Scan *scan, char sigil, Token token) {
    Span name = token_name(&scan->arena, token);
    bool numbered = token_is_numbered(token);
    while (numbered && name.length > 1 && name.data[0] == '0')
        name = span_slice(name, 1, name.length);
    if (token.text.data[0] == sigil && name.length + 1 == token.text.length)
        return token.text;
    if (numbered || name_is_plain(name))
        return arena_concat(&scan->arena, (Span){&sigil, 1}, name);
    return span_of(arena_printf(&scan->arena, "%c\"%.*s\"", sigil, SPAN_ARGS(name)));
}

static void declare(Scan *scan, Token name) {
    *map_slot(&scan->arena, &scan->declared, key_of(scan, name.text.data[0], name)) = scan;
    if (name.kind != TOKEN_GLOBAL)
        return;
    scan->symbol = name;
    scan->in_header = false;
    scan->has_unnamed_globals |= span_is(name.text, "@\"\"");
}

static void mention(Scan *scan, Mention use) {
    void **slot = map_slot(&scan->arena, &scan->mentioned, use.key);
    if (!*slot)
        VECTOR_PUSH(&scan->arena, scan->mentions, use);
    *slot = scan;
}

static void scan_name(Scan *scan, Token name, Token next) {
    if (token_is(next, '=') || (scan->in_header && name.kind == TOKEN_GLOBAL)) {
        declare(scan, name);
        return;
    }
    Span key = key_of(scan, name.text.data[0], name);
    bool is_call = token_is(next, '(');
    const char *kind = name.kind == TOKEN_METADATA ? "metadata"
                       : name.kind == TOKEN_COMDAT ? "comdat"
                       : is_call                   ? "function"
                                                   : "global";
    if (!is_call || !span_starts_with(key, "@llvm."))
        mention(scan, (Mention){kind, name.text, key, name.text.data});
}

/* A bare "comdat" stands for the one with its symbol's name. Before LLVM 3.6 the name followed without brackets. */
static void scan_comdat_word(Scan *scan, Token word, Token next, Lexer rest) {
    bool has_name = token_is(next, '(') || (next.kind == TOKEN_COMDAT && !token_is(lexer_next(&rest), '='));
    if (!has_name && scan->symbol.text.length)
        mention(scan, (Mention){"comdat", {0}, key_of(scan, '$', scan->symbol), word.text.data});
}

static void scan_text(Scan *scan, Span text) {
    Lexer lexer = lexer_start(text);
    bool awaits_kind = false; /* a global has been named, and its "global" or "constant" is to come */
    for (Token last = {0}, token = lexer_next(&lexer), next; token.kind != TOKEN_END; last = token, token = next) {
        next = lexer_next(&lexer);
        if (token.kind == TOKEN_GLOBAL || token.kind == TOKEN_COMDAT ||
            (token.kind == TOKEN_METADATA && token_is_numbered(token))) {
            scan_name(scan, token, next);
            awaits_kind = token.kind == TOKEN_GLOBAL && token_is(next, '=');
        } else if (token_is_word(token, "define") || token_is_word(token, "declare")) {
            scan->in_header = true;
        } else if (token_is_word(token, "global") || token_is_word(token, "constant")) {
            scan->has_unnamed_globals |= !awaits_kind;
            awaits_kind = false;
        } else if (token_is_word(token, "comdat") && !token_is(last, '=')) {
            scan_comdat_word(scan, token, next, lexer);
        }
    }
}

static bool is_declared(const Scan *scan, Span key) {
    return map_get(&scan->declared, key) ||
           (scan->has_unnamed_globals && span_starts_with(key, "@") && token_is_numbered((Token){TOKEN_GLOBAL, key}));
}

static int compare_mentions(const void *left, const void *right) {
    const char *a = ((const Mention *)left)->at, *b = ((const Mention *)right)->at;
    return (a > b) - (a < b);
}

UndeclaredList text_undeclared(const Module *module) {
    Scan scan = {0};
    scan_text(&scan, module->source);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scan.mentions.count; i++)
        if (!is_declared(&scan, scan.mentions.items[i].key))
            scan.mentions.items[count++] = scan.mentions.items[i];
    scan.mentions.count = count;
    Spans types = module->layout->undeclared_types;
    for (uint32_t i = 0; i < types.count; i++)
        VECTOR_PUSH(&scan.arena, scan.mentions, (Mention){"type", types.items[i], {0}, types.items[i].data});
    if (scan.mentions.count)
        qsort(scan.mentions.items, scan.mentions.count, sizeof(Mention), compare_mentions);
    UndeclaredList list = {0};
    const char *counted = module->source.data;
    for (uint32_t i = 0, line = 1; i < scan.mentions.count; i++) {
        Mention use = scan.mentions.items[i];
        line += text_line_at((Span){counted, 0}, use.at) - 1;
        counted = use.at;
        Span name = use.name.length ? use.name : arena_copy(module->arena, use.key);
        VECTOR_PUSH(module->arena, list, (Undeclared){use.kind, name, line});
    }
    arena_free(&scan.arena);
    return list;
}

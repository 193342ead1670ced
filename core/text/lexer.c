#include "core/text/lexer.h"

#include "core/text/chunk.h"

enum { SPACE = 1, DIGIT = 2, LETTER = 4, NAME = 8, HEX = 16, MARK = 32 };

__extension__ static const uint8_t classes[256] = {
    [0] = SPACE,
    [' '] = SPACE,
    ['\t'] = SPACE,
    ['\n'] = SPACE,
    ['\r'] = SPACE,
    ['0' ... '9'] = DIGIT | NAME | HEX,
    ['a' ... 'f'] = LETTER | NAME | HEX,
    ['A' ... 'F'] = LETTER | NAME | HEX,
    ['g' ... 'z'] = LETTER | NAME,
    ['G' ... 'Z'] = LETTER | NAME,
    ['_'] = LETTER | NAME,
    ['-'] = NAME,
    ['$'] = NAME,
    ['.'] = NAME,
    ['(' ... '*'] = MARK,
    ['<' ... '>'] = MARK,
    [','] = MARK,
    [':'] = MARK,
    ['['] = MARK,
    [']'] = MARK,
    ['^'] = MARK,
    ['{' ... '}'] = MARK,
};

static inline bool has_class(char byte, unsigned class) { return classes[(uint8_t)byte] & class; }

static inline const char *skip_class(const char *at, const char *end, unsigned class) {
    while (at < end && has_class(*at, class))
        at++;
    return at;
}

static inline const char *skip_name(const char *at, const char *end) {
    for (; end - at >= CHUNK_SIZE; at += CHUNK_SIZE) {
        Chunk bytes = chunk_at(at);
        unsigned run = first_match((Matches) ~(((bytes | 32) - 'a' < 26) | (bytes - '0' < 10) | (bytes - '-' < 2) |
                                               (bytes == '_') | (bytes == '$')));
        if (run < CHUNK_SIZE)
            return at + run;
    }
    return skip_class(at, end, NAME);
}

static inline const char *skip_blanks(const char *at, const char *end) {
    for (;;) {
        at = skip_class(at, end, SPACE);
        if (at < end && *at == ';') {
            at = memchr(at, '\n', (size_t)(end - at));
        } else if (end - at >= 2 && at[0] == '/' && at[1] == '*') {
            at = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
            at = at ? at + 2 : NULL;
        } else {
            return at;
        }
        if (!at)
            return end;
    }
}

static inline Token finish(Lexer *lexer, TokenKind kind, const char *start, const char *stop) {
    lexer->next = stop;
    return (Token){kind, {start, (size_t)(stop - start)}};
}

static Token lex_quoted(Lexer *lexer, TokenKind kind, const char *start, const char *quote) {
    const char *close = memchr(quote + 1, '"', (size_t)(lexer->end - quote - 1));
    if (!close)
        return finish(lexer, TOKEN_ERROR, start, quote + 1);
    if (kind == TOKEN_STRING && close + 1 < lexer->end && close[1] == ':')
        return finish(lexer, TOKEN_LABEL, start, close + 2);
    return finish(lexer, kind, start, close + 1);
}

static inline Token lex_sigil(Lexer *lexer, TokenKind kind, const char *start) {
    const char *at = start + 1, *end = lexer->end;
    if (at < end && *at == '"')
        return lex_quoted(lexer, kind, start, at);
    const char *stop = at < end && has_class(*at, DIGIT) ? skip_class(at, end, DIGIT) : skip_name(at, end);
    return finish(lexer, stop > at ? kind : TOKEN_ERROR, start, stop);
}

static Token lex_metadata(Lexer *lexer, const char *start) {
    const char *at = start + 1, *end = lexer->end;
    if (at < end && has_class(*at, DIGIT))
        return finish(lexer, TOKEN_METADATA, start, skip_class(at, end, DIGIT));
    while (at < end && (has_class(*at, NAME) || *at == '\\'))
        at++;
    return finish(lexer, at > start + 1 ? TOKEN_METADATA : TOKEN_PUNCTUATION, start, at);
}

/* A sign and then a word: +inf, -qnan, +nan(0x1) or -snan(0x1). */
static Token lex_special_float(Lexer *lexer, const char *start, const char *stop) {
    Span word = span_between(start + 1, stop);
    if (span_is(word, "inf") || span_is(word, "qnan"))
        return finish(lexer, TOKEN_FLOAT, start, stop);
    if ((span_is(word, "nan") || span_is(word, "snan")) && stop < lexer->end && *stop == '(') {
        const char *close = skip_name(stop + 1, lexer->end);
        if (close < lexer->end && *close == ')')
            return finish(lexer, TOKEN_FLOAT, start, close + 1);
    }
    return finish(lexer, TOKEN_ERROR, start, stop);
}

/* Consumes the whole run of name characters even where it is no number, so that lexing stays linear in the text. */
static Token lex_number(Lexer *lexer, const char *start, const char *stop) {
    const char *end = lexer->end, *digits = start + (*start == '-' || *start == '+');
    const char *at = skip_class(digits, stop, DIGIT);
    if (at == digits)
        return lex_special_float(lexer, start, stop);
    if (at == stop)
        return finish(lexer, TOKEN_INTEGER, start, stop);
    bool is_hex = *at == 'x' && at == digits + 1 && *digits == '0';
    if (!is_hex && *at != '.')
        return finish(lexer, TOKEN_INTEGER, start, at); /* as in [4x i8] */
    if ((stop[-1] | 32) == (is_hex ? 'p' : 'e') && stop < end && *stop == '+')
        stop = skip_class(stop + 1, end, DIGIT);
    return finish(lexer, TOKEN_FLOAT, start, stop);
}

static inline Token lex_bare(Lexer *lexer, const char *start) {
    const char *end = lexer->end, *stop = skip_name(start + 1, end);
    if (stop < end && *stop == ':')
        return finish(lexer, TOKEN_LABEL, start, stop + 1);
    if (has_class(*start, LETTER)) {
        bool is_hex = stop - start > 3 && start[1] == '0' && start[2] == 'x';
        if (is_hex && *start == 'f')
            return finish(lexer, TOKEN_FLOAT, start, stop);
        return finish(lexer, is_hex && (*start == 'u' || *start == 's') ? TOKEN_INTEGER : TOKEN_WORD, start, stop);
    }
    if (*start == '$')
        return lex_sigil(lexer, TOKEN_COMDAT, start);
    if (*start == '.')
        return finish(lexer, stop - start == 3 && !memcmp(start, "...", 3) ? TOKEN_PUNCTUATION : TOKEN_ERROR, start,
                      stop);
    return lex_number(lexer, start, stop);
}

static inline Token next_token(Lexer *lexer) {
    const char *start = skip_blanks(lexer->next, lexer->end);
    if (start == lexer->end)
        return finish(lexer, TOKEN_END, start, start);
    if (has_class(*start, MARK))
        return finish(lexer, TOKEN_PUNCTUATION, start, start + 1);
    if (*start == '%')
        return lex_sigil(lexer, TOKEN_LOCAL, start);
    if (has_class(*start, NAME) || *start == '+')
        return lex_bare(lexer, start);
    switch (*start) {
    case '@': return lex_sigil(lexer, TOKEN_GLOBAL, start);
    case '#': return lex_sigil(lexer, TOKEN_HASH, start);
    case '!': return lex_metadata(lexer, start);
    case '"': return lex_quoted(lexer, TOKEN_STRING, start, start);
    default: return finish(lexer, TOKEN_ERROR, start, start + 1);
    }
}

static __attribute__((noinline)) void lex_any(Lexer *lexer, Token *token) { *token = next_token(lexer); }

/* The fast path. Most tokens are punctuation, a local or a keyword with no comment before them; the rest go to
 * lex_any. */
void lexer_take(Lexer *lexer, Token *token) {
    const char *start = lexer->next, *end = lexer->end;
    if (end - start > CHUNK_SIZE + 4) {
        start += *start == ' ';
        if (has_class(*start, SPACE))
            start = skip_class(start, end - CHUNK_SIZE, SPACE);
        if (has_class(*start, MARK)) {
            *token = finish(lexer, TOKEN_PUNCTUATION, start, start + 1);
            return;
        }
        bool is_local = *start == '%';
        if (is_local ? (classes[(uint8_t)start[1]] & (NAME | DIGIT)) == NAME
                     : has_class(*start, LETTER) && start[1] != '0') {
            const char *stop = skip_name(start + 1, end);
            if (stop < end && *stop != ':') {
                *token = finish(lexer, is_local ? TOKEN_LOCAL : TOKEN_WORD, start, stop);
                return;
            }
        }
    }
    lex_any(lexer, token);
}

int token_nesting(Token token) {
    static const int8_t steps[256] = {
        ['('] = 1, ['['] = 1, ['{'] = 1, ['<'] = 1, [')'] = -1, [']'] = -1, ['}'] = -1, ['>'] = -1};
    return token.kind == TOKEN_PUNCTUATION ? steps[(uint8_t)token.text.data[0]] : 0;
}

static Span without_sigil(Token token) {
    if (token.kind == TOKEN_LABEL)
        return span_slice(token.text, 0, token.text.length - 1);
    bool has_sigil = token.kind >= TOKEN_LOCAL && token.kind <= TOKEN_COMDAT;
    return span_slice(token.text, has_sigil, token.text.length);
}

bool token_is_numbered(Token token) {
    Span name = without_sigil(token);
    return name.length && skip_class(name.data, name.data + name.length, DIGIT) == name.data + name.length;
}

static unsigned hex_value(char digit) {
    return digit <= '9' ? (unsigned)digit - '0' : ((unsigned)digit | 32) - 'a' + 10;
}

bool hex_parse(Span digits, Wide *number) {
    *number = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (!has_class(digits.data[i], HEX))
            return false;
        *number = *number << 4 | hex_value(digits.data[i]);
    }
    return digits.length > 0;
}

static Span unescape(Arena *arena, Span text) {
    char *bytes = arena_alloc(arena, text.length);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.data[i];
        const char *rest = text.data + i + 1;
        if (byte == '\\' && i + 1 < text.length && rest[0] == '\\') {
            i++;
        } else if (byte == '\\' && i + 2 < text.length && has_class(rest[0], HEX) && has_class(rest[1], HEX)) {
            byte = (char)(hex_value(rest[0]) << 4 | hex_value(rest[1]));
            i += 2;
        }
        bytes[length++] = byte;
    }
    return (Span){bytes, length};
}

Span token_name(Arena *arena, Token token) {
    Span name = without_sigil(token);
    if (name.length < 2 || name.data[0] != '"')
        return name;
    name = span_slice(name, 1, name.length - 1);
    return memchr(name.data, '\\', name.length) ? unescape(arena, name) : name;
}

bool name_is_plain(Span name) {
    return name.length && !has_class(name.data[0], DIGIT) &&
           skip_name(name.data, name.data + name.length) == name.data + name.length;
}

uint32_t text_line_at(Span text, const char *at) {
    uint32_t line = 1;
    for (const char *next = text.data; next < at && (next = memchr(next, '\n', (size_t)(at - next))); next++)
        line++;
    return line;
}

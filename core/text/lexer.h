/* Tokens of LLVM assembly. The lexer accepts any bytes: what is not a token comes out a byte at a time as TOKEN_ERROR.
 *
 * White space and comments are skipped; they are whatever lies between two tokens. Nothing is allocated. */
#pragma once

#include "core/ir/ir.h"

typedef enum {
    TOKEN_END,         /* empty, at the end of the text; it repeats */
    TOKEN_ERROR,       /* a stray byte, or a string that is never closed */
    TOKEN_WORD,        /* a keyword or a type: add, i32, DW_TAG_member */
    TOKEN_LABEL,       /* with its colon: entry:  5:  "a b":  and a metadata field's line: */
    TOKEN_LOCAL,       /* %x  %5  %"a b" */
    TOKEN_GLOBAL,      /* @x */
    TOKEN_METADATA,    /* !dbg  !5  !DILocation; the ! of !{ and !"text" is punctuation */
    TOKEN_HASH,        /* #0  #dbg_value */
    TOKEN_COMDAT,      /* $x */
    TOKEN_INTEGER,     /* 5  -5  u0xFF */
    TOKEN_FLOAT,       /* 1.5e+00  0x3FF0000000000000  0xH3C00  f0x3C00  0x1.8p+3  -inf  +nan(0x1) */
    TOKEN_STRING,      /* "text"; the c of c"text" is a word of its own */
    TOKEN_PUNCTUATION, /* one of = , * ( ) [ ] { } < > ! | ^ : or the three dots */
} TokenKind;

typedef struct {
    TokenKind kind;
    Span text;
} Token;

typedef struct {
    const char *next, *end;
} Lexer;

static inline Lexer lexer_start(Span text) {
    return text.length ? (Lexer){text.data, text.data + text.length} : (Lexer){"", ""};
}

void lexer_take(Lexer *lexer, Token *token);

static inline Token lexer_next(Lexer *lexer) {
    Token token;
    lexer_take(lexer, &token);
    return token;
}

static inline bool token_is(Token token, char punctuation) {
    return token.kind == TOKEN_PUNCTUATION && token.text.data[0] == punctuation;
}
static inline bool token_is_word(Token token, const char *word) {
    return token.kind == TOKEN_WORD && span_is(token.text, word);
}

/* 1 for ( [ { <, -1 for their partners, and 0 for any other token. */
int token_nesting(Token token);

/* Whether a local, global or label is a number, not a name: %5, but not %"5". */
bool token_is_numbered(Token token);

/* A name or a string without its sigil, colon, quotes and escapes. It is copied only if it has escapes. */
Span token_name(Arena *arena, Token token);

/* Reads a whole span of hexadecimal digits, keeping the low bits. */
bool hex_parse(Span digits, Wide *number);

/* Whether the name can follow a sigil without quotes. */
bool name_is_plain(Span name);

/* The line, counted from 1, on which `at` lies. O(bytes before it). */
uint32_t text_line_at(Span text, const char *at);

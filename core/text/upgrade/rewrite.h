/* Editing text by its tokens, and finding the extent of types and values among them. Private to core/text/.
 *
 * Tokens are named by their index; any index past either end is TOKEN_END. A range is [first, end). Edits do not
 * change the tokens: they are applied all at once at the finish, where one that starts inside another is left out. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/map.h"
#include "core/base/vector.h"
#include "core/text/lexer.h"

typedef struct {
    uint32_t start, end, order;
    Span text;
} Replacement;

typedef struct {
    uint32_t first, end;
} Range;

typedef struct {
    Arena *arena;
    Span text;
    VECTOR(Token) tokens;
    Numbers partners; /* for each bracket, the index of its match; for any other token, its own */
    VECTOR(Replacement) edits;
} Rewrite;

Rewrite rewrite_start(Arena *arena, Span text);
void rewrite_finish(Rewrite *rewrite, Buffer *out);

static inline Token token_at(const Rewrite *rewrite, uint32_t at) {
    return at < rewrite->tokens.count ? rewrite->tokens.items[at]
                                      : (Token){TOKEN_END, {rewrite->text.data + rewrite->text.length, 0}};
}
static inline bool mark_at(const Rewrite *rewrite, uint32_t at, char mark) {
    return token_is(token_at(rewrite, at), mark);
}
static inline bool word_at(const Rewrite *rewrite, uint32_t at, const char *word) {
    return token_is_word(token_at(rewrite, at), word);
}
static inline uint32_t partner_of(const Rewrite *rewrite, uint32_t at) {
    return at < rewrite->partners.count ? rewrite->partners.items[at] : at;
}

/* Whether the token is one of the words in a list that has a space before and after each. */
bool word_among(const Rewrite *rewrite, uint32_t at, const char *words);

Span range_text(const Rewrite *rewrite, Range range);

void rewrite_replace(Rewrite *rewrite, Range range, const char *text);
void rewrite_word(Rewrite *rewrite, uint32_t at, const char *text);
void rewrite_before(Rewrite *rewrite, uint32_t at, const char *text);
void rewrite_after(Rewrite *rewrite, uint32_t at, const char *text);

/* Deletes the tokens and one space beside them, or the whole line if nothing else is on it. */
void rewrite_drop(Rewrite *rewrite, Range range);

/* These give the index after a token or the group that it opens; after a type; after a value; after an item of a
 * list; and after a top-level entity. */
uint32_t after_group(const Rewrite *rewrite, uint32_t at);
uint32_t after_type(const Rewrite *rewrite, uint32_t at);
uint32_t after_value(const Rewrite *rewrite, uint32_t at);
uint32_t after_item(const Rewrite *rewrite, uint32_t at);
uint32_t after_entity(const Rewrite *rewrite, uint32_t at);

bool type_starts_at(const Rewrite *rewrite, uint32_t at);
bool opcode_at(const Rewrite *rewrite, uint32_t at);

/* Where the type that ends with the token `last` starts. */
uint32_t type_start(const Rewrite *rewrite, uint32_t last);

/* The text that one step of MODE_TEXT works on, as tokens. It need not be IR, so structure is only ever guessed.
 *
 * A text mutation makes its replacements from front to back and returns true, or makes none and returns false.
 * Replacements start and end at tokens, so comments elsewhere keep their bytes. */
#pragma once

#include "core/text/lexer.h"
#include "mutate/engine/mutation.h"

typedef struct {
    Token token;
    bool starts_line;
    uint32_t closer; /* for an opening bracket, the index of the one that closes it; otherwise 0 */
} Piece;

typedef struct {
    Span text;
    VECTOR(Piece) pieces;
} Sheet;

struct Draft {
    Choice *choice;
    Arena *scratch; /* lasts for one step */
    Sheet sheet;
    Span donor_text;
    Sheet donor;    /* see draft_donor */
    uint32_t focus; /* the token being worked on; names are drawn from near it */
    Buffer *out;
    size_t copied; /* how much of the text has gone to `out` */
};

/* The index of no token. */
enum { NOWHERE = INT32_MAX };

/* Appends the text after the steps that the options ask for. False if none applied. */
bool draft_run(Arena *arena, Span text, const MutateOptions *options, Choice *choice, Buffer *out, Strings *applied);

/* The donor's tokens, or the text's own if there is no donor. */
const Sheet *draft_donor(Draft *draft);

/* TOKEN_END for any index out of range, so that neighbours can be looked at freely. */
static inline Token token_at(const Sheet *sheet, uint32_t index) {
    return index < sheet->pieces.count ? sheet->pieces.items[index].token : (Token){TOKEN_END, {"", 0}};
}

/* The text of the tokens first..end-1, with what lies between them. */
Span sheet_span(const Sheet *sheet, uint32_t first, uint32_t end);

typedef bool TokenTest(const Sheet *sheet, uint32_t index);

/* A token that fits, or NOWHERE. */
uint32_t sheet_pick(const Sheet *sheet, Choice *choice, TokenTest *fits);

/* The same in the draft's own text; it becomes the focus. */
uint32_t draft_pick(Draft *draft, TokenTest *fits);

/* Replaces the tokens first..end-1; if there are none, inserts before `first` or at the end of the text. */
void draft_replace(Draft *draft, uint32_t first, uint32_t end, Span text);

/* Inserts " text" after a token, and "text" and a line break before one. */
void draft_insert_after(Draft *draft, uint32_t index, Span text);
void draft_insert_line(Draft *draft, uint32_t index, Span text);

/* structure.c */

/* The first token of the line that this one is on. */
uint32_t line_start(const Sheet *sheet, uint32_t index);

/* Each gives the index after the thing that starts at `index`, or `index` itself if none does. */
uint32_t group_end(const Sheet *sheet, uint32_t index); /* brackets and their contents */
uint32_t type_end(const Sheet *sheet, uint32_t index);
uint32_t item_end(const Sheet *sheet, uint32_t index); /* up to a comma, a closing bracket or the line's end */
uint32_t line_end(const Sheet *sheet, uint32_t index);
uint32_t entity_end(const Sheet *sheet, uint32_t index);

TokenTest is_any_token, starts_line, can_be_item, starts_type, starts_instruction, starts_entity;

/* The parenthesis after the name of a function that is called, declared or defined. */
TokenTest opens_arguments;

/* A reference to a numbered node: !5. */
TokenTest is_node_number;

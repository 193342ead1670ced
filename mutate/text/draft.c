#include "mutate/text/draft.h"

#include <ctype.h>

enum { PROBES = 48, RANDOM_ATTEMPTS = 32, LONGEST_GROUP = 4096 };

static Sheet sheet_of(Arena *arena, Span text) {
    Sheet sheet = {.text = text};
    Lexer lexer = lexer_start(text);
    const char *gap = lexer.next;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; gap = token.text.data + token.text.length) {
        while (gap < token.text.data && *gap != '\n')
            gap++;
        VECTOR_PUSH(arena, sheet.pieces, (Piece){token, gap < token.text.data || !sheet.pieces.count});
    }
    return sheet;
}

const Sheet *draft_donor(Draft *draft) {
    if (!draft->donor.text.length)
        draft->donor = draft->donor_text.length ? sheet_of(draft->scratch, draft->donor_text) : draft->sheet;
    return &draft->donor;
}

static size_t start_offset(const Sheet *sheet, uint32_t index) {
    return index < sheet->pieces.count ? (size_t)(token_at(sheet, index).text.data - sheet->text.data)
                                       : sheet->text.length;
}

static size_t end_offset(const Sheet *sheet, uint32_t index) {
    return start_offset(sheet, index) + token_at(sheet, index).text.length;
}

Span sheet_span(const Sheet *sheet, uint32_t first, uint32_t end) {
    return first < end ? span_slice(sheet->text, start_offset(sheet, first), end_offset(sheet, end - 1)) : SPAN("");
}

/* Probes are uniform; the scan, which favours a token after a long gap, is for kinds too rare for them. */
uint32_t sheet_pick(const Sheet *sheet, Choice *choice, TokenTest *fits) {
    uint32_t count = sheet->pieces.count, index = 0;
    for (uint32_t i = 0; count && i < PROBES + count; i++) {
        index = i < PROBES ? choice_below(choice, count) : (index + 1) % count;
        if (fits(sheet, index))
            return index;
    }
    return NOWHERE;
}

uint32_t draft_pick(Draft *draft, TokenTest *fits) {
    return draft->focus = sheet_pick(&draft->sheet, draft->choice, fits);
}

static void replace_bytes(Draft *draft, size_t start, size_t end, Span text) {
    if (start > draft->copied)
        buffer_append(draft->out, span_slice(draft->sheet.text, draft->copied, start));
    buffer_append(draft->out, text);
    if (end > draft->copied)
        draft->copied = end;
}

void draft_replace(Draft *draft, uint32_t first, uint32_t end, Span text) {
    size_t start = start_offset(&draft->sheet, first);
    replace_bytes(draft, start, first < end ? end_offset(&draft->sheet, end - 1) : start, text);
}

void draft_insert_after(Draft *draft, uint32_t index, Span text) {
    size_t end = end_offset(&draft->sheet, index);
    replace_bytes(draft, end, end, span_starts_with(text, ",") ? SPAN("") : SPAN(" "));
    buffer_append(draft->out, text);
}

/* The token that was there keeps its indentation. */
void draft_insert_line(Draft *draft, uint32_t index, Span text) {
    Span whole = draft->sheet.text;
    size_t start = start_offset(&draft->sheet, index), margin = start;
    while (margin > 0 && whole.data[margin - 1] == ' ')
        margin--;
    bool mid_line = margin > 0 && whole.data[margin - 1] != '\n';
    replace_bytes(draft, start, start, mid_line ? SPAN("\n") : SPAN(""));
    buffer_append(draft->out, text);
    buffer_putc(draft->out, '\n');
    buffer_append(draft->out, span_slice(whole, margin, start));
}

uint32_t group_end(const Sheet *sheet, uint32_t index) {
    int depth = token_nesting(token_at(sheet, index));
    for (uint32_t at = index + 1; depth > 0 && at < sheet->pieces.count && at - index < LONGEST_GROUP; at++)
        if ((depth += token_nesting(token_at(sheet, at))) == 0)
            return at + 1;
    return index;
}

static bool is_type_word(Token token) {
    static const char *const words[] = {"ptr",   "void",     "float",     "double", "half",   "bfloat",
                                        "fp128", "x86_fp80", "ppc_fp128", "token",  "x86_amx"};
    if (token.kind != TOKEN_WORD)
        return false;
    if (token.text.length > 1 && token.text.data[0] == 'i' && isdigit((unsigned char)token.text.data[1]))
        return true;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (token.text.data[0] == words[i][0] && span_is(token.text, words[i]))
            return true;
    return false;
}

static bool opens_type(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index), second = token_at(sheet, index + 1), third = token_at(sheet, index + 2);
    if (token_is(token, '[') || token_is(token, '<'))
        return token_is_word(third, "x");
    return token_is(token, '{') && is_type_word(second) && !token_is(token_at(sheet, index - 1), '!') &&
           (token_is(third, ',') || token_is(third, '}') || token_is(third, '*'));
}

uint32_t type_end(const Sheet *sheet, uint32_t index) {
    uint32_t end = index;
    if (is_type_word(token_at(sheet, index)))
        end = index + 1;
    else if (opens_type(sheet, index))
        end = group_end(sheet, index);
    if (end > index && token_is_word(token_at(sheet, end), "addrspace"))
        end = group_end(sheet, end + 1);
    while (end > index && token_is(token_at(sheet, end), '*'))
        end++;
    return end;
}

uint32_t item_end(const Sheet *sheet, uint32_t index) {
    uint32_t end = index;
    for (; end < sheet->pieces.count && (end == index || !starts_line(sheet, end)); end++) {
        Token token = token_at(sheet, end);
        if (token_is(token, ',') || token_nesting(token) < 0)
            break;
        uint32_t after = group_end(sheet, end);
        if (after > end)
            end = after - 1;
    }
    return end;
}

static uint32_t next_that(const Sheet *sheet, uint32_t index, TokenTest *fits) {
    while (index < sheet->pieces.count && ++index < sheet->pieces.count && !fits(sheet, index))
        continue;
    return index;
}

uint32_t line_end(const Sheet *sheet, uint32_t index) { return next_that(sheet, index, starts_line); }
uint32_t entity_end(const Sheet *sheet, uint32_t index) { return next_that(sheet, index, starts_entity); }

bool is_any_token(const Sheet *sheet, uint32_t index) { return index < sheet->pieces.count; }

bool starts_line(const Sheet *sheet, uint32_t index) {
    return index < sheet->pieces.count && sheet->pieces.items[index].starts_line;
}

bool starts_type(const Sheet *sheet, uint32_t index) { return type_end(sheet, index) > index; }

bool starts_instruction(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    if (!starts_line(sheet, index))
        return false;
    if (token.kind == TOKEN_LOCAL)
        return token_is(token_at(sheet, index + 1), '=') && !token_is_word(token_at(sheet, index + 2), "type");
    for (Op op = 0; token.kind == TOKEN_WORD && op < OP_COUNT; op++)
        if (span_equal(token.text, op_table[op].keyword))
            return true;
    return token_is_word(token, "tail");
}

bool starts_entity(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    if (!starts_line(sheet, index))
        return false;
    if (token.kind == TOKEN_WORD)
        return span_is(token.text, "define") || span_is(token.text, "declare") || span_is(token.text, "attributes") ||
               span_is(token.text, "target") || span_is(token.text, "module");
    return token_is(token_at(sheet, index + 1), '=') &&
           (token.kind != TOKEN_LOCAL || token_is_word(token_at(sheet, index + 2), "type"));
}

bool opens_arguments(const Sheet *sheet, uint32_t index) {
    TokenKind before = token_at(sheet, index - 1).kind;
    return token_is(token_at(sheet, index), '(') &&
           (before == TOKEN_GLOBAL || before == TOKEN_LOCAL || before == TOKEN_STRING) &&
           group_end(sheet, index) > index;
}

bool is_node_number(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    return token.kind == TOKEN_METADATA && token.text.length > 1 && isdigit((unsigned char)token.text.data[1]);
}

static const Mutation *step(Draft *draft, const Menu *menu) {
    for (uint32_t i = 0; i < RANDOM_ATTEMPTS + menu->count; i++) {
        const Mutation *mutation =
            i < RANDOM_ATTEMPTS ? menu_draw(menu, draft->choice) : menu->rows[i - RANDOM_ATTEMPTS];
        draft->focus = NOWHERE;
        if (mutation->retext(draft)) {
            replace_bytes(draft, draft->sheet.text.length, draft->sheet.text.length, SPAN(""));
            return mutation;
        }
    }
    return NULL;
}

bool draft_run(Arena *arena, Span text, const MutateOptions *options, Choice *choice, Buffer *out, Strings *applied) {
    Menu menu;
    Arena scratch = {0};
    Buffer versions[2] = {{0}};
    menu_fill(&menu, MODE_TEXT, options->only);
    for (uint32_t i = 0; i == 0 || i < options->steps; i++) {
        arena_reset(&scratch);
        Draft draft = {choice, &scratch, sheet_of(&scratch, text), options->donor, .out = &versions[i % 2]};
        draft.out->length = 0;
        const Mutation *mutation = step(&draft, &menu);
        if (!mutation)
            break;
        VECTOR_PUSH(arena, *applied, mutation->name);
        text = buffer_span(draft.out);
    }
    buffer_append(out, text);
    buffer_free(&versions[0]);
    buffer_free(&versions[1]);
    arena_free(&scratch);
    return applied->count;
}

/* Guessing from tokens alone where groups, types, lines, instructions and entities start and end. */
#include "mutate/text/draft.h"

#include <ctype.h>

enum { LONGEST_GROUP = 4096 };

uint32_t group_end(const Sheet *sheet, uint32_t index) {
    uint32_t closer = index < sheet->pieces.count ? sheet->pieces.items[index].closer : 0;
    return closer && closer - index < LONGEST_GROUP ? closer + 1 : index;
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

bool can_be_item(const Sheet *sheet, uint32_t index) {
    return index < sheet->pieces.count && !token_is(token_at(sheet, index), ',') &&
           token_nesting(token_at(sheet, index)) >= 0;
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

uint32_t line_start(const Sheet *sheet, uint32_t index) {
    while (index > 0 && !starts_line(sheet, index))
        index--;
    return index;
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

/* Text mutations of metadata. */
#include "mutate/text/grammar.h"

static bool takes_attachment(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    return (starts_instruction(sheet, index) && !token_is(token_at(sheet, line_end(sheet, index) - 1), '[')) ||
           (starts_entity(sheet, index) && (token.kind == TOKEN_GLOBAL || token_is_word(token, "define")));
}

bool retext_attach_metadata(Draft *draft) {
    uint32_t first = draft_pick(draft, takes_attachment);
    if (first == NOWHERE)
        return false;
    uint32_t last = line_end(&draft->sheet, first) - 1;
    bool opens_body = last > first && token_is(token_at(&draft->sheet, last), '{');
    draft_insert_after(draft, last - opens_body, grammar_expand(draft, opens_body ? "$attachment" : ", $attachment"));
    return true;
}

/* The bracket that the token is directly inside, if that is on its line; otherwise NOWHERE. */
static uint32_t enclosing_bracket(const Sheet *sheet, uint32_t index) {
    enum { FARTHEST = 256 };
    int depth = 0;
    for (uint32_t at = index; at > 0 && index - at < FARTHEST && !starts_line(sheet, at); at--)
        if ((depth += token_nesting(token_at(sheet, at - 1))) > 0)
            return at - 1;
    return NOWHERE;
}

static bool starts_metadata_operand(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index), before = token_at(sheet, index - 1);
    if (token_is_word(before, "metadata") || (is_node_number(sheet, index) && !starts_line(sheet, index)))
        return token_nesting(token) == 0 && !token_is(token, ',');
    if (before.kind == TOKEN_LABEL)
        return !starts_line(sheet, index - 1) && (token.kind == TOKEN_METADATA || token_is_word(token, "null"));
    if (!token_is(before, ',') && !token_is(before, '{'))
        return false;
    return can_be_item(sheet, index) && token_is(token_at(sheet, enclosing_bracket(sheet, index) - 1), '!');
}

/* After the kind of an attachment, and in a named list, only a node parses. */
bool retext_change_metadata(Draft *draft) {
    static const char *const anything[] = {"null", "$node", "$node", "$operand_of_node", "$operand_of_node"};
    const Sheet *sheet = &draft->sheet;
    uint32_t first = draft_pick(draft, starts_metadata_operand);
    if (first == NOWHERE)
        return false;
    Token before = token_at(sheet, first - 1);
    uint32_t open = enclosing_bracket(sheet, first);
    bool is_in_named_list = token_is(token_at(sheet, open - 2), '=') && !is_node_number(sheet, open - 3);
    bool wants_node = before.kind == TOKEN_METADATA || is_in_named_list;
    const char *pattern = wants_node                          ? "$node"
                          : token_is_word(before, "metadata") ? "$wrapped"
                                                              : CHOICE_OF(draft->choice, anything);
    draft_replace(draft, first, is_node_number(sheet, first) ? first + 1 : item_end(sheet, first),
                  grammar_expand(draft, pattern));
    return true;
}

static bool starts_debug_node(const Sheet *sheet, uint32_t index) {
    return token_at(sheet, index).kind == TOKEN_METADATA && token_is(token_at(sheet, index + 1), '(') &&
           group_end(sheet, index + 1) > index + 1;
}

/* One "name: value" of a node's text; empty if it has none. */
static Span pick_field(Draft *draft, Span node, Span *name) {
    Lexer lexer = lexer_start(node);
    Span chosen = {0};
    Token label = {0};
    uint32_t seen = 0;
    int depth = 0;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END; depth += token_nesting(token)) {
        if (depth == 1 && token.kind == TOKEN_LABEL)
            label = token;
        if (depth == 1 && label.text.length && (token_is(token, ',') || token_is(token, ')')) &&
            choice_below(draft->choice, ++seen) == 0) {
            *name = label.text;
            chosen = (Span){label.text.data, (size_t)(token.text.data - label.text.data)};
        }
    }
    return chosen;
}

/* The field comes from a new node of the same kind. */
bool retext_change_field(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t index = draft_pick(draft, starts_debug_node);
    if (index == NOWHERE)
        return false;
    Span kind = token_at(sheet, index).text, name = {0};
    uint32_t close = group_end(sheet, index + 1) - 1, at = index + 2;
    if (span_is(kind, "!DIExpression")) {
        draft_replace(draft, index, close + 1, grammar_expand(draft, "!DIExpression($operations)"));
        return true;
    }
    Span field = pick_field(draft, grammar_expand_starting(draft, "debug_node", kind), &name);
    if (!field.length)
        return false;
    while (at < close && !span_equal(token_at(sheet, at).text, name))
        at = item_end(sheet, at) + 1;
    if (at < close)
        draft_replace(draft, at, item_end(sheet, at), field);
    else
        draft_insert_after(draft, close - 1,
                           close == index + 2 ? field : arena_concat(draft->scratch, SPAN(", "), field));
    return true;
}

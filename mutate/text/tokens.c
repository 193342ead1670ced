/* Text mutations of single tokens, lists, lines and bytes. */
#include "mutate/text/grammar.h"

enum { WORD_ATTEMPTS = 6, NEAR_TOKENS = 80, MOST_LINES = 6, MOST_TOKENS = 4 };

static bool is_keyword(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    if (token.kind == TOKEN_METADATA)
        return !is_node_number(sheet, index);
    return token.kind == TOKEN_WORD || (token.kind == TOKEN_HASH && span_starts_with(token.text, "#dbg"));
}

/* An attribute goes together with its argument. */
static uint32_t keyword_end(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index), next = token_at(sheet, index + 1);
    if (token_is_word(token, "align") && next.kind == TOKEN_INTEGER)
        return index + 2;
    bool has_argument =
        token.kind == TOKEN_WORD && token_is(next, '(') && next.text.data == token.text.data + token.text.length;
    return has_argument ? group_end(sheet, index + 1) : index + 1;
}

bool retext_swap_keyword(Draft *draft) {
    for (uint32_t i = 0, index; i < WORD_ATTEMPTS && (index = draft_pick(draft, is_keyword)) != NOWHERE; i++) {
        Span word = token_at(&draft->sheet, index).text, other = grammar_relative(draft, word);
        if (other.length && !span_equal(word, other)) {
            draft_replace(draft, index, keyword_end(&draft->sheet, index), other);
            return true;
        }
    }
    return false;
}

static bool is_reference(const Sheet *sheet, uint32_t index) {
    TokenKind kind = token_at(sheet, index).kind;
    return !token_is(token_at(sheet, index + 1), '=') &&
           (kind == TOKEN_LOCAL || kind == TOKEN_GLOBAL || kind == TOKEN_COMDAT || is_node_number(sheet, index) ||
            (kind == TOKEN_HASH && !is_keyword(sheet, index)));
}

/* A local is drawn from nearby, where it is likely to be of the same function, and a label for a label. */
bool retext_swap_name(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t index = draft_pick(draft, is_reference), chosen = NOWHERE, seen = 0;
    if (index == NOWHERE)
        return false;
    Token token = token_at(sheet, index);
    bool is_label = token_is_word(token_at(sheet, index - 1), "label");
    uint32_t reach = token.kind == TOKEN_LOCAL ? NEAR_TOKENS : sheet->pieces.count;
    for (uint32_t at = index > reach ? index - reach : 0; at < sheet->pieces.count && at < index + reach; at++) {
        Token other = token_at(sheet, at);
        if (other.kind == token.kind && !is_keyword(sheet, at) && !span_equal(other.text, token.text) &&
            token_is_word(token_at(sheet, at - 1), "label") == is_label && choice_below(draft->choice, ++seen) == 0)
            chosen = at;
    }
    if (chosen != NOWHERE)
        draft_replace(draft, index, index + 1, token_at(sheet, chosen).text);
    return chosen != NOWHERE;
}

static bool is_number(const Sheet *sheet, uint32_t index) {
    return token_at(sheet, index).kind == TOKEN_INTEGER || token_at(sheet, index).kind == TOKEN_FLOAT;
}

bool retext_change_number(Draft *draft) {
    uint32_t index = draft_pick(draft, is_number);
    if (index == NOWHERE)
        return false;
    bool is_float = token_at(&draft->sheet, index).kind == TOKEN_FLOAT;
    draft_replace(draft, index, index + 1, grammar_expand(draft, is_float ? "$real" : "$number"));
    return true;
}

static bool is_string(const Sheet *sheet, uint32_t index) { return token_at(sheet, index).kind == TOKEN_STRING; }

static const char *string_pattern(const Sheet *sheet, uint32_t index) {
    Token before = token_at(sheet, index - 1), earlier = token_at(sheet, index - 2), after = token_at(sheet, index + 1);
    if (token_is(before, '='))
        return token_is_word(earlier, "datalayout") ? "\"$layout\""
               : token_is_word(earlier, "triple")   ? "\"$triple\""
                                                    : "\"$attribute_value\"";
    if (token_is(after, '('))
        return earlier.kind == TOKEN_STRING ? "\"$constraint~,$constraint~~,$constraint~\"" : "\"$bundle_tag\"";
    if (token_is(before, '!'))
        return token_is(earlier, '{') ? "\"$node_tag\"" : token_is(earlier, ',') ? "\"$flag_name\"" : "$string";
    return token_is(after, '=') ? "\"$attribute_key\"" : token_is_word(before, "gc") ? "\"$collector\"" : "$string";
}

bool retext_change_string(Draft *draft) {
    uint32_t index = draft_pick(draft, is_string);
    if (index == NOWHERE)
        return false;
    Span text = choice_percent(draft->choice, 25)
                    ? token_at(&draft->sheet, sheet_pick(&draft->sheet, draft->choice, is_string)).text
                    : grammar_expand(draft, string_pattern(&draft->sheet, index));
    draft_replace(draft, index, index + 1, text);
    return true;
}

static bool starts_item(const Sheet *sheet, uint32_t index) {
    Token before = token_at(sheet, index - 1);
    return (token_is(before, ',') || token_nesting(before) > 0) && !starts_line(sheet, index) &&
           can_be_item(sheet, index);
}

bool retext_edit_list(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t first = draft_pick(draft, starts_item);
    if (first == NOWHERE)
        return false;
    uint32_t end = item_end(sheet, first), edit = choice_below(draft->choice, 4);
    bool has_next = token_is(token_at(sheet, end), ',') && starts_item(sheet, end + 1);
    Span item = sheet_span(sheet, first, end);
    if (edit == 0) {
        draft_insert_after(draft, end - 1, arena_concat(draft->scratch, SPAN(", "), item));
    } else if (edit == 1 && has_next) {
        uint32_t next_end = item_end(sheet, end + 1);
        draft_replace(draft, first, end, sheet_span(sheet, end + 1, next_end));
        draft_replace(draft, end + 1, next_end, item);
    } else {
        draft_replace(draft, first - (!has_next && token_is(token_at(sheet, first - 1), ',')), end + has_next,
                      SPAN(""));
    }
    return true;
}

/* Line by line, so that the comments between them stay. */
static void delete_lines(Draft *draft, uint32_t first, uint32_t end) {
    for (uint32_t next; first < end; first = next) {
        next = line_end(&draft->sheet, first);
        draft_replace(draft, first, next, SPAN(""));
    }
}

bool retext_edit_lines(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t first = draft_pick(draft, starts_line), end = first;
    if (first == NOWHERE)
        return false;
    for (uint32_t count = choice_skewed(draft->choice, 1, MOST_LINES); count; count--)
        end = line_end(sheet, end);
    uint32_t edit = choice_below(draft->choice, 5), one_end = line_end(sheet, first);
    uint32_t target =
        sheet_pick(sheet, draft->choice, starts_instruction(sheet, first) ? starts_instruction : starts_line);
    Span line = sheet_span(sheet, first, one_end);
    if (edit == 0) {
        delete_lines(draft, first, starts_entity(sheet, first) ? entity_end(sheet, first) : end);
    } else if (edit == 1) {
        delete_lines(draft, first, one_end);
    } else if (edit == 2 || target == first) {
        draft_insert_line(draft, target, line);
    } else if (edit == 3 && target < first) {
        draft_insert_line(draft, target, line);
        delete_lines(draft, first, one_end);
    } else {
        delete_lines(draft, first, one_end);
        draft_insert_line(draft, line_end(sheet, end - 1), line);
    }
    return true;
}

bool retext_edit_tokens(Draft *draft) {
    const Sheet *sheet = &draft->sheet, *donor = draft_donor(draft);
    uint32_t first = draft_pick(draft, is_any_token);
    if (first == NOWHERE)
        return false;
    uint32_t end = first + choice_skewed(draft->choice, 1, MOST_TOKENS), last = line_end(sheet, first);
    Span other = token_at(donor, sheet_pick(donor, draft->choice, is_any_token)).text;
    end = end < last ? end : last;
    switch (choice_below(draft->choice, 9) / 2) {
    case 0: draft_replace(draft, first, end, SPAN("")); break;
    case 1: draft_insert_after(draft, end - 1, sheet_span(sheet, first, end)); break;
    case 2: draft_insert_after(draft, first, other); break;
    case 3: draft_replace(draft, first, first + 1, other); break;
    default: delete_lines(draft, first, sheet->pieces.count); break;
    }
    return true;
}

bool retext_edit_bytes(Draft *draft) {
    static const char telling[] = "\0\"\\%@!#$^*-.:09azxu\x80\xff";
    uint32_t index = draft_pick(draft, is_any_token);
    if (index == NOWHERE)
        return false;
    Span text = token_at(&draft->sheet, index).text;
    size_t at = choice_bits(draft->choice) % text.length;
    char byte = CHOICE_OF(draft->choice, telling);
    if (choice_percent(draft->choice, 40))
        byte = (char)(text.data[at] ^ 1 << choice_below(draft->choice, 8));
    uint32_t edit = choice_below(draft->choice, 3);
    Span head = arena_concat(draft->scratch, span_slice(text, 0, at), (Span){&byte, edit != 0});
    draft_replace(draft, index, index + 1,
                  arena_concat(draft->scratch, head, span_slice(text, at + (edit != 1), text.length)));
    return true;
}

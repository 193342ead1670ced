/* Text mutations that add attributes, flags, instructions and entities. */
#include "mutate/text/grammar.h"

/* The last token of the type of some argument in the list that opens here, or NOWHERE. */
static uint32_t pick_parameter(Draft *draft, uint32_t open) {
    const Sheet *sheet = &draft->sheet;
    uint32_t chosen = NOWHERE, seen = 0;
    for (uint32_t at = open; at == open || token_is(token_at(sheet, at), ','); at = item_end(sheet, at + 1))
        if (starts_type(sheet, at + 1) && choice_below(draft->choice, ++seen) == 0)
            chosen = type_end(sheet, at + 1) - 1;
    return chosen;
}

/* The token before the result type of the function whose arguments open here, or NOWHERE. */
static uint32_t before_result(const Sheet *sheet, uint32_t open) {
    for (uint32_t at = line_start(sheet, open); at < open; at++)
        if (starts_type(sheet, at + 1))
            return at;
    return NOWHERE;
}

/* A token after which an attribute may go, and a pattern for one that suits the place. */
static uint32_t pick_attribute_place(Draft *draft, const char **pattern) {
    const Sheet *sheet = &draft->sheet;
    uint32_t open = draft_pick(draft, opens_arguments), kind = choice_below(draft->choice, 10), place = NOWHERE;
    if (open == NOWHERE)
        return NOWHERE;
    *pattern = kind == 0 ? "$convention" : "$parameter_attribute";
    if (kind < 6)
        place = kind < 2 ? before_result(sheet, open) : pick_parameter(draft, open);
    if (place != NOWHERE)
        return place;
    *pattern = "$any_function_attribute";
    uint32_t start = line_start(sheet, open), last = line_end(sheet, open) - 1;
    if (kind == 9 && starts_entity(sheet, start) && token_is(token_at(sheet, last), '{')) {
        *pattern = "$function_option";
        return last - 1;
    }
    return group_end(sheet, open) - 1;
}

static bool starts_global(const Sheet *sheet, uint32_t index) {
    return token_at(sheet, index).kind == TOKEN_GLOBAL && starts_entity(sheet, index);
}

static bool add_to_global(Draft *draft) {
    static const char *const leading[] = {"$linkage", "$visibility", "$address_use"};
    uint32_t index = draft_pick(draft, starts_global);
    if (index == NOWHERE)
        return false;
    if (choice_percent(draft->choice, 50))
        draft_insert_after(draft, index + 1, grammar_expand(draft, CHOICE_OF(draft->choice, leading)));
    else
        draft_insert_after(draft, line_end(&draft->sheet, index) - 1, grammar_expand(draft, ", $global_option"));
    return true;
}

bool retext_add_attribute(Draft *draft) {
    const char *pattern;
    if (choice_percent(draft->choice, 12) && add_to_global(draft))
        return true;
    uint32_t place = pick_attribute_place(draft, &pattern);
    if (place != NOWHERE)
        draft_insert_after(draft, place, grammar_expand(draft, pattern));
    return place != NOWHERE;
}

static bool is_attribute(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    return token.kind == TOKEN_WORD && token.text.length > 2 && !span_is(token.text, "align") &&
           !starts_line(sheet, index) && !token_is(token_at(sheet, index - 1), '=') && !starts_type(sheet, index) &&
           (grammar_lists("parameter_attribute", token.text) || grammar_lists("function_attribute", token.text));
}

bool retext_move_attribute(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    const char *pattern;
    uint32_t first = draft_pick(draft, is_attribute), place = pick_attribute_place(draft, &pattern);
    uint32_t end = token_is(token_at(sheet, first + 1), '(') ? group_end(sheet, first + 1) : first + 1;
    if (first == NOWHERE || place == NOWHERE || (place + 1 >= first && place < end))
        return false;
    if (place < first)
        draft_insert_after(draft, place, sheet_span(sheet, first, end));
    draft_replace(draft, first, end, SPAN(""));
    if (place > first)
        draft_insert_after(draft, place, sheet_span(sheet, first, end));
    return true;
}

bool retext_add_flag(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t first = draft_pick(draft, starts_instruction);
    if (first == NOWHERE)
        return false;
    uint32_t opcode = token_at(sheet, first).kind == TOKEN_LOCAL ? first + 2 : first, end = line_end(sheet, first);
    Token word = token_at(sheet, opcode);
    if (token_is_word(word, "call") && choice_percent(draft->choice, 30))
        draft_replace(draft, opcode, opcode + 1, grammar_expand(draft, "$tail call"));
    else if (token_is(token_at(sheet, end - 1), ')') || token_at(sheet, end - 1).kind == TOKEN_HASH)
        draft_insert_after(draft, end - 1, grammar_expand(draft, "$bundles"));
    else if (token_is_word(token_at(sheet, end - 2), "align") && opcode + 3 < end) {
        draft_insert_after(draft, opcode, SPAN("atomic"));
        draft_insert_after(draft, end - 4, grammar_expand(draft, "~$scope_of_sync ~$ordering"));
    } else
        draft_insert_after(draft, opcode,
                           grammar_expand(draft, span_starts_with(word.text, "f") ? "$fast_math" : "$flag"));
    return true;
}

bool retext_add_instruction(Draft *draft) {
    uint32_t index = draft_pick(draft, starts_instruction);
    if (index != NOWHERE)
        draft_insert_line(draft, index, grammar_expand(draft, "$instruction"));
    return index != NOWHERE;
}

/* A target or source_filename line goes first, since LLVM wants it before any other entity. */
bool retext_add_entity(Draft *draft) {
    Span entity = grammar_expand(draft, "$entity");
    bool goes_first = span_starts_with(entity, "target") || span_starts_with(entity, "source_filename");
    draft_insert_line(draft, goes_first ? 0 : NOWHERE, entity);
    return true;
}

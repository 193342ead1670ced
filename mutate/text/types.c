/* Text mutations of types and of the values that follow them. */
#include "mutate/text/grammar.h"

enum { DEEPEST_NESTING = 20000, MOST_RETYPED_GROWTH = 1 << 16 };

/* Half the time a type of the same class, which the instruction is more likely to take. */
static Span another_type(Draft *draft, Span type) {
    const char *pattern = "$type";
    if (choice_percent(draft->choice, 50))
        pattern = span_starts_with(type, "i")     ? "$int_type"
                  : span_starts_with(type, "ptr") ? "$pointer"
                  : span_starts_with(type, "<")   ? "$vector"
                                                  : "$scalar";
    else if (choice_percent(draft->choice, 30))
        pattern = "<~vscale x ~$lanes x $T>";
    return grammar_expand_typed(draft, pattern, pattern[0] == '<' ? type : (Span){0});
}

bool retext_change_type(Draft *draft) {
    uint32_t first = draft_pick(draft, starts_type);
    if (first == NOWHERE)
        return false;
    uint32_t end = type_end(&draft->sheet, first);
    draft_replace(draft, first, end, another_type(draft, sheet_span(&draft->sheet, first, end)));
    return true;
}

static bool is_literal(Token token) {
    return token.kind == TOKEN_INTEGER || token.kind == TOKEN_FLOAT || token_is_word(token, "null") ||
           token_is_word(token, "true") || token_is_word(token, "false");
}

/* A literal that followed the old type becomes one that suits any. */
static void replace_types(Draft *draft, uint32_t first, uint32_t end, Span old, Span new) {
    const Sheet *sheet = &draft->sheet;
    bool literals_fit = old.data[0] == new.data[0] && old.data[0] != '<';
    for (uint32_t at = first; at < end && draft->out->length < draft->copied + MOST_RETYPED_GROWTH; at++) {
        uint32_t after = token_at(sheet, at).text.data[0] == old.data[0] ? type_end(sheet, at) : at;
        if (after == at || !span_equal(sheet_span(sheet, at, after), old))
            continue;
        draft_replace(draft, at, after, new);
        uint32_t second = token_is(token_at(sheet, after + 1), ',') ? after + 2 : after;
        if (!literals_fit && is_literal(token_at(sheet, after)))
            draft_replace(draft, after, after + 1, SPAN("zeroinitializer"));
        if (!literals_fit && second != after && is_literal(token_at(sheet, second)))
            draft_replace(draft, second, second + 1, SPAN("zeroinitializer"));
        at = after - 1;
    }
}

bool retext_retype(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t index = draft_pick(draft, starts_type), first = index;
    if (index == NOWHERE)
        return false;
    Span old = sheet_span(sheet, index, type_end(sheet, index)), new = another_type(draft, old);
    bool everywhere = choice_percent(draft->choice, 40);
    while (first > 0 && (everywhere || !starts_entity(sheet, first)))
        first--;
    replace_types(draft, first, everywhere ? sheet->pieces.count : entity_end(sheet, first), old, new);
    return true;
}

static bool starts_typed_value(const Sheet *sheet, uint32_t index) {
    uint32_t end = type_end(sheet, index);
    Token value = token_at(sheet, end);
    return end > index && !starts_line(sheet, end) && !token_is(token_at(sheet, end + 1), '(') &&
           (is_literal(value) || value.kind == TOKEN_LOCAL || value.kind == TOKEN_GLOBAL ||
            (value.kind == TOKEN_WORD && grammar_lists("placeholder", value.text)));
}

static const char *value_pattern(Span type) {
    if (span_starts_with(type, "i"))
        return "$int_value";
    if (span_is(type, "ptr") || span_ends_with(type, "*"))
        return "$pointer_value";
    if (span_is(type, "double"))
        return "$real";
    return span_starts_with(type, "<") ? "$vector_value" : span_is(type, "token") ? "$parent" : "$any";
}

/* Sometimes replaces the type too. In a call of an undeclared intrinsic, that changes its signature. */
bool retext_change_value(Draft *draft) {
    uint32_t first = draft_pick(draft, starts_typed_value);
    if (first == NOWHERE)
        return false;
    uint32_t value = type_end(&draft->sheet, first);
    Span type = sheet_span(&draft->sheet, first, value);
    if (choice_percent(draft->choice, 25))
        draft_replace(draft, first, value + 1, grammar_expand(draft, "$value"));
    else
        draft_replace(draft, value, value + 1, grammar_expand_typed(draft, value_pattern(type), type));
    return true;
}

/* Each row spells a top-level entity in five parts: the start, an opening to repeat, the core, a closing to repeat, and
 * the end. */
static const char *const nestings[][5] = {
    {"@g$N = external global ", "[1 x ", "$type", "]", ""},
    {"@g$N = external global ", "{", "$type", "}", ""},
    {"declare void @f$N(", "void (", "$type", ")*", ")"},
    {"@g$N = external global ", "target(\"a\", ", "$type", ")", ""},
    {"@g$N = global i64 ", "xor (i64 1, i64 ", "ptrtoint (ptr $global to i64)", ")", ""},
    {"@g$N = alias i8, ptr ", "getelementptr (i8, ptr ", "$global", ", i8 1)", ""},
    {"@g$N = global i8 0, $attachment_kind ", "!{", "$operand_of_node", "}", ""},
    {"@g$N = global i8 0, !dbg ", "!DINamespace(scope: ", "$reference", ")", ""},
    {"declare void @f$N(", "i8, ", "$type", "", ")"},
    {"@g$N", "a", "", "", " = global $constant"},
    {"@g$N = global i4096 1", "0", "", "", ""},
};

bool retext_nest(Draft *draft) {
    const char *const *parts = CHOICE_OF(draft->choice, nestings);
    uint32_t depth = choice_skewed(draft->choice, 2, choice_percent(draft->choice, 10) ? DEEPEST_NESTING : 300);
    Buffer text = {0};
    for (size_t part = 0; part < COUNT_OF(nestings[0]); part++) {
        Span piece = grammar_expand(draft, parts[part]);
        for (uint32_t count = part % 2 ? depth : 1; count; count--)
            buffer_append(&text, piece);
    }
    draft_insert_line(draft, NOWHERE, buffer_span(&text));
    buffer_free(&text);
    return true;
}

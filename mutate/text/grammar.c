#include "mutate/text/grammar.h"

#include "core/base/pattern.h"

#include <assert.h>
#include <ctype.h>

enum { DEEPEST_FREE_CHOICE = 7, NEAR_TOKENS = 120, OPTIONAL_PERCENT = 33 };

typedef struct {
    Draft *draft;
    Buffer text;
    Span bound[3]; /* $T, $U and $V */
    uint32_t number;
} Expansion;

static const Rule *const rule_lists[] = {rules_of_code, rules_of_words, rules_of_metadata, rules_of_intrinsics};

static const Rule *find_rule(Span name) {
    for (size_t i = 0; i < COUNT_OF(rule_lists); i++)
        for (const Rule *rule = rule_lists[i]; rule->name.length; rule++)
            if (span_equal(rule->name, name))
                return rule;
    return NULL;
}

static bool is_local(const Sheet *sheet, uint32_t index) { return token_at(sheet, index).kind == TOKEN_LOCAL; }
static bool is_global(const Sheet *sheet, uint32_t index) {
    return token_at(sheet, index).kind == TOKEN_GLOBAL && !span_starts_with(token_at(sheet, index).text, "@llvm.");
}
static bool is_function(const Sheet *sheet, uint32_t index) {
    return is_global(sheet, index) && token_is(token_at(sheet, index + 1), '(');
}
static bool is_label(const Sheet *sheet, uint32_t index) {
    return is_local(sheet, index) && token_is_word(token_at(sheet, index - 1), "label");
}
static bool starts_operand(const Sheet *sheet, uint32_t index) {
    return starts_type(sheet, index) && is_local(sheet, type_end(sheet, index));
}

/* Names drawn from the text, and what stands in where it has none. */
static const struct {
    const char *name;
    TokenTest *fits;
    bool is_near; /* from before the focus and in its function */
    const char *otherwise;
} borrowed[] = {
    {"local", is_local, true, "poison"},
    {"label", is_label, true, "%0"},
    {"operand", starts_operand, true, "$constant"},
    {"global", is_global, false, "null"},
    {"function", is_function, false, "null"},
    {"node", is_node_number, false, "!{}"},
    {"known_type", starts_type, false, "i32"},
};

static uint32_t pick_near(Draft *draft, TokenTest *fits) {
    const Sheet *sheet = &draft->sheet;
    uint32_t chosen = NOWHERE, seen = 0;
    for (uint32_t at = draft->focus; at < sheet->pieces.count && draft->focus - at < NEAR_TOKENS; at--) {
        if (at < draft->focus && fits(sheet, at) && choice_below(draft->choice, ++seen) == 0)
            chosen = at;
        if (starts_entity(sheet, at))
            break;
    }
    return chosen;
}

static void expand(Expansion *expansion, Span pattern, uint32_t depth);

static void expand_borrowed(Expansion *expansion, Span name, uint32_t depth) {
    Draft *draft = expansion->draft;
    size_t row = 0;
    while (row + 1 < COUNT_OF(borrowed) && !span_is(name, borrowed[row].name))
        row++;
    assert(span_is(name, borrowed[row].name));
    TokenTest *fits = borrowed[row].fits;
    uint32_t first = borrowed[row].is_near ? pick_near(draft, fits) : sheet_pick(&draft->sheet, draft->choice, fits);
    if (first == NOWHERE)
        expand(expansion, span_of(borrowed[row].otherwise), depth + 1);
    else
        buffer_append(&expansion->text,
                      sheet_span(&draft->sheet, first, type_end(&draft->sheet, first) + (fits != starts_type)));
}

/* Expands $T, $U or $V, drawing the type on first use. If it refers to itself while it is being drawn, that reference
 * is i8. */
static void expand_bound(Expansion *expansion, char letter, uint32_t depth) {
    Span *bound = &expansion->bound[letter - 'T'];
    size_t start = expansion->text.length;
    if (bound->length) {
        buffer_append(&expansion->text, *bound);
        return;
    }
    *bound = SPAN("i8");
    expand(expansion, letter == 'V' ? SPAN("$vector") : SPAN("$type"), depth + 1);
    *bound =
        arena_copy(expansion->draft->scratch, span_slice(buffer_span(&expansion->text), start, expansion->text.length));
}

/* `rest` follows a dollar sign. Returns how much of it was the reference. */
static size_t expand_reference(Expansion *expansion, Span rest, uint32_t depth) {
    size_t length = 0;
    while (length < rest.length && (islower((unsigned char)rest.data[length]) || rest.data[length] == '_'))
        length++;
    const Rule *rule = length ? find_rule(span_slice(rest, 0, length)) : NULL;
    Choice *choice = depth > DEEPEST_FREE_CHOICE ? NULL : expansion->draft->choice;
    if (rule)
        expand(expansion, pattern_pick(choice, rule->alternatives, '|'), depth + 1);
    else if (length)
        expand_borrowed(expansion, span_slice(rest, 0, length), depth);
    else if (rest.data[0] == 'N')
        buffer_unsigned(&expansion->text, expansion->number);
    else if (rest.data[0] >= 'T' && rest.data[0] <= 'V')
        expand_bound(expansion, rest.data[0], depth);
    else
        buffer_putc(&expansion->text, rest.data[0]);
    return length ? length : 1;
}

static void expand(Expansion *expansion, Span pattern, uint32_t depth) {
    bool in_option = false, skipping = false;
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.data[i] == '~') {
            in_option = !in_option;
            skipping = in_option &&
                       (depth > DEEPEST_FREE_CHOICE || !choice_percent(expansion->draft->choice, OPTIONAL_PERCENT));
        } else if (pattern.data[i] == '$' && !skipping) {
            i += expand_reference(expansion, span_slice(pattern, i + 1, pattern.length), depth);
        } else if (!skipping) {
            buffer_putc(&expansion->text, pattern.data[i]);
        }
    }
}

static Span expand_whole(Draft *draft, Span pattern, Span type) {
    Expansion expansion = {.draft = draft, .bound = {type}, .number = choice_between(draft->choice, 1000, 99999)};
    expand(&expansion, pattern, 0);
    Span text = arena_copy(draft->scratch, buffer_span(&expansion.text));
    buffer_free(&expansion.text);
    return text;
}

Span grammar_expand(Draft *draft, const char *pattern) { return expand_whole(draft, span_of(pattern), (Span){0}); }

Span grammar_expand_typed(Draft *draft, const char *pattern, Span type) {
    return expand_whole(draft, span_of(pattern), type);
}

/* The alternative that is `word`, or starts with it and then a space or a parenthesis; empty if there is none. */
static Span find_alternative(const Rule *rule, Span word) {
    Span all = rule->alternatives, alternative;
    for (const char *at = all.data, *end = at + all.length;
         word.length && (at = memmem(at, (size_t)(end - at), word.data, word.length)); at++)
        if ((at == all.data || at[-1] == '|') && strchr("| (", at[word.length])) {
            pattern_next(&(Span){at, (size_t)(end - at)}, '|', &alternative);
            return alternative;
        }
    return (Span){0};
}

Span grammar_expand_starting(Draft *draft, const char *rule, Span prefix) {
    return expand_whole(draft, find_alternative(find_rule(span_of(rule)), prefix), (Span){0});
}

bool grammar_lists(const char *rule, Span word) { return find_alternative(find_rule(span_of(rule)), word).length; }

Span grammar_relative(Draft *draft, Span word) {
    const Rule *chosen = NULL;
    uint32_t seen = 0;
    for (size_t i = 0; i < COUNT_OF(rule_lists); i++)
        for (const Rule *rule = rule_lists[i]; rule->name.length; rule++)
            if (rule->is_class && find_alternative(rule, word).length && choice_below(draft->choice, ++seen) == 0)
                chosen = rule;
    return chosen ? expand_whole(draft, pattern_pick(draft->choice, chosen->alternatives, '|'), (Span){0}) : (Span){0};
}

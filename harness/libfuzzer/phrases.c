#include "harness/libfuzzer/phrases.h"

#include "core/base/hash.h"
#include "core/base/vector.h"
#include "core/text/lexer.h"

#include <ctype.h>

enum { CONTEXT_COUNT = 1 << 13, PHRASES_PER_CONTEXT = 32, PHRASE_SIZE = 127, SAMPLES = 48, ATTEMPTS = 24 };

typedef struct {
    uint8_t length;
    char text[PHRASE_SIZE];
} Phrase;

typedef struct {
    uint32_t count;
    Phrase phrases[PHRASES_PER_CONTEXT];
} Context;

typedef VECTOR(Token) Tokens;

/* The tokens from `start` up to `end`, which may be none. */
typedef struct {
    uint32_t start, end;
} Gap;

static Context contexts[CONTEXT_COUNT];
static Arena scratch;

/* The first and last are empty, so that every gap has neighbours. */
static Tokens split(Span text) {
    arena_reset(&scratch);
    Tokens tokens = {0};
    Lexer lexer = lexer_start(text);
    VECTOR_PUSH(&scratch, tokens, (Token){TOKEN_END, {lexer.next, 0}});
    do
        VECTOR_PUSH(&scratch, tokens, lexer_next(&lexer));
    while (VECTOR_LAST(tokens).kind != TOKEN_END);
    return tokens;
}

static bool is_reference(Token token) {
    return token.kind == TOKEN_LOCAL || token.kind == TOKEN_GLOBAL ||
           (token.kind == TOKEN_METADATA && token.text.length > 1 && isdigit((unsigned char)token.text.data[1]));
}

static bool is_simple_type(Span word) {
    return (word.length > 1 && word.data[0] == 'i' && isdigit((unsigned char)word.data[1])) || span_is(word, "ptr") ||
           span_is(word, "float") || span_is(word, "double") || span_is(word, "half") || span_is(word, "void");
}

/* Names, numbers and types stand for their kind; any other token stands for itself. */
static uint64_t class_of(Token token) {
    if (is_reference(token) || token.kind == TOKEN_INTEGER || token.kind == TOKEN_FLOAT || token.kind == TOKEN_STRING ||
        (token.kind == TOKEN_WORD && is_simple_type(token.text)))
        return token.kind;
    return hash_bytes(token.text);
}

static bool starts_line(Tokens tokens, uint32_t index) {
    const char *from = span_end(tokens.items[index - 1].text);
    return memchr(from, '\n', (size_t)(tokens.items[index].text.data - from));
}

/* What opens the innermost bracket around a gap, or else its line: "!DILocation", "define", "call". */
static uint64_t construct_of(Tokens tokens, uint32_t index) {
    int depth = 0;
    for (; index > 1 && !starts_line(tokens, index); index--) {
        depth += token_nesting(tokens.items[index - 1]);
        if (depth > 0)
            return hash_pair(class_of(tokens.items[index - 2]), class_of(tokens.items[index - 1]));
    }
    bool is_named = index + 2 < tokens.count && token_is(tokens.items[index + 1], '=');
    return is_named && tokens.items[index].kind != TOKEN_LOCAL ? class_of(tokens.items[index])
                                                               : class_of(tokens.items[index + (is_named ? 2 : 0)]);
}

/* A narrow context also holds the construct. The ends of lines count as neighbours, so whole lines are phrases. */
static Context *context_of(Tokens tokens, Gap gap, bool narrow) {
    uint64_t before = starts_line(tokens, gap.start) ? 0 : class_of(tokens.items[gap.start - 1]);
    uint64_t after = starts_line(tokens, gap.end) ? 0 : class_of(tokens.items[gap.end]);
    uint64_t hash = hash_pair(before, after);
    return &contexts[(narrow ? hash_pair(hash, construct_of(tokens, gap.start)) : hash) % CONTEXT_COUNT];
}

/* Brackets are taken whole or not at all. */
static Gap draw_gap(Choice *choice, Tokens tokens) {
    uint32_t start = choice_between(choice, 1, tokens.count - 1), end = start, at = start;
    int depth = 0;
    for (uint32_t left = choice_skewed(choice, 0, 10); left > 0 && at + 1 < tokens.count; at++) {
        depth += token_nesting(tokens.items[at]);
        if (depth < 0 || (at > start && starts_line(tokens, at)))
            break;
        if (depth == 0) {
            end = at + 1;
            left--;
        }
    }
    return (Gap){start, end};
}

static Span text_of(Tokens tokens, Gap gap) {
    const char *start = tokens.items[gap.start].text.data;
    return span_between(start, gap.end > gap.start ? span_end(tokens.items[gap.end - 1].text) : start);
}

static void remember(Choice *choice, Context *context, Span text) {
    for (uint32_t i = 0; i < context->count; i++)
        if (span_equal(text, (Span){context->phrases[i].text, context->phrases[i].length}))
            return;
    uint32_t slot = context->count < PHRASES_PER_CONTEXT ? context->count++ : choice_below(choice, PHRASES_PER_CONTEXT);
    context->phrases[slot].length = (uint8_t)text.length;
    memcpy(context->phrases[slot].text, text.data, text.length);
}

void phrases_learn(Choice *choice, Span text) {
    Tokens tokens = split(text);
    for (int i = 0; i < SAMPLES; i++) {
        Gap gap = draw_gap(choice, tokens);
        Span phrase = text_of(tokens, gap);
        if (phrase.length <= PHRASE_SIZE)
            remember(choice, context_of(tokens, gap, i % 2), phrase);
    }
}

/* Another file's names mean nothing here, so each becomes a name of the same kind from this one. */
static void append_phrase(Choice *choice, Tokens tokens, Span phrase, Buffer *out) {
    Lexer lexer = lexer_start(phrase);
    const char *copied = lexer.next;
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        for (int attempt = 0; is_reference(token) && attempt < 2 * ATTEMPTS; attempt++) {
            Token other = CHOICE_IN(choice, tokens);
            if (other.kind != token.kind || !is_reference(other))
                continue;
            buffer_append(out, span_between(copied, token.text.data));
            buffer_append(out, other.text);
            copied = span_end(token.text);
            break;
        }
    }
    buffer_append(out, span_between(copied, lexer.end));
}

bool phrases_swap(Choice *choice, Span text, Buffer *out) {
    Tokens tokens = split(text);
    for (int attempt = 0; attempt < ATTEMPTS && text.length; attempt++) {
        Gap gap = draw_gap(choice, tokens);
        const Context *context = context_of(tokens, gap, choice_percent(choice, 60));
        if (context->count < 2)
            continue;
        const Phrase *phrase = &context->phrases[choice_below(choice, context->count)];
        Span old = text_of(tokens, gap), new = {phrase->text, phrase->length};
        if (span_equal(old, new))
            continue;
        size_t start = (size_t)(old.data - text.data);
        buffer_append(out, span_slice(text, 0, start));
        buffer_puts(out, start && !isspace((unsigned char)old.data[-1]) ? " " : "");
        append_phrase(choice, tokens, new, out);
        buffer_puts(out, old.length ? "" : starts_line(tokens, gap.start) ? "\n" : " ");
        buffer_append(out, span_slice(text, start + old.length, text.length));
        return true;
    }
    return false;
}

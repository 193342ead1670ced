#include "core/text/unmodelled.h"

#include "core/text/spelling.h"

static bool is_type_or_flag(Span word) {
    uint64_t bits;
    return (word.data[0] == 'i' && span_to_number(span_slice(word, 1, word.length), &bits)) ||
           span_is_listed(word, " ptr void half bfloat float double call invoke callbr tail musttail notail fast nnan"
                                " ninf nsz arcp contract afn reassoc ");
}

/* The next token that is neither a bracket nor within a pair of them. */
static Token next_outside_brackets(Lexer *lexer) {
    for (int depth = 0;;) {
        Token token = lexer_next(lexer);
        int nesting = token_nesting(token);
        if (token.kind == TOKEN_END || (!depth && !nesting))
            return token;
        depth += depth || nesting > 0 ? nesting : 0;
    }
}

static bool is_node_number(Token token) { return token.text.data[1] >= '0' && token.text.data[1] <= '9'; }

static bool is_attribute(Token token) {
    if (token.kind == TOKEN_METADATA)
        return !is_node_number(token);
    return token.kind == TOKEN_WORD ? !is_type_or_flag(token.text)
                                    : token.kind == TOKEN_STRING || token.kind == TOKEN_HASH;
}

bool attribute_next(Lexer *lexer, Attribute *attribute) {
    Token token;
    do
        token = next_outside_brackets(lexer);
    while (token.kind != TOKEN_END && !is_attribute(token));
    *attribute = (Attribute){.token = token};
    Lexer ahead = *lexer;
    if (token_is(lexer_next(&ahead), '=')) {
        attribute->value = lexer_next(&ahead).text;
        *lexer = ahead;
    }
    return token.kind != TOKEN_END;
}

Span text_parameter_attributes(const Function *function, uint32_t index) {
    const Original *original = function_original(function);
    uint32_t id = function->arguments.items[index]->id;
    if (function->parameters)
        return function->parameters[id];
    return original && original->parameters && id < original->type->count ? original->parameters[id] : (Span){0};
}

/* The holes are the callee, the arguments and then any labels, so each place lies between two of them. */
Span text_call_attributes(const Instruction *call, uint32_t place) {
    const Spelling *spelling = call->spelling;
    Span text = spelling_text(spelling);
    const Hole *holes = spelling->holes;
    Span part = span_slice(text, place ? holes[place - 1].start + holes[place - 1].length : 0,
                           place < spelling->hole_count ? holes[place].start : text.length);
    Lexer lexer = lexer_start(part);
    Token token = lexer_next(&lexer);
    if (place == 1 && token_is(token, '('))
        part = span_between(lexer.next, lexer.end);
    while (place > call->argument_count && token.kind != TOKEN_END && !token_is_word(token, "to"))
        token = lexer_next(&lexer);
    return place > call->argument_count ? span_between(part.data, token.text.data) : part;
}

typedef struct {
    Arena *arena;
    Outline outline;
    Map keys; /* from "!0" to the Span of the string that is its second operand */
} Survey;

static Span *keep(Survey *survey, Span span) { return arena_grow(survey->arena, &span, sizeof span, sizeof span); }

/* `lexer` is after the = sign. A group that is defined twice has the attributes of both. */
static void note_group(Survey *survey, Token name, Lexer lexer) {
    const char *start = span_end(lexer_next(&lexer).text);
    Token last;
    do
        last = lexer_next(&lexer);
    while (last.kind != TOKEN_END && !token_is(last, '}'));
    void **slot = map_slot(survey->arena, &survey->outline.groups, name.text);
    Span text = span_between(start, last.text.data);
    *slot = keep(survey, *slot ? arena_concat(survey->arena, *(Span *)*slot, text) : text);
}

/* A module flag is !{i32 1, !"key", value}. */
static void note_node(Survey *survey, Token name, Lexer lexer) {
    enum { TOKENS_BEFORE_KEY = 6 };
    *map_slot(survey->arena, &survey->outline.nodes, name.text) = (void *)lexer.next;
    if (!token_is(lexer_next(&lexer), '!'))
        return;
    for (int i = 1; i < TOKENS_BEFORE_KEY; i++)
        lexer_next(&lexer);
    Token key = lexer_next(&lexer);
    if (key.kind == TOKEN_STRING)
        *map_slot(survey->arena, &survey->keys, name.text) = keep(survey, key.text);
}

static void note_flags(Survey *survey, Lexer lexer) {
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END && !token_is(token, '}');)
        if (token.kind == TOKEN_METADATA)
            VECTOR_PUSH(survey->arena, survey->outline.flags, token.text);
}

static void note_definition(Survey *survey, Token name, Lexer rest) {
    if (name.kind == TOKEN_HASH)
        note_group(survey, name, rest);
    else if (name.kind == TOKEN_GLOBAL) /* that the reader could not read */
        survey->outline.other = name.text;
    else if (name.kind == TOKEN_METADATA && is_node_number(name))
        note_node(survey, name, rest);
    else if (span_is(name.text, "!llvm.module.flags"))
        note_flags(survey, rest);
    else if (name.kind == TOKEN_METADATA)
        VECTOR_PUSH(survey->arena, survey->outline.metadata_names, name.text);
}

static void survey_gap(Survey *survey, Span gap) {
    Lexer lexer = lexer_start(gap);
    for (Token before = {0}, token; (token = next_outside_brackets(&lexer)).kind != TOKEN_END; before = token)
        if (token_is(token, '='))
            note_definition(survey, before, lexer);
        else if (token_is_word(token, "module"))
            survey->outline.other = SPAN("module asm");
        else if (token.kind == TOKEN_WORD && span_is_listed(token.text, " deplibs global constant "))
            survey->outline.other = token.text;
}

static void survey_global(Survey *survey, const Original *original) {
    Lexer lexer = lexer_start(original->source);
    survey->outline.global_endings[original->symbol->id] = original->ending;
    for (Token token; !original->operand && (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token_is_word(token, "ifunc"))
            survey->outline.other = SPAN("an ifunc");
}

Outline text_outline(Arena *arena, const Module *module) {
    Survey survey = {arena, .outline.global_endings = ARENA_ARRAY(arena, Span, module->globals.count)};
    const char *done = module->source.data;
    for (uint32_t i = 0; module->layout && i < module->layout->symbols.count; i++) {
        const Original *original = module->layout->symbols.items[i];
        survey_gap(&survey, span_between(done, original->source.data));
        done = span_end(original->source);
        if (original->symbol->kind == VALUE_GLOBAL)
            survey_global(&survey, original);
    }
    survey_gap(&survey, span_between(done, span_end(module->source)));
    for (uint32_t i = 0; i < survey.outline.flags.count; i++) {
        const Span *key = map_get(&survey.keys, survey.outline.flags.items[i]);
        if (key)
            survey.outline.flags.items[i] = *key;
    }
    return survey.outline;
}

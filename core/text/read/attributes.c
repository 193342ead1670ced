/* Reading attributes and other modifiers. Most are only skipped; a few set the TRAIT_ bits of core/ir/ir.h. */
#include "core/text/read/reader.h"

enum { LARGEST_ADDRESS_SPACE = (1 << 24) - 1 };

uint16_t traits_of_word(Span word) {
    static const struct {
        Span word;
        uint16_t traits;
    } table[] = {
        {SPAN_INIT("convergent"), TRAIT_CONVERGENT},       {SPAN_INIT("noduplicate"), TRAIT_NO_DUPLICATE},
        {SPAN_INIT("returns_twice"), TRAIT_RETURNS_TWICE}, {SPAN_INIT("naked"), TRAIT_NAKED},
        {SPAN_INIT("swifterror"), TRAIT_SWIFTERROR},       {SPAN_INIT("inalloca"), TRAIT_INALLOCA},
        {SPAN_INIT("preallocated"), TRAIT_INALLOCA},       {SPAN_INIT("byval"), TRAIT_BYVAL},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (span_equal(table[i].word, word))
            return table[i].traits;
    return 0;
}

uint16_t traits_of_group(const Reader *reader, Token group) {
    return (uint16_t)(uintptr_t)map_get(&reader->attribute_groups, group.text);
}

/* addrspace("A") stands for the number that follows A in the data layout. */
static uint32_t symbolic_address_space(const Reader *reader, Span letter) {
    uint64_t number;
    for (Span rest = reader->module->data_layout, part; span_next_field(&rest, '-', &part);)
        if (part.length && span_equal(span_slice(part, 0, 1), letter) &&
            span_to_number(span_slice(part, 1, part.length), &number))
            return (uint32_t)number;
    return 0;
}

uint32_t read_address_space(Reader *reader) {
    expect(reader, '(');
    uint32_t space =
        reader->token.kind == TOKEN_STRING
            ? symbolic_address_space(reader, token_name(reader->arena, expect_token(reader, TOKEN_STRING, "")))
            : (uint32_t)expect_number(reader, LARGEST_ADDRESS_SPACE);
    expect(reader, ')');
    return space;
}

/* Whether the attribute `word` is followed by an argument without parentheses: align 4, cc 10, or LLVM 3.5's comdat
 * $c. */
static bool at_bare_argument(const Reader *reader, Span word) {
    if (reader->token.kind == TOKEN_COMDAT)
        return span_is(word, "comdat") && !at_entity(reader);
    return reader->token.kind == TOKEN_INTEGER && (span_is(word, "align") || span_is(word, "cc"));
}

static void read_word_attribute(Reader *reader, Attributes *attributes) {
    Span word = reader->token.text;
    advance(reader);
    attributes->traits |= traits_of_word(word);
    if (span_is(word, "addrspace"))
        attributes->address_space = read_address_space(reader);
    else if (token_is(reader->token, '('))
        skip_group(reader);
    else if (at_bare_argument(reader, word))
        advance(reader);
}

bool names_result(const Reader *reader) {
    Lexer ahead = reader->lexer;
    return reader->token.kind == TOKEN_STRING && token_is(lexer_next(&ahead), '=') &&
           lexer_next(&ahead).kind == TOKEN_WORD;
}

Attributes read_attributes(Reader *reader, bool (*stops)(const Reader *)) {
    Attributes attributes = {0};
    const char *start = reader->token.text.data;
    for (;;) {
        Token token = reader->token;
        bool is_group = token.kind == TOKEN_HASH && token_is_numbered(token);
        if ((token.kind != TOKEN_WORD && token.kind != TOKEN_STRING && !is_group) || stops(reader) ||
            names_result(reader))
            break;
        if (token.kind == TOKEN_WORD) {
            read_word_attribute(reader, &attributes);
            continue;
        }
        advance(reader);
        if (is_group)
            attributes.traits |= traits_of_group(reader, token);
        else
            attributes.traits |= traits_of_word(token.text);
        if (!is_group && accept(reader, '='))
            expect_token(reader, TOKEN_STRING, "a string");
    }
    attributes.text = read_since(reader, start);
    return attributes;
}

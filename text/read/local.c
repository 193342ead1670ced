/* The names and numbers of a function's arguments, blocks and results, which share one namespace and one counter. */
#include "text/read/reader.h"

enum { LONGEST_QUOTED_NAME = 200 };

static int quoted_length(Token name) {
    size_t length = name.text.length - (name.kind == TOKEN_LABEL);
    return (int)(length < LONGEST_QUOTED_NAME ? length : LONGEST_QUOTED_NAME);
}

static Local *find_in(Reader *reader, Map *map, Span key, const char *at) {
    void **slot = map_slot(&reader->scratch, map, key);
    if (!*slot) {
        Local *local = *slot = ARENA_NEW(&reader->scratch, Local);
        local->mention = at;
    }
    return *slot;
}

static bool is_numbered(Token name) {
    char first = name.text.data[name.kind == TOKEN_LOCAL];
    return first >= '0' && first <= '9' && token_is_numbered(name);
}

static Local *find_local(Reader *reader, Token name) {
    Span key = token_name(reader->arena, name);
    if (!is_numbered(name))
        return find_in(reader, &reader->named, key, name.text.data);
    while (key.length > 1 && key.data[0] == '0')
        key = span_slice(key, 1, key.length);
    return find_in(reader, &reader->numbered, key, name.text.data);
}

Value *use_value(Reader *reader, Token name, Type *type) {
    Local *local = find_local(reader, name);
    if (type->kind == TYPE_LABEL)
        reader_fail(reader, "a label is used as a value");
    if (local->block)
        reader_reject(reader, name.text.data, "%.*s is a block, not a value", quoted_length(name), name.text.data);
    if (!local->value) {
        local->value = &ARENA_NEW(reader->arena, Instruction)->value;
        local->value->type = type;
        VECTOR_PUSH(&reader->scratch, reader->forward, local);
    }
    if (local->value->type == reader->unknown)
        local->value->type = type;
    if (local->value->type != type && !types_compatible(local->value->type, type))
        reader_reject(reader, name.text.data, "%.*s is used with two different types", quoted_length(name),
                      name.text.data);
    return local->value;
}

Block *use_label(Reader *reader, Token name) {
    if (name.kind != TOKEN_LOCAL)
        return ARENA_NEW(reader->arena, Block);
    Local *local = find_local(reader, name);
    if (local->value)
        reader_reject(reader, name.text.data, "%.*s is a value, not a block", quoted_length(name), name.text.data);
    if (!local->block) {
        local->block = ARENA_NEW(reader->arena, Block);
        VECTOR_PUSH(&reader->scratch, reader->forward, local);
    }
    return local->block;
}

static Local *define_next_number(Reader *reader, const char *at) {
    char digits[24];
    size_t start = sizeof digits;
    uint64_t number = reader->next_number++;
    do
        digits[--start] = (char)('0' + number % 10);
    while (number /= 10);
    Span key = arena_copy(&reader->scratch, (Span){digits + start, sizeof digits - start});
    return find_in(reader, &reader->numbered, key, at);
}

static void take_number(Reader *reader, Token name) {
    uint64_t number = 0;
    if (!span_to_number(token_name(reader->arena, name), &number) || number >= UINT32_MAX)
        reader_reject(reader, name.text.data, "the number %.*s is too large", quoted_length(name), name.text.data);
    if (number < reader->next_number)
        reader_reject(reader, name.text.data, "%.*s is out of order: the next number is %u or more",
                      quoted_length(name), name.text.data, reader->next_number);
    reader->next_number = (uint32_t)number + 1;
}

Local *define_local(Reader *reader, Token name, const char *at, Span *given) {
    bool anonymous = name.kind == TOKEN_END || (name.text.length == 3 && span_find(name.text, "\"\""));
    bool numbered = !anonymous && is_numbered(name);
    if (numbered)
        take_number(reader, name);
    *given = anonymous || numbered ? (Span){0} : token_name(reader->arena, name);
    Local *local = anonymous  ? define_next_number(reader, at)
                   : numbered ? find_local(reader, name)
                              : find_in(reader, &reader->named, *given, at);
    if (local->defined)
        reader_reject(reader, at, "%.*s is defined twice", quoted_length(name), name.text.data);
    local->defined = true;
    return local;
}

void check_locals_defined(Reader *reader) {
    for (uint32_t i = 0; i < reader->forward.count && !reader->failed; i++) {
        const Local *local = reader->forward.items[i];
        if (local->defined)
            continue;
        Token name = lexer_next(&(Lexer){local->mention, reader->lexer.end});
        reader_reject(reader, local->mention, "the %s %.*s is used but never defined", local->block ? "label" : "value",
                      quoted_length(name), name.text.data);
    }
}

/* The names and numbers of a function's arguments, blocks and results, which share one namespace and one counter. */
#include "core/text/read/reader.h"

enum { LONGEST_QUOTED_NAME = 200 };

static int quoted_length(Token name) {
    size_t length = name.text.length - (name.kind == TOKEN_LABEL);
    return (int)(length < LONGEST_QUOTED_NAME ? length : LONGEST_QUOTED_NAME);
}

static inline Local *local_in(Reader *reader, void **slot, const char *at) {
    if (!*slot) {
        Local *local = *slot = pool_take(&reader->scratch, &reader->scratch_pool, sizeof(Local));
        local->mention = at;
    }
    return *slot;
}

static Local *find_numbered(Reader *reader, uint32_t number, const char *at) {
    if (number > reader->function->source.length / 4) {
        Span key = arena_copy(&reader->scratch, (Span){(const char *)&number, sizeof number});
        return local_in(reader, name_slot(&reader->scratch, &reader->far_numbered, key), at);
    }
    while (number >= reader->numbered.count)
        VECTOR_PUSH(&reader->scratch, reader->numbered, NULL);
    return local_in(reader, &reader->numbered.items[number], at);
}

/* Reads the number of a numbered local; false for a named one. A number that is too large comes out as UINT32_MAX. */
static inline bool number_of(Span name, uint32_t *number) {
    uint64_t value = 0;
    for (size_t i = 0; i < name.length; i++) {
        if (name.data[i] < '0' || name.data[i] > '9')
            return false;
        value = value < UINT32_MAX ? value * 10 + (uint64_t)(name.data[i] - '0') : value;
    }
    *number = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;
    return true;
}

static inline Span bare_name(Token name) {
    return (Span){name.text.data + (name.kind == TOKEN_LOCAL), name.text.length - (name.kind != TOKEN_STRING)};
}

static inline Local *take_local(Reader *reader) {
    const char *at = reader->token.text.data;
    Span key = {at + 1, reader->token.text.length - 1};
    uint32_t number;
    bool numbered = number_of(key, &number);
    if (key.data[0] == '"')
        key = token_name(&reader->scratch, reader->token);
    advance(reader);
    return numbered ? find_numbered(reader, number, at)
                    : local_in(reader, name_slot(&reader->scratch, &reader->named, key), at);
}

static void reject_use(Reader *reader, const char *at, const char *complaint) {
    Token name = lexer_next(&(Lexer){at, reader->lexer.end});
    reader_reject(reader, at, "%.*s %s", quoted_length(name), name.text.data, complaint);
}

Value *use_value(Reader *reader, Type *type) {
    const char *at = reader->token.text.data;
    Local *local = take_local(reader);
    if (local->value && local->value->type == type)
        return local->value;
    if (type->kind == TYPE_LABEL)
        reader_fail(reader, "a label is used as a value");
    if (local->block)
        reject_use(reader, at, "is a block, not a value");
    if (!local->value) {
        local->value = reader_take(reader, sizeof(Instruction));
        local->value->type = type;
        VECTOR_PUSH(&reader->scratch, reader->forward, local);
    }
    if (local->value->type == reader->unknown)
        local->value->type = type;
    if (local->value->type != type && !types_compatible(local->value->type, type))
        reject_use(reader, at, "is used with two different types");
    return local->value;
}

Block *use_label(Reader *reader) {
    if (reader->token.kind != TOKEN_LOCAL) {
        reader_expected(reader, "a label");
        return NULL;
    }
    const char *at = reader->token.text.data;
    Local *local = take_local(reader);
    if (local->value)
        reject_use(reader, at, "is a value, not a block");
    if (!local->block) {
        local->block = reader_take(reader, sizeof(Block));
        VECTOR_PUSH(&reader->scratch, reader->forward, local);
    }
    return local->block;
}

static Local *define_numbered(Reader *reader, uint32_t number, const char *at) {
    if (number == UINT32_MAX)
        reader_reject(reader, at, "a local's number is too large");
    if (number < reader->next_number)
        reader_reject(reader, at, "%%%u is out of order: the next number is %u or more", number, reader->next_number);
    reader->next_number = number + 1;
    return find_numbered(reader, number, at);
}

Local *define_local(Reader *reader, Token name, const char *at, Span *given) {
    uint32_t number = reader->next_number;
    Span key = name.kind == TOKEN_END ? (Span){0} : bare_name(name);
    if (key.length && key.data[0] == '"')
        key = token_name(reader->arena, name);
    else if (key.length && number_of(key, &number))
        key = (Span){0};
    *given = key;
    reader->saw_quoted_name |=
        key.length && (key.data != bare_name(name).data || (key.data[0] >= '0' && key.data[0] <= '9'));
    Local *local = key.length ? local_in(reader, name_slot(&reader->scratch, &reader->named, key), at)
                              : define_numbered(reader, number, at);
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

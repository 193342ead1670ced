/* Reading globals and the headers of functions. */
#include "core/text/chunk.h"
#include "core/text/read/reader.h"

typedef struct {
    VECTOR(Type *) types;
    Spans attributes;
    VECTOR(Token) names;
    bool variadic;
    uint16_t traits;
} Parameters;

static Pending *new_pending(Reader *reader) {
    Pending *pending = ARENA_NEW(&reader->lasting, Pending);
    pending->original = ARENA_NEW(reader->arena, Original);
    return pending;
}

static void add_symbol(Reader *reader, Original *original, Value *symbol, uint32_t address_space) {
    symbol->type = pointer_to(reader, NULL, address_space);
    original->symbol = symbol;
    original->name = symbol->name;
    VECTOR_PUSH(reader->arena, reader->module->layout->symbols, original);
}

static void read_parameters(Reader *reader, Parameters *parameters) {
    expect(reader, '(');
    for (bool first = true; list_continues(reader, ')', first); first = false) {
        if (accept(reader, '.')) {
            parameters->variadic = true;
            continue;
        }
        VECTOR_PUSH(&reader->lasting, parameters->types, read_type(reader));
        Attributes attributes = read_attributes(reader, at_entity);
        parameters->traits |= attributes.traits;
        VECTOR_PUSH(reader->arena, parameters->attributes, attributes.text);
        bool named = reader->token.kind == TOKEN_LOCAL;
        VECTOR_PUSH(&reader->lasting, parameters->names,
                    named ? reader->token : (Token){TOKEN_END, {reader->previous_end, 0}});
        if (named)
            advance(reader);
    }
}

static bool ends_attributes(const Reader *reader) {
    Token token = reader->token;
    return token_is_word(token, "personality") || token_is_word(token, "prefix") || token_is_word(token, "prologue") ||
           token_is_word(token, "begin") || token_is_word(token, "global") || token_is_word(token, "constant") ||
           at_entity(reader);
}

static void skip_typed_constant(Reader *reader) {
    Type *type = read_type(reader);
    read_value(reader, type);
}

/* Reads everything between the parameters and the body. The personality is kept apart from the rest of that text. */
static Attributes read_function_attributes(Reader *reader, Pending *pending, bool is_definition) {
    const char *start = reader->token.text.data;
    Attributes attributes = read_attributes(reader, ends_attributes);
    while (accept_word(reader, "prefix") || accept_word(reader, "prologue"))
        skip_typed_constant(reader);
    Span before = {0};
    if (token_is_word(reader->token, "personality")) {
        before = read_since(reader, start);
        advance(reader);
        pending->operand = reader->token.text.data;
        skip_typed_constant(reader);
        start = pending->operand_end = reader->previous_end;
    }
    while (is_definition && reader->token.kind == TOKEN_METADATA)
        skip_attachment(reader);
    Span after = read_since(reader, start);
    attributes.text = !before.length  ? span_trim(after)
                      : !after.length ? before
                                      : arena_concat(reader->arena, before, after);
    return attributes;
}

static const char *skip_plain_chunks(const char *at, const char *end) {
    for (; end - at > CHUNK_SIZE; at += CHUNK_SIZE) {
        Chunk bytes = chunk_at(at);
        unsigned run =
            first_match((Matches)((bytes == '{') | (bytes == '}') | (bytes == '"') | (bytes == ';') | (bytes == '*')));
        if (run < CHUNK_SIZE)
            return at + run;
    }
    return at;
}

/* Finds the closing brace by its bytes, which is many times faster than by tokens. NULL if there is none. */
static const char *find_body_end(Reader *reader, const char *at, const char *end) {
    for (size_t depth = 1; at < end; at++) {
        at = skip_plain_chunks(at, end);
        if (*at == '"' || *at == ';') {
            at = memchr(at + 1, *at == '"' ? '"' : '\n', (size_t)(end - at - 1));
        } else if (*at == '*' && at[-1] == '/') {
            at = memmem(at + 1, (size_t)(end - at - 1), "*/", 2);
            at = at ? at + 1 : NULL;
        } else if (*at == '}' && --depth == 0) {
            return at + 1;
        } else {
            depth += *at == '{';
            reader->saw_star |= *at == '*';
        }
        if (!at)
            break;
    }
    return NULL;
}

static void skip_body(Reader *reader, Pending *pending, Token name) {
    bool braced = token_is(reader->token, '{');
    if (!braced && !token_is_word(reader->token, "begin")) {
        reader_expected(reader, "'{'");
        return;
    }
    const char *end = pending->body = reader->lexer.next;
    if (braced) {
        end = find_body_end(reader, end, reader->lexer.end);
    } else {
        reader->saw_old_syntax = true;
        for (; reader->token.kind != TOKEN_END && !token_is_word(reader->token, "end"); advance(reader))
            reader->saw_star |= token_is(reader->token, '*');
        end = reader->token.kind == TOKEN_END ? NULL : reader->lexer.next;
    }
    if (end)
        reader_seek(reader, end, reader->lexer.end);
    else
        reader_fail(reader, "the body of %.*s is never closed; is the file truncated?", SPAN_ARGS(name.text));
    if (!end)
        reader->failure_at = name.text.data;
}

static Spelling *spell_header(Reader *reader, const Pending *pending, const char *start, uint32_t count) {
    Spelling *spelling = arena_alloc(reader->arena, sizeof *spelling + count * sizeof(Hole));
    *spelling = (Spelling){.start = start, .text = (uint32_t)(pending->body - start), .hole_count = count};
    for (uint32_t i = 0; i < count; i++) {
        Span name = pending->parameter_names[i].text;
        spelling->holes[i] = (Hole){(uint32_t)(name.data - start), (uint32_t)name.length, i & INT32_MAX, false};
    }
    return spelling;
}

void read_function(Reader *reader) {
    const char *start = reader->token.text.data;
    bool is_definition = token_is_word(reader->token, "define");
    advance(reader);
    const char *linkage = reader->token.text.data;
    while (reader->token.kind == TOKEN_METADATA)
        skip_attachment(reader);
    uint16_t result_traits = read_attributes(reader, at_type).traits;
    Pending *pending = new_pending(reader);
    Original *original = pending->original;
    original->linkage = read_since(reader, linkage);
    Type shape = {.kind = TYPE_FUNCTION, .element = read_type(reader)};
    Token name = expect_token(reader, TOKEN_GLOBAL, "the function's name");
    Parameters parameters = {0};
    read_parameters(reader, &parameters);
    Attributes attributes = read_function_attributes(reader, pending, is_definition);
    if (is_definition && !reader->failed)
        skip_body(reader, pending, name);
    if (reader->failed)
        return;
    shape.fields = parameters.types.items;
    shape.count = parameters.types.count;
    shape.variadic = parameters.variadic;
    original->type = type_intern(&reader->module->types, shape);
    original->parameters = parameters.attributes.items;
    pending->parameter_names = parameters.names.items;
    Function *function = module_add_function(reader->module, token_name(reader->arena, name), original->type);
    function->linkage = original->linkage;
    function->attributes = original->attributes = attributes.text;
    function->source = original->source = read_since(reader, start);
    function->traits = result_traits | parameters.traits | attributes.traits;
    function->spelling = is_definition ? spell_header(reader, pending, start, parameters.names.count) : NULL;
    add_symbol(reader, original, &function->value, attributes.address_space);
    VECTOR_PUSH(&reader->lasting, reader->functions, pending);
}

void finish_function_header(Reader *reader, Pending *pending) {
    Function *function = as_function(pending->original->symbol);
    Lexer lexer = lexer_start(function->attributes);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token.kind == TOKEN_HASH)
            function->traits |= traits_of_group(reader, token);
    if (!pending->operand)
        return;
    reader_seek(reader, pending->operand, pending->operand_end);
    Type *type = read_type(reader);
    function->personality = pending->original->operand = read_value(reader, type);
}

static bool at_global_kind(const Reader *reader) {
    Token token = reader->token;
    return token_is_word(token, "global") || token_is_word(token, "constant") || token_is_word(token, "alias") ||
           token_is_word(token, "ifunc");
}

static bool at_type_or_value(const Reader *reader) { return at_type(reader) || at_value(reader); }

/* To the model an alias is an external global. Its type is the aliasee's pointee, where the text gives one. */
static Type *read_alias_type(Reader *reader) {
    read_attributes(reader, at_type_or_value);
    Type *type = at_type(reader) ? read_type(reader) : reader->unknown;
    return token_is(reader->token, ',') || !type->element ? type : type->element;
}

static void read_global_ending(Reader *reader, Original *original) {
    const char *start = reader->previous_end;
    for (bool first = true; !at_entity(reader); first = false) {
        if (!accept(reader, ',')) {
            skip_group(reader);
        } else if (accept_word(reader, "align")) {
            original->alignment = (uint32_t)expect_number(reader, UINT64_MAX);
            start = first ? reader->previous_end : start;
        }
    }
    original->ending = read_since(reader, start);
}

void read_global(Reader *reader) {
    Token name = reader->token;
    advance(reader);
    expect(reader, '=');
    Attributes linkage = read_attributes(reader, at_global_kind);
    if (!at_global_kind(reader))
        reader_expected(reader, "'global' or 'constant'");
    Pending *pending = new_pending(reader);
    Original *original = pending->original;
    original->is_constant = token_is_word(reader->token, "constant");
    bool is_variable = original->is_constant || token_is_word(reader->token, "global");
    advance(reader);
    original->type = is_variable ? read_type(reader) : read_alias_type(reader);
    if (is_variable && !span_starts_with(linkage.text, "extern") && !span_starts_with(linkage.text, "dllimport")) {
        pending->operand = reader->token.text.data;
        do
            skip_group(reader);
        while (!at_entity(reader) && !token_is(reader->token, ',') && reader->token.kind != TOKEN_HASH);
        pending->operand_end = reader->previous_end;
    }
    read_global_ending(reader, original);
    if (reader->failed)
        return;
    Global *global = module_add_global(reader->module, token_name(reader->arena, name), original->type, NULL);
    global->linkage = original->linkage = linkage.text;
    global->alignment = original->alignment;
    global->is_constant = original->is_constant;
    global->source = original->source = read_since(reader, name.text.data);
    add_symbol(reader, original, &global->value, linkage.address_space);
    VECTOR_PUSH(&reader->lasting, reader->globals, pending);
}

void finish_global(Reader *reader, Pending *pending) {
    Global *global = as_global(pending->original->symbol);
    if (!pending->operand)
        return;
    reader_seek(reader, pending->operand, pending->operand_end);
    global->initializer = read_value(reader, global->content_type);
    if (reader->failed) {
        global->initializer = &constant_new(reader->module, CONSTANT_TEXT, global->content_type)->value;
        global->initializer->name = (Span){pending->operand, (size_t)(pending->operand_end - pending->operand)};
    }
    pending->original->operand = global->initializer;
    arena_reset(&reader->scratch);
}

/* Reading a module: the top-level entities, and the order of the two passes. */
#include "core/text/read/reader.h"

typedef void EntityReader(Reader *reader);

/* Skips an entity that we do not model. The writer copies it from the source. */
static void skip_to_next_entity(Reader *reader) {
    while (!at_entity(reader))
        skip_group(reader);
}

static void read_other(Reader *reader) {
    advance(reader);
    if (accept(reader, '=') && reader->token.kind == TOKEN_END)
        reader_expected(reader, "a definition");
    reader->saw_old_syntax |= token_is_word(reader->token, "metadata");
    skip_to_next_entity(reader);
}

static void read_metadata_definition(Reader *reader) {
    uint64_t number;
    Span digits = span_slice(reader->token.text, 1, reader->token.text.length);
    if (span_to_number(digits, &number) && number >= reader->module->metadata_count && number < INT32_MAX)
        reader->module->metadata_count = (uint32_t)number + 1;
    read_other(reader);
}

static void read_target(Reader *reader) {
    Module *module = reader->module;
    Token key = peek(reader);
    if (!token_is_word(key, "triple") && !token_is_word(key, "datalayout")) {
        read_other(reader);
        return;
    }
    advance(reader);
    advance(reader);
    expect(reader, '=');
    Span text = expect_token(reader, TOKEN_STRING, "a string").text;
    if (reader->failed)
        return;
    text = span_slice(text, 1, text.length - 1);
    if (token_is_word(key, "triple"))
        module->triple = module->layout->triple = text;
    else
        module->data_layout = module->layout->data_layout = text;
}

static void read_attribute_group(Reader *reader) {
    advance(reader);
    Token group = expect_token(reader, TOKEN_HASH, "a group's number");
    expect(reader, '=');
    expect(reader, '{');
    uintptr_t traits = 0;
    for (; reader->token.kind != TOKEN_END && !token_is(reader->token, '}'); skip_group(reader))
        traits |= traits_of_word(reader->token.text);
    expect(reader, '}');
    *map_slot(&reader->lasting, &reader->attribute_groups, group.text) = (void *)traits;
    skip_to_next_entity(reader);
}

/* A definition that cannot be read leaves a type that is known by its name alone. */
static void read_type_entity(Reader *reader) {
    Token name = reader->token;
    if (name.kind == TOKEN_LOCAL) {
        advance(reader);
        expect(reader, '=');
    } else {
        name = (Token){TOKEN_LOCAL, span_of(arena_printf(reader->arena, "%%%u", reader->unnamed_types))};
        reader->saw_old_syntax = true;
    }
    reader->unnamed_types += token_is_numbered(name);
    expect_word(reader, "type");
    if (reader->failed)
        return;
    const char *body = reader->previous_end;
    read_type_definition(reader, name);
    if (reader->failed && !reader->failed_at_end)
        reader_seek(reader, body, reader->lexer.end);
    skip_to_next_entity(reader);
}

/* A global that cannot be read stays text, as do the uses of it. */
static void read_global_entity(Reader *reader) {
    const char *start = reader->token.text.data;
    read_global(reader);
    if (reader->failed && !reader->failed_at_end) {
        reader_seek(reader, start, reader->lexer.end);
        read_other(reader);
    }
}

static EntityReader *word_entity(const Reader *reader) {
    static const struct {
        Span word;
        EntityReader *read;
    } table[] = {
        {SPAN_INIT("define"), read_function},
        {SPAN_INIT("declare"), read_function},
        {SPAN_INIT("attributes"), read_attribute_group},
        {SPAN_INIT("target"), read_target},
        {SPAN_INIT("source_filename"), read_other},
        {SPAN_INIT("module"), read_other},
        {SPAN_INIT("deplibs"), read_other},
        {SPAN_INIT("implementation"), read_other},
        {SPAN_INIT("type"), read_type_entity},
        {SPAN_INIT("uselistorder"), skip_use_list_order},
        {SPAN_INIT("uselistorder_bb"), skip_use_list_order},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (span_equal(table[i].word, reader->token.text))
            return table[i].read == read_target && peek(reader).kind != TOKEN_WORD ? NULL : table[i].read;
    return NULL;
}

static EntityReader *entity_reader(const Reader *reader) {
    static EntityReader *const by_sigil[TOKEN_PUNCTUATION + 1] = {
        [TOKEN_LOCAL] = read_type_entity,
        [TOKEN_GLOBAL] = read_global_entity,
        [TOKEN_METADATA] = read_metadata_definition,
        [TOKEN_COMDAT] = read_other,
    };
    if (reader->token.kind == TOKEN_WORD)
        return word_entity(reader);
    if (token_is(reader->token, '^'))
        return read_other;
    EntityReader *read = by_sigil[reader->token.kind];
    return read && token_is(peek(reader), '=') ? read : NULL;
}

bool at_entity(const Reader *reader) { return reader->token.kind == TOKEN_END || entity_reader(reader); }

/* Before LLVM 3 a global needed no name. */
static bool at_unnamed_global(const Reader *reader) {
    Token first = reader->token, second = peek(reader);
    return token_is_word(first, "global") || token_is_word(first, "constant") ||
           (first.kind == TOKEN_WORD && (token_is_word(second, "global") || token_is_word(second, "constant")));
}

static void read_entities(Reader *reader) {
    Span source = reader->module->source;
    reader_seek(reader, source.data, source.data + source.length);
    for (bool first = true; reader->token.kind != TOKEN_END; first = false) {
        EntityReader *read = entity_reader(reader);
        if (!read && !first && at_unnamed_global(reader))
            read = read_other;
        if (read)
            read(reader);
        else
            reader_expected(reader, "a declaration or a definition");
        if (!read && first)
            diagnostic_fail(&reader->failure, "not LLVM IR: %s", reader->failure.message);
    }
    if (reader->failed_at_end)
        diagnostic_fail(&reader->failure, "%s%s", reader->failure.message,
                        span_ends_with(span_of(reader->failure.message), "?") ? "" : "; is the file truncated?");
}

static void settle_symbols(Reader *reader) {
    Module *module = reader->module;
    const char *counted = module->source.data;
    uint32_t line = 1;
    for (uint32_t i = 0; i < module->layout->symbols.count; i++) {
        const Original *original = module->layout->symbols.items[i];
        Function *function = as_function(original->symbol);
        original->symbol->type = pointer_to(reader, original->type, original->symbol->type->address_space);
        if (!function)
            continue;
        function->line = line += text_line_at((Span){counted, 0}, function->source.data) - 1;
        counted = function->source.data;
    }
}

static void read_contents(Reader *reader) {
    Layout *layout = reader->module->layout;
    forget_unsound_types(reader);
    settle_symbols(reader);
    for (uint32_t i = 0; i < reader->globals.count; i++)
        finish_global(reader, reader->globals.items[i]);
    for (uint32_t i = 0; i < reader->functions.count; i++)
        finish_function_header(reader, reader->functions.items[i]);
    for (uint32_t i = 0; i < reader->functions.count; i++)
        if (reader->functions.items[i]->body)
            read_body(reader, reader->functions.items[i]);
    resolve_block_addresses(reader);
    list_undeclared_types(reader);
    layout->global_count = reader->globals.count;
    layout->function_count = reader->functions.count;
    layout->functions = ARENA_ARRAY(reader->arena, Original *, layout->function_count);
    for (uint32_t i = 0; i < layout->function_count; i++)
        layout->functions[i] = reader->functions.items[i]->original;
}

static bool mixes_pointers(const Reader *reader) {
    return reader->saw_star && reader->saw_ptr && !reader->opaque_pointers;
}

static Module *read_module(Reader *reader, Span text, Diagnostic *diagnostic) {
    Module *module = reader->module = module_new(reader->arena);
    module->source = text;
    module->layout = ARENA_NEW(reader->arena, Layout);
    reader->unknown = type_named(&module->types, SPAN("?"));
    reader->blank.value.type = type_plain(&module->types, TYPE_VOID);
    opcodes_prepare(reader);
    read_entities(reader);
    if (reader->failed) {
        diagnostic_fail_at(diagnostic, text_line_at(text, reader->failure_at), "%s", reader->failure.message);
        module = NULL;
    } else if (!mixes_pointers(reader)) {
        read_contents(reader);
        bool typed = reader->saw_star && !reader->opaque_pointers;
        module->dialect = !typed ? DIALECT_PTR : reader->saw_old_syntax ? DIALECT_LEGACY : DIALECT_TYPED;
    }
    arena_free(&reader->scratch);
    arena_free(&reader->lasting);
    return module;
}

/* A module that writes pointers both ways is read again with all of them opaque, which is how LLVM reads it. */
Module *text_read(Arena *arena, Span text, Diagnostic *diagnostic) {
    if (text.length > INT32_MAX) {
        diagnostic_fail(diagnostic, "the text is larger than 2 GiB");
        return NULL;
    }
    text = text.length ? text : SPAN("");
    Reader reader = {.arena = arena};
    Module *module = read_module(&reader, text, diagnostic);
    if (!module || !mixes_pointers(&reader))
        return module;
    reader = (Reader){.arena = arena, .opaque_pointers = true};
    return read_module(&reader, text, diagnostic);
}

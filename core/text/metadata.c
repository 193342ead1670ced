#include "core/text/metadata.h"

enum { MOST_DEPTH = 64 };

Wide token_integer(Token token) {
    bool negative = token.text.data[0] == '-';
    Wide number = 0;
    for (size_t i = negative; i < token.text.length; i++)
        number = number * 10 + (unsigned)(token.text.data[i] - '0');
    return negative ? -number : number;
}

static bool is_reference(Token token) {
    return token.kind == TOKEN_METADATA && token.text.data[1] >= '0' && token.text.data[1] <= '9';
}

/* Takes the rest of an operand and the comma after it. False at the end of the node. */
static bool finish_operand(Lexer *lexer) {
    for (int depth = 0;;) {
        Token token = lexer_next(lexer);
        depth += token_nesting(token);
        if (token.kind == TOKEN_END || depth < 0 || (!depth && token_is(token, ',')))
            return token_is(token, ',');
    }
}

static const Metadata *read_at_depth(MetadataReader *reader, Lexer *lexer, uint32_t depth);

static void read_in_place(MetadataReader *reader, Lexer *lexer, Metadata *metadata, uint32_t depth) {
    Lexer ahead = *lexer;
    Token first = lexer_next(&ahead);
    metadata->is_distinct = token_is_word(first, "distinct");
    first = metadata->is_distinct ? lexer_next(&ahead) : first;
    Token second = lexer_next(&ahead);
    if (token_is(first, '!') && second.kind == TOKEN_STRING) {
        *metadata = (Metadata){METADATA_STRING, .text = span_slice(second.text, 1, second.text.length - 1)};
    } else if (first.kind == TOKEN_WORD && (second.kind == TOKEN_INTEGER || token_is_word(second, "true"))) {
        *metadata = (Metadata){METADATA_INTEGER, .integer = second.kind == TOKEN_INTEGER ? token_integer(second) : 1};
    } else if (first.kind == TOKEN_WORD && token_is_word(second, "false")) {
        metadata->kind = METADATA_INTEGER;
    } else if (token_is(first, '!') && token_is(second, '{') && depth < MOST_DEPTH) {
        metadata->kind = METADATA_NODE;
        bool empty = token_is(lexer_next(&(Lexer){ahead.next, ahead.end}), '}');
        do
            if (!empty)
                VECTOR_PUSH(reader->arena, metadata->operands, read_at_depth(reader, &ahead, depth + 1));
        while (finish_operand(&ahead));
    } else {
        return;
    }
    *lexer = ahead;
}

static Metadata *make_unique(MetadataReader *reader, Metadata *metadata) {
    if (metadata->is_distinct || metadata->kind == METADATA_OTHER)
        return metadata;
    Span contents = metadata->kind == METADATA_STRING ? metadata->text
                    : metadata->kind == METADATA_INTEGER
                        ? (Span){(const char *)&metadata->integer, sizeof(Wide)}
                        : (Span){(const char *)metadata->operands.items, metadata->operands.count * sizeof(Metadata *)};
    Span key = arena_concat(reader->arena, (Span){&(char){(char)metadata->kind}, 1}, contents);
    void **slot = map_slot(reader->arena, &reader->unique, key);
    return *slot ? *slot : (*slot = metadata);
}

/* A node that is met again while it is being read refers to itself. One that was finished has its place already. */
static const Metadata *read_at_depth(MetadataReader *reader, Lexer *lexer, uint32_t depth) {
    Lexer ahead = *lexer;
    Token token = lexer_next(&ahead);
    Metadata *metadata = is_reference(token) ? map_get(&reader->parsed, token.text) : NULL;
    if (is_reference(token))
        *lexer = ahead;
    if (metadata) {
        metadata->is_distinct = true;
        return metadata;
    }
    metadata = ARENA_NEW(reader->arena, Metadata);
    if (!is_reference(token)) {
        read_in_place(reader, lexer, metadata, depth);
        return make_unique(reader, metadata);
    }
    *map_slot(reader->arena, &reader->parsed, token.text) = metadata;
    const char *definition = map_get(&reader->outline->nodes, token.text);
    if (definition)
        read_in_place(reader, &(Lexer){definition, span_end(reader->source)}, metadata, depth);
    metadata = make_unique(reader, metadata);
    return *map_slot(reader->arena, &reader->parsed, token.text) = metadata;
}

const Metadata *metadata_read(MetadataReader *reader, Lexer *lexer) { return read_at_depth(reader, lexer, 0); }

bool metadata_next_attachment(Lexer *lexer, Span *kind) {
    int depth = 0;
    for (Token before = {0}, token; (token = lexer_next(lexer)).kind != TOKEN_END; before = token) {
        depth += token_nesting(token);
        if (!depth && token.kind == TOKEN_METADATA && token_is(before, ',')) {
            *kind = token.text;
            return true;
        }
    }
    return false;
}

bool metadata_has_loop_hint(MetadataReader *reader, const Instruction *branch, const char *prefix) {
    Lexer lexer = lexer_start(branch->successors.count ? branch->trailer : (Span){0});
    for (Span kind; metadata_next_attachment(&lexer, &kind);) {
        const Metadata *loop = span_is(kind, "!llvm.loop") ? metadata_read(reader, &lexer) : NULL;
        for (uint32_t i = 1; loop && i < loop->operands.count; i++) {
            const Metadata *name = metadata_operand(loop->operands.items[i], 0, METADATA_STRING);
            if (name && span_starts_with(name->text, prefix))
                return true;
        }
    }
    return false;
}

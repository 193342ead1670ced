/* Moving over tokens, failing, and the words that matter wherever they stand. */
#include "core/text/read/reader.h"

#include <stdio.h>

enum { LONGEST_QUOTE = 40 };

void reader_seek(Reader *reader, const char *start, const char *end) {
    reader->failed = reader->invalid = reader->failed_at_end = false;
    reader->lexer = (Lexer){start, end};
    advance(reader);
}

static void record(Reader *reader, const char *at, bool invalid, const char *format, va_list arguments) {
    if (reader->failed)
        return;
    vsnprintf(reader->failure.message, sizeof reader->failure.message, format, arguments);
    reader->failed = true;
    reader->invalid = invalid;
    reader->failed_at_end = reader->token.kind == TOKEN_END;
    reader->failure_at = at;
    reader->lexer.next = reader->lexer.end;
    reader->token = lexer_next(&reader->lexer);
}

void reader_fail(Reader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(reader, reader->token.kind == TOKEN_END ? reader->previous_end : reader->token.text.data, false, format,
           arguments);
    va_end(arguments);
}

void reader_reject(Reader *reader, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(reader, at, true, format, arguments);
    va_end(arguments);
}

/* Fails at an unexpected token. An unknown word may belong to another version of LLVM, so it only freezes the function;
 * any other token is a fault in every version. */
void reader_expected(Reader *reader, const char *what) {
    if (reader->failed)
        return;
    bool is_word = reader->token.kind == TOKEN_WORD;
    Span found = reader->token.text;
    size_t shown = 0;
    while (shown < found.length && shown < LONGEST_QUOTE && found.data[shown] >= ' ' && found.data[shown] <= '~')
        shown++;
    if (reader->token.kind == TOKEN_END)
        reader_fail(reader, "expected %s, but the text ends", what);
    else if (reader->token.kind == TOKEN_ERROR && found.data[found.length - 1] == '"')
        reader_fail(reader, "a string is never closed; is the file truncated?");
    else if (shown)
        reader_fail(reader, "expected %s, found '%.*s'", what, (int)shown, found.data);
    else
        reader_fail(reader, "expected %s, found the byte 0x%02X", what, (uint8_t)found.data[0]);
    reader->invalid = !is_word;
}

uint64_t expect_number(Reader *reader, uint64_t most) {
    uint64_t number;
    if (reader->token.kind != TOKEN_INTEGER || !span_to_number(reader->token.text, &number) || number > most) {
        reader_expected(reader, "a number in range");
        return 0;
    }
    advance(reader);
    return number;
}

bool list_continues(Reader *reader, char close, bool first) {
    if (accept(reader, close))
        return false;
    if (!first && !accept(reader, ','))
        expect(reader, close);
    return !reader->failed;
}

bool reader_descend(Reader *reader) {
    if (++reader->depth > TEXT_NESTING_LIMIT)
        reader_fail(reader, "types or constants nest more than %d deep", TEXT_NESTING_LIMIT);
    return !reader->failed;
}

void skip_group(Reader *reader) {
    int64_t depth = 0;
    do {
        if (reader->token.kind == TOKEN_END ||
            (reader->token.kind == TOKEN_ERROR && span_ends_with(reader->token.text, "\""))) {
            reader_expected(reader, depth ? "a closing bracket" : "more");
            return;
        }
        depth += token_nesting(reader->token);
        if (reader->token.kind == TOKEN_LOCAL && !reader->skips_locals)
            mention_type(reader, reader->token);
        if (token_is_word(reader->token, "blockaddress") && token_is(peek(reader), '('))
            read_block_address(reader, NULL);
        else
            advance(reader);
    } while (depth > 0);
}

void skip_attachment(Reader *reader) {
    expect_token(reader, TOKEN_METADATA, "an attachment");
    bool is_tuple = accept(reader, '!');
    if (!is_tuple)
        expect_token(reader, TOKEN_METADATA, "metadata");
    if (is_tuple || token_is(reader->token, '('))
        skip_group(reader);
}

void skip_use_list_order(Reader *reader) {
    const char *start = reader->token.text.data;
    bool skipped_locals = reader->skips_locals;
    reader->skips_locals = true;
    while (!reader->failed && !(accept(reader, ',') && token_is(reader->token, '{')))
        skip_group(reader);
    skip_group(reader);
    reader->skips_locals = skipped_locals;
    if (!reader->failed)
        VECTOR_PUSH(reader->arena, reader->module->layout->patches, (Patch){read_since(reader, start), NULL});
}

uint32_t rest_of_line(const Reader *reader) {
    const char *at = reader->previous_end, *next = reader->token.text.data;
    while (at < next && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    if (at < next && *at == ';')
        at = memchr(at, '\n', (size_t)(next - at));
    return at && at < next && *at == '\n' ? (uint32_t)(at + 1 - reader->previous_end) : 0;
}

static Span opcode_keyword(unsigned opcode) {
    static const Span others[] = {SPAN_INIT("tail"),     SPAN_INIT("musttail"),  SPAN_INIT("notail"),
                                  SPAN_INIT("volatile"), SPAN_INIT("unwind"),    SPAN_INIT("malloc"),
                                  SPAN_INIT("free"),     SPAN_INIT("getresult"), SPAN_INIT("uselistorder"),
                                  SPAN_INIT("end")};
    return opcode < OP_COUNT ? op_table[opcode].keyword : others[opcode - OP_COUNT];
}

static uint8_t opcode_hash(Span word) {
    const uint8_t *bytes = (const uint8_t *)word.data;
    return (uint8_t)(bytes[0] * 31u + bytes[word.length / 2] * 7u + bytes[word.length - 1] * 13u + word.length);
}

void opcodes_prepare(Reader *reader) {
    memset(reader->opcodes, WORD_OTHER, sizeof reader->opcodes);
    for (unsigned opcode = 0; opcode < WORD_OTHER; opcode++) {
        if (opcode == OP_UNKNOWN)
            continue;
        uint8_t slot = opcode_hash(opcode_keyword(opcode));
        while (reader->opcodes[slot] != WORD_OTHER)
            slot++;
        reader->opcodes[slot] = (uint8_t)opcode;
    }
}

unsigned opcode_of(const Reader *reader, Token token) {
    if (token.kind != TOKEN_WORD)
        return WORD_OTHER;
    uint8_t slot = opcode_hash(token.text);
    while (reader->opcodes[slot] != WORD_OTHER && !is_keyword(token.text, opcode_keyword(reader->opcodes[slot])))
        slot++;
    return reader->opcodes[slot];
}

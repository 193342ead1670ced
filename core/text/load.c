#include "core/text/load.h"

#include "core/base/encoding.h"
#include "core/base/file.h"
#include "core/text/bitcode.h"
#include "core/text/lexer.h"
#include "core/text/text.h"
#include "core/text/upgrade.h"

#include <ctype.h>

/* How much of a file is looked at to tell whether it is binary, and whether it is a search result. */
enum { BINARY_SAMPLE_BYTES = 4096, EXCERPT_SAMPLE_LINES = 64 };

/* A search result may have this many lines without a number, such as a title. */
enum { EXCERPT_MOST_PLAIN_LINES = 2 };

#define ESCAPE '\x1B'

/* Ends every line with one LF. A lone CR counts as a line end only in a file that has no LF; elsewhere it may be part
 * of a string. */
static Span with_clean_line_ends(Arena *arena, Span text) {
    if (!text.length || (text.data[text.length - 1] == '\n' && !memchr(text.data, '\r', text.length)))
        return text;
    bool has_line_feeds = memchr(text.data, '\n', text.length - 1);
    char *clean = arena_alloc(arena, text.length + 1);
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        while (text.data[i] == '\n' && length && clean[length - 1] == '\r')
            length--;
        bool ends_line =
            text.data[i] == '\r' && (i + 1 == text.length || (!has_line_feeds && text.data[i + 1] != '\n'));
        clean[length++] = (char)(ends_line ? '\n' : text.data[i]);
    }
    if (clean[length - 1] != '\n')
        clean[length++] = '\n';
    return (Span){clean, length};
}

/* The length of a terminal's colour code at the start of `text`; 0 if there is none. */
static size_t colour_code_length(Span text) {
    size_t length = 2;
    if (!span_starts_with(text, "\x1B["))
        return 0;
    while (length < text.length && text.data[length] >= '0' && text.data[length] <= ';')
        length++;
    return length < text.length && (text.data[length] == 'm' || text.data[length] == 'K') ? length + 1 : 0;
}

Span source_without_paste_marks(Arena *arena, Span text) {
    static const char no_break_space[] = "\xC2\xA0";
    if (!span_find(text, no_break_space) && !memchr(text.data, ESCAPE, text.length))
        return text;
    char *clean = arena_alloc(arena, text.length), within = 0;
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        Span rest = span_slice(text, at, text.length);
        size_t code = within == '"' ? 0 : colour_code_length(rest);
        bool is_space = within != '"' && span_starts_with(rest, no_break_space);
        at += code ? code : is_space ? 2 : 1;
        if (code)
            continue;
        char byte = clean[length++] = (char)(is_space ? ' ' : rest.data[0]);
        if (!within && (byte == '"' || byte == ';'))
            within = byte;
        else if (byte == (within == ';' ? '\n' : '"'))
            within = 0;
    }
    return (Span){clean, length};
}

/* Whether it has control characters and does not start like IR. LLVM allows any byte in a string or a comment, so
 * control characters alone prove nothing. */
static bool is_binary(Span text) {
    Span sample = span_slice(text, 0, text.length < BINARY_SAMPLE_BYTES ? text.length : BINARY_SAMPLE_BYTES);
    Lexer lexer = lexer_start(text);
    Token first = lexer_next(&lexer);
    if (first.kind == TOKEN_END)
        return text.data[0] == '\0';
    size_t controls = 0;
    for (size_t i = 0; i < sample.length; i++)
        controls +=
            (uint8_t)sample.data[i] < '\t' || ((uint8_t)sample.data[i] > '\r' && (uint8_t)sample.data[i] < ESCAPE);
    Token second = lexer_next(&lexer);
    bool starts_like_ir = token_is(second, '=') || token_is_word(first, "define") || token_is_word(first, "declare") ||
                          token_is_word(first, "target");
    return controls > 0 && !starts_like_ir;
}

/* The length of "12 ", "12:" or "file.ll:12:" at the start of a line; 0 if it has none. */
static size_t line_number_length(Span line) {
    size_t at = 0;
    while (at < line.length && line.data[at] == ' ')
        at++;
    for (size_t i = at; i + 4 < line.length && line.data[i] != ' ' && line.data[i] != ';'; i++)
        if (memcmp(line.data + i, ".ll", 3) == 0 && (line.data[i + 3] == ':' || line.data[i + 3] == '-')) {
            at = i + 4;
            if (!isdigit((uint8_t)line.data[at]))
                return at;
            break;
        }
    size_t digits = at;
    while (at < line.length && isdigit((uint8_t)line.data[at]))
        at++;
    if (at == digits || at == line.length)
        return at == digits ? 0 : at;
    return strchr(" \t:-|", line.data[at]) ? at + 1 : 0;
}

/* The lines that a search tool adds: its heading, and the marks between runs of matches. */
static bool is_search_decoration(Span line) {
    line = span_trim(line);
    return span_starts_with(line, "Lines Matching") || span_is(line, "--") || span_is(line, "...");
}

/* Whether nearly every line starts with a line number. In IR itself only a numbered label starts with digits. */
static bool is_excerpt(Span text) {
    size_t numbered = 0, plain = 0;
    for (Span line; span_next_field(&text, '\n', &line) && numbered + plain < EXCERPT_SAMPLE_LINES;) {
        if (span_starts_with(span_trim(line), "Lines Matching") && !numbered && !plain)
            return true;
        if (span_trim(line).length && !is_search_decoration(line))
            ++*(line_number_length(line) ? &numbered : &plain);
    }
    return numbered > plain && plain <= EXCERPT_MOST_PLAIN_LINES;
}

static Span strip_excerpt(Arena *arena, Span text) {
    char *stripped = arena_alloc(arena, text.length + 1);
    size_t length = 0;
    for (Span line; span_next_field(&text, '\n', &line);) {
        size_t start = line_number_length(line);
        if (is_search_decoration(line) || (!length && !start))
            continue;
        memcpy(stripped + length, line.data + start, line.length - start);
        length += line.length - start;
        stripped[length++] = '\n';
    }
    return (Span){stripped, length};
}

bool source_from_bytes(Arena *arena, Span bytes, Source *source, Diagnostic *diagnostic) {
    *source = (Source){.bytes = bytes.data ? bytes : SPAN(""), .from_bitcode = bitcode_detect(bytes)};
    if (source->from_bitcode)
        return bitcode_disassemble(arena, bytes, &source->text, diagnostic);
    Span text;
    if (!encoding_decode(arena, source->bytes, &text, diagnostic))
        return false;
    text = source_without_paste_marks(arena, text);
    if (text.length && is_binary(text))
        return diagnostic_fail(diagnostic, "this is a binary file, not LLVM IR");
    if (!span_trim(text).length)
        return diagnostic_fail(diagnostic, "the file is empty");
    text = with_clean_line_ends(arena, text);
    source->is_excerpt = is_excerpt(text);
    source->text = source->is_excerpt ? strip_excerpt(arena, text) : text;
    return source->text.length || diagnostic_fail(diagnostic, "this is a search result with no lines in it");
}

bool source_plain_text(Arena *arena, Span bytes, Span *text, Diagnostic *diagnostic) {
    if (!encoding_decode(arena, bytes, text, diagnostic))
        return false;
    if (text->length && memchr(text->data, '\0', text->length))
        return diagnostic_fail(diagnostic, "this is not UTF-8 text: it has a NUL byte");
    *text = with_clean_line_ends(arena, *text);
    return true;
}

bool source_load(Arena *arena, const char *path, Source *source, Diagnostic *diagnostic) {
    Span bytes;
    *source = (Source){0};
    return file_read_into(arena, path, FILE_SIZE_LIMIT, &bytes, diagnostic) &&
           source_from_bytes(arena, bytes, source, diagnostic);
}

Module *source_read(Arena *arena, const Source *source, Diagnostic *diagnostic) {
    if (!source->is_excerpt)
        return text_read(arena, source->text, diagnostic);
    diagnostic_fail(diagnostic, "this is an excerpt of numbered lines, as from a search, and whole IR is needed");
    return NULL;
}

Module *module_in_ptr_dialect(Module *module, Strings *losses, Diagnostic *diagnostic) {
    if (module->dialect == DIALECT_PTR)
        return module;
    Buffer upgraded = {0};
    text_upgrade(module->arena, module->source, &upgraded, losses);
    return text_read(module->arena, buffer_take(module->arena, &upgraded), diagnostic);
}

static Span without_optnone(Arena *arena, Span text) {
    char *kept = arena_alloc(arena, text.length + 1);
    size_t length = 0;
    Lexer lexer = lexer_start(text);
    for (const char *done = lexer.next; done < lexer.end; done = lexer.next) {
        Token token = lexer_next(&lexer);
        const char *end = lexer.next;
        if (token_is_word(token, "optnone"))
            end = token.text.data - (token.text.data > done && token.text.data[-1] == ' ');
        memcpy(kept + length, done, (size_t)(end - done));
        length += (size_t)(end - done);
    }
    return (Span){kept, length};
}

Span source_as_seed(Arena *arena, const Source *source) {
    if (source->is_excerpt)
        return source->text;
    Buffer upgraded = {0};
    text_upgrade(arena, source->text, &upgraded, NULL);
    Span seed = without_optnone(arena, buffer_span(&upgraded));
    buffer_free(&upgraded);
    return seed;
}

/* Respelling floats wherever they stand, metadata and frozen functions included.
 *
 * A literal's type is the last float type before it in the same brackets or around them. That holds where the type is
 * not repeated, too: in "fadd float %x, 0.1", and in a phi. */
#include "core/text/backport.h"
#include "core/text/lexer.h"

typedef struct {
    Arena arena;
    const FloatFormat *format;
    VECTOR(const FloatFormat *) outer; /* what it was at each open bracket */
    Map aliases;                       /* from "%real = type float" */
    Span defined;                      /* the last name before an equals sign */
} TypeTracker;

static void track_type(TypeTracker *types, Token last, Token token, Token next) {
    const FloatFormat *named = NULL;
    if (token.kind == TOKEN_WORD)
        named = float_format_named(token.text);
    else if (token.kind == TOKEN_LOCAL && token_is(next, '='))
        types->defined = token.text;
    else if (token.kind == TOKEN_LOCAL && !token_is(next, ','))
        named = map_get(&types->aliases, token.text);
    else if (token_nesting(token) > 0)
        VECTOR_PUSH(&types->arena, types->outer, types->format);
    else if (token_nesting(token) < 0 && types->outer.count)
        types->format = VECTOR_POP(types->outer);
    if (named)
        types->format = named;
    if (named && token_is_word(last, "type"))
        *map_slot(&types->arena, &types->aliases, types->defined) = (void *)named;
}

Span text_respell_floats(Arena *arena, Span text, FloatSyntax syntax) {
    TypeTracker types = {0};
    Buffer out = {0};
    Lexer lexer = lexer_start(text);
    const char *copied = text.data;
    for (Token last = {0}, token = lexer_next(&lexer), next; token.kind != TOKEN_END; last = token, token = next) {
        next = lexer_next(&lexer);
        track_type(&types, last, token, next);
        Wide bits;
        if (token.kind != TOKEN_FLOAT || !types.format || float_is_in_syntax(token.text, types.format, syntax) ||
            !float_parse(token.text, types.format, &bits))
            continue;
        buffer_append(&out, span_between(copied, token.text.data));
        if (token.text.data == span_end(last.text) && last.kind != TOKEN_PUNCTUATION)
            buffer_putc(&out, ' '); /* float+inf */
        float_write(&out, types.format, bits, syntax);
        copied = span_end(token.text);
    }
    arena_free(&types.arena);
    if (!out.length)
        return text;
    buffer_append(&out, span_between(copied, span_end(text)));
    return buffer_take(arena, &out);
}

#include "campaign/cases/clone.h"

#include "campaign/reduce/entities.h"
#include "core/text/lexer.h"

static Span without(Arena *arena, const CutRule *rule, Span text) {
    Spans cuts = rule->find(arena, text);
    Buffer rest = {0};
    cuts_apply(text, cuts.items, cuts.count, &rest);
    return buffer_take(arena, &rest);
}

Span clone_prepare(Arena *arena, Span text) {
    text = span_find(text, "comdat") ? without(arena, &cut_comdats, text) : text;
    return span_find(text, "!dbg") ? without(arena, &cut_debug_info, text) : text;
}

/* The word after "define". */
static Span linkage_of(const Entity *definition) {
    Lexer lexer = lexer_start(definition->text);
    lexer_next(&lexer);
    return lexer_next(&lexer).text;
}

bool definition_is_external(const Entity *definition) {
    return !span_is_listed(linkage_of(definition), " internal private available_externally ");
}

void definition_write_clone(const Entity *definition, Span name, Buffer *out) {
    Span linkage = linkage_of(definition), rest = definition->text;
    buffer_putc(out, '\n');
    if (span_starts_with(linkage, "linkonce")) {
        buffer_puts(out, "define");
        rest = span_between(span_end(linkage), span_end(rest));
    }
    Lexer lexer = lexer_start(rest);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (token.kind != TOKEN_GLOBAL || !span_equal(token.text, definition->name))
            continue;
        buffer_append(out, span_between(rest.data, token.text.data + 1));
        buffer_append(out, name);
        rest = span_between(lexer.next, span_end(rest));
    }
    buffer_append(out, rest);
    buffer_putc(out, '\n');
}

#include "core/text/upgrade/rewrite.h"

#include "core/ir/ops.h"

#include <stdlib.h>

Rewrite rewrite_start(Arena *arena, Span text) {
    Rewrite rewrite = {.arena = arena, .text = text.length ? text : SPAN("")};
    uint32_t count = 0; /* counted first, since vectors that grow would take twice the memory */
    for (Lexer counter = lexer_start(rewrite.text); lexer_next(&counter).kind != TOKEN_END;)
        count++;
    rewrite.tokens.items = ARENA_ARRAY(arena, Token, rewrite.tokens.capacity = count);
    rewrite.partners.items = ARENA_ARRAY(arena, uint32_t, rewrite.partners.capacity = count);
    Numbers open = {0};
    Lexer lexer = lexer_start(rewrite.text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        uint32_t at = rewrite.tokens.count;
        VECTOR_PUSH(arena, rewrite.tokens, token);
        VECTOR_PUSH(arena, rewrite.partners, at);
        if (token_nesting(token) > 0) {
            VECTOR_PUSH(arena, open, at);
        } else if (token_nesting(token) < 0 && open.count) {
            rewrite.partners.items[at] = VECTOR_POP(open);
            rewrite.partners.items[rewrite.partners.items[at]] = at;
        }
    }
    return rewrite;
}

/* Orders edits by position. At one position, a pure insertion comes before a replacement. */
static int compare_edits(const void *left, const void *right) {
    const Replacement *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if ((a->start == a->end) != (b->start == b->end))
        return a->start == a->end ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

void rewrite_finish(Rewrite *rewrite, Buffer *out) {
    if (rewrite->edits.count)
        qsort(rewrite->edits.items, rewrite->edits.count, sizeof(Replacement), compare_edits);
    size_t done = 0;
    for (uint32_t i = 0; i < rewrite->edits.count; i++) {
        const Replacement *edit = &rewrite->edits.items[i];
        bool extends_a_drop = !edit->text.length && edit->end > done;
        if (edit->start < done && !extends_a_drop)
            continue;
        if (edit->start > done)
            buffer_append(out, span_slice(rewrite->text, done, edit->start));
        buffer_append(out, edit->text);
        done = edit->end;
    }
    buffer_append(out, span_slice(rewrite->text, done, rewrite->text.length));
}

bool word_among(const Rewrite *rewrite, uint32_t at, const char *words) {
    Token token = token_at(rewrite, at);
    if (token.kind != TOKEN_WORD)
        return false;
    for (const char *next = words; (next = strchr(next + 1, token.text.data[0]));)
        if (next[-1] == ' ' && strncmp(next, token.text.data, token.text.length) == 0 && next[token.text.length] == ' ')
            return true;
    return false;
}

Span range_text(const Rewrite *rewrite, Range range) {
    Span first = token_at(rewrite, range.first).text, last = token_at(rewrite, range.end - 1).text;
    return (Span){first.data, range.end > range.first ? (size_t)(last.data + last.length - first.data) : 0};
}

static void add_edit(Rewrite *rewrite, const char *start, const char *end, const char *text) {
    Replacement edit = {(uint32_t)(start - rewrite->text.data), (uint32_t)(end - rewrite->text.data),
                        rewrite->edits.count, span_of(text)};
    VECTOR_PUSH(rewrite->arena, rewrite->edits, edit);
}

void rewrite_replace(Rewrite *rewrite, Range range, const char *text) {
    Span old = range_text(rewrite, range);
    add_edit(rewrite, old.data, old.data + old.length, text);
}

void rewrite_word(Rewrite *rewrite, uint32_t at, const char *text) {
    rewrite_replace(rewrite, (Range){at, at + 1}, text);
}

void rewrite_before(Rewrite *rewrite, uint32_t at, const char *text) {
    rewrite_replace(rewrite, (Range){at, at}, text);
}

void rewrite_after(Rewrite *rewrite, uint32_t at, const char *text) {
    Span token = token_at(rewrite, at).text;
    add_edit(rewrite, token.data + token.length, token.data + token.length, text);
}

static bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

void rewrite_drop(Rewrite *rewrite, Range range) {
    Span old = range_text(rewrite, range);
    const char *start = old.data, *end = old.data + old.length, *limit = rewrite->text.data + rewrite->text.length;
    const char *line_start = start, *line_end = end;
    while (line_start > rewrite->text.data && is_blank(line_start[-1]))
        line_start--;
    while (line_end < limit && is_blank(*line_end))
        line_end++;
    if ((line_start == rewrite->text.data || line_start[-1] == '\n') && line_end < limit && *line_end == '\n')
        add_edit(rewrite, line_start, line_end + 1, "");
    else
        add_edit(rewrite, start, line_start < start ? line_end : end, "");
}

uint32_t after_group(const Rewrite *rewrite, uint32_t at) {
    uint32_t partner = partner_of(rewrite, at);
    return (partner > at ? partner : at) + 1;
}

bool type_starts_at(const Rewrite *rewrite, uint32_t at) {
    Token token = token_at(rewrite, at);
    if (token.kind != TOKEN_WORD)
        return token.kind == TOKEN_LOCAL || (token_nesting(token) > 0 && !token_is(token, '('));
    return (token.text.length > 1 && token.text.data[0] == 'i' && token.text.data[1] >= '0' &&
            token.text.data[1] <= '9') ||
           word_among(rewrite, at,
                      " void half bfloat float double ptr label metadata token x86_fp80 fp128 ppc_fp128 x86_mmx x86_amx"
                      " opaque target ");
}

bool opcode_at(const Rewrite *rewrite, uint32_t at) {
    Token token = token_at(rewrite, at);
    for (Op op = 0; token.kind == TOKEN_WORD && op < OP_COUNT; op++)
        if (span_equal(op_table[op].keyword, token.text))
            return true;
    return word_among(rewrite, at, " tail musttail notail volatile unwind malloc free getresult end uselistorder ");
}

/* LLVM 2 wrote a function type's attributes before its star. */
static bool is_function_type_attribute(const Rewrite *rewrite, uint32_t at) {
    return word_among(rewrite, at, " zext sext zeroext signext inreg nounwind noreturn readonly readnone ") &&
           mark_at(rewrite, at - 1, ')') && mark_at(rewrite, at + 1, '*');
}

uint32_t after_type(const Rewrite *rewrite, uint32_t at) {
    if (!type_starts_at(rewrite, at))
        return at;
    at = after_group(rewrite, at);
    while (mark_at(rewrite, at, '*') || mark_at(rewrite, at, '(') || word_at(rewrite, at, "addrspace") ||
           is_function_type_attribute(rewrite, at))
        at = after_group(rewrite, at);
    return at;
}

uint32_t type_start(const Rewrite *rewrite, uint32_t last) {
    while (last && (mark_at(rewrite, last, '*') || mark_at(rewrite, last, ')') || word_at(rewrite, last, "addrspace") ||
                    is_function_type_attribute(rewrite, last))) {
        uint32_t opening = partner_of(rewrite, last);
        last = opening ? opening - 1 : 0;
    }
    if (token_at(rewrite, last).kind == TOKEN_INTEGER && span_is(token_at(rewrite, last - 1).text, "\\"))
        return last - 1; /* LLVM 2's reference to an enclosing type */
    return partner_of(rewrite, last) < last ? partner_of(rewrite, last) : last;
}

uint32_t after_value(const Rewrite *rewrite, uint32_t at) {
    enum { MOST_WORDS = 5 };
    bool is_asm = word_at(rewrite, at, "asm");
    if (word_at(rewrite, at, "c"))
        return at + 2;
    if (!is_asm && !opcode_at(rewrite, at) && !word_among(rewrite, at, " blockaddress splat "))
        return after_group(rewrite, at);
    for (int words = 0; words < MOST_WORDS && token_at(rewrite, at).kind == TOKEN_WORD; words++)
        at++;
    return is_asm ? at + 3 : after_group(rewrite, at);
}

uint32_t after_item(const Rewrite *rewrite, uint32_t at) {
    while (at < rewrite->tokens.count && !mark_at(rewrite, at, ',') && token_nesting(token_at(rewrite, at)) >= 0)
        at = after_group(rewrite, at);
    return at;
}

uint32_t after_entity(const Rewrite *rewrite, uint32_t at) {
    do
        at = after_group(rewrite, at);
    while (at < rewrite->tokens.count &&
           (!mark_at(rewrite, at + 1, '=') || token_at(rewrite, at).kind == TOKEN_STRING) &&
           !word_among(rewrite, at, " define declare attributes module target uselistorder implementation "));
    return at;
}

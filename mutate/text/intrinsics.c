/* Text mutations of intrinsics. A call always agrees with its declaration, so that the parser goes on to upgrade it and
 * the verifier to check it, whatever the intrinsic's true signature. */
#include "mutate/text/grammar.h"

enum { MOST_ARGUMENTS = 6 };

static bool is_intrinsic(const Sheet *sheet, uint32_t index) {
    Token token = token_at(sheet, index);
    return token.kind == TOKEN_GLOBAL && span_starts_with(token.text, "@llvm.") &&
           token_is(token_at(sheet, index + 1), '(');
}

static Span any_intrinsic(Draft *draft) {
    const Sheet *donor = draft->donor_text.length && choice_percent(draft->choice, 20) ? draft_donor(draft) : NULL;
    uint32_t index = donor ? sheet_pick(donor, draft->choice, is_intrinsic) : NOWHERE;
    return index != NOWHERE ? token_at(donor, index).text : grammar_expand(draft, "@llvm.$intrinsic~$overload~");
}

static const char *argument_pattern(Span type) {
    if (span_is(type, "metadata"))
        return "$T $wrapped";
    if (span_is(type, "token"))
        return "$T none";
    return span_is(type, "ptr") ? "$T $pointer_value" : span_starts_with(type, "i") ? "$T $number" : "$T $any";
}

/* A type often repeats, as it does in most true signatures. */
static void write_signature(Draft *draft, Span result, Buffer *parameters, Buffer *arguments) {
    Span type = result;
    for (uint32_t i = 0, count = choice_below(draft->choice, MOST_ARGUMENTS + 1); i < count; i++) {
        if (span_is(type, "void") || choice_percent(draft->choice, 55))
            type = grammar_expand(draft, "$intrinsic_type");
        buffer_puts(parameters, i ? ", " : "");
        buffer_append(parameters, type);
        buffer_puts(arguments, i ? ", " : "");
        buffer_append(arguments, grammar_expand_typed(draft, argument_pattern(type), type));
    }
}

static Span joined(Draft *draft, const char *start, Span result, Span name, Buffer *list) {
    return span_of(arena_printf(draft->scratch, "%s%.*s %.*s(%s)", start, SPAN_ARGS(result), SPAN_ARGS(name),
                                buffer_string(list)));
}

bool retext_call_intrinsic(Draft *draft) {
    uint32_t index = draft_pick(draft, starts_instruction);
    Span name = any_intrinsic(draft);
    Span result = choice_percent(draft->choice, 30) ? SPAN("void") : grammar_expand(draft, "$intrinsic_result");
    Buffer parameters = {0}, arguments = {0};
    write_signature(draft, result, &parameters, &arguments);
    Span start = grammar_expand(draft, span_is(result, "void") ? "call " : "%v$N = call ");
    Span call = joined(draft, start.data, result, name, &arguments);
    if (choice_percent(draft->choice, 10))
        call = arena_concat(draft->scratch, call, grammar_expand(draft, " $bundles"));
    if (index == NOWHERE)
        draft_insert_line(draft, NOWHERE, grammar_expand(draft, "define void @f$N() {"));
    draft_insert_line(draft, index, call);
    if (index == NOWHERE)
        draft_insert_line(draft, NOWHERE, SPAN("ret void\n}"));
    draft_insert_line(draft, NOWHERE, joined(draft, "declare ", result, name, &parameters));
    buffer_free(&parameters);
    buffer_free(&arguments);
    return true;
}

static bool is_declared_function(const Sheet *sheet, uint32_t index) {
    if (token_at(sheet, index).kind != TOKEN_GLOBAL || !token_is(token_at(sheet, index + 1), '('))
        return false;
    return is_intrinsic(sheet, index) || token_is_word(token_at(sheet, line_start(sheet, index)), "declare");
}

bool retext_rename_intrinsic(Draft *draft) {
    const Sheet *sheet = &draft->sheet;
    uint32_t index = draft_pick(draft, is_declared_function);
    if (index == NOWHERE)
        return false;
    Span old = token_at(sheet, index).text, new = any_intrinsic(draft);
    for (uint32_t at = 0; at < sheet->pieces.count; at++)
        if (span_equal(token_at(sheet, at).text, old))
            draft_replace(draft, at, at + 1, new);
    return true;
}

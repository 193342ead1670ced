/* The rules that give LLVM 23's flags, attributes, metadata and directives a form that LLVM 22 reads. */
#include "core/text/backport.h"

#include "core/text/backport/atomics.h"
#include "core/text/upgrade/rewrite.h"

/* A rule gets the index of its keyword, and returns whether it lost something. */
typedef bool Rule(Rewrite *rewrite, uint32_t at);

/* Empty if the word has no brackets after it. */
static Range arguments_of(const Rewrite *rewrite, uint32_t at) {
    return (Range){at + 1, mark_at(rewrite, at + 1, '(') ? after_group(rewrite, at + 1) : at + 1};
}

static bool drop_fast_math(Rewrite *rewrite, uint32_t at) {
    uint32_t end = at + 1;
    while (word_among(rewrite, end, " fast reassoc nnan ninf nsz arcp contract afn "))
        end++;
    if (end > at + 1)
        rewrite_drop(rewrite, (Range){at + 1, end});
    return end > at + 1;
}

/* Drops an attribute that has an argument in LLVM 23 alone. */
static bool drop_with_argument(Rewrite *rewrite, uint32_t at) {
    Range arguments = arguments_of(rewrite, at);
    if (arguments.end > arguments.first)
        rewrite_drop(rewrite, (Range){at, arguments.end});
    return arguments.end > arguments.first;
}

/* LLVM passes over a string attribute that it does not know. Dropping the word could leave an empty group. */
static bool quote_attribute(Rewrite *rewrite, uint32_t at) {
    rewrite_word(rewrite, at, arena_printf(rewrite->arena, "\"%.*s\"", SPAN_ARGS(token_at(rewrite, at).text)));
    return true;
}

static bool spell_out_target_memory(Rewrite *rewrite, uint32_t at) {
    if (word_among(rewrite, at + 1, " none read write readwrite "))
        rewrite_word(
            rewrite, at,
            arena_printf(rewrite->arena, "target_mem0: %.*s, target_mem1:", SPAN_ARGS(token_at(rewrite, at + 1).text)));
    return false;
}

static Span denormal_mode(const Rewrite *rewrite, uint32_t at) {
    return word_at(rewrite, at, "preservesign")   ? SPAN("preserve-sign")
           : word_at(rewrite, at, "positivezero") ? SPAN("positive-zero")
                                                  : token_at(rewrite, at).text;
}

/* denormal_fpenv(OUTPUT|INPUT, float: MODE) was two string attributes. */
static bool spell_denormals(Rewrite *rewrite, uint32_t at) {
    Range arguments = arguments_of(rewrite, at);
    Buffer text = {0};
    for (uint32_t item = arguments.first + 1; item + 1 < arguments.end; item = after_item(rewrite, item) + 1) {
        bool for_float = token_at(rewrite, item).kind == TOKEN_LABEL;
        uint32_t output = item + for_float, input = mark_at(rewrite, output + 1, '|') ? output + 2 : output;
        buffer_printf(&text, "%s\"denormal-fp-math%s\"=\"%.*s,%.*s\"", text.length ? " " : "", for_float ? "-f32" : "",
                      SPAN_ARGS(denormal_mode(rewrite, output)), SPAN_ARGS(denormal_mode(rewrite, input)));
    }
    if (text.length)
        rewrite_replace(rewrite, (Range){at, arguments.end}, buffer_take(rewrite->arena, &text).data);
    return false;
}

/* "module asm(PROPERTIES) LINE LINE" becomes a "module asm" for each line. */
static bool split_module_asm(Rewrite *rewrite, uint32_t at) {
    if (!word_at(rewrite, at + 1, "asm"))
        return false;
    Range properties = arguments_of(rewrite, at + 1);
    uint32_t end = properties.end;
    while (token_at(rewrite, end).kind == TOKEN_STRING)
        end++;
    if (end <= at + 3)
        return false;
    Buffer text = {0};
    for (uint32_t line = properties.end; line < end; line++)
        buffer_printf(&text, "%smodule asm %.*s", text.length ? "\n" : "", SPAN_ARGS(token_at(rewrite, line).text));
    rewrite_replace(rewrite, (Range){at, end}, buffer_take(rewrite->arena, &text).data);
    return properties.end > properties.first;
}

static const char hints_lost[] = "attributes that are new in LLVM 23 lost their effect";
static const char flags_lost[] = "the fast-math flags of sitofp and uitofp were dropped, since only LLVM 23 has them";

static const struct {
    Span keyword;
    Rule *rule;
    const char *loss;
} rules[] = {
    {SPAN_INIT("sitofp"), drop_fast_math, flags_lost},
    {SPAN_INIT("uitofp"), drop_fast_math, flags_lost},
    {SPAN_INIT("dead_on_return"), drop_with_argument, hints_lost},
    {SPAN_INIT("prefalign"), drop_with_argument, hints_lost},
    {SPAN_INIT("flatten"), quote_attribute, hints_lost},
    {SPAN_INIT("noipa"), quote_attribute, hints_lost},
    {SPAN_INIT("nooutline"), quote_attribute, hints_lost},
    {SPAN_INIT("target_mem:"), spell_out_target_memory, NULL},
    {SPAN_INIT("denormal_fpenv"), spell_denormals, NULL},
    {SPAN_INIT("module"), split_module_asm, "the target's properties were dropped from module asm"},
};

/* LLVM 23 lists a function's static variables and local types among its retained nodes, for which LLVM 22 would discard
 * all debug information. The shorter list is written in place, since other nodes may share the old one. */
static bool shorten_retained_nodes(Rewrite *rewrite, const Map *nodes, uint32_t at) {
    const Token *list = map_get(nodes, token_at(rewrite, at).text);
    uint32_t open = list ? (uint32_t)(list - rewrite->tokens.items) + 1 : 0;
    if (!list || !mark_at(rewrite, open, '{'))
        return false;
    Buffer kept = {0};
    bool shortened = false;
    for (uint32_t item = open + 1; item < partner_of(rewrite, open); item = after_item(rewrite, item) + 1) {
        const Token *node = map_get(nodes, token_at(rewrite, item).text);
        if (node && span_is_listed(node->text, " !DIGlobalVariableExpression !DICompositeType !DIDerivedType "))
            shortened = true;
        else
            buffer_printf(&kept, "%s%.*s", kept.length ? ", " : "",
                          SPAN_ARGS(range_text(rewrite, (Range){item, after_item(rewrite, item)})));
    }
    if (shortened)
        rewrite_word(rewrite, at, arena_printf(rewrite->arena, "!{%s}", buffer_string(&kept)));
    buffer_free(&kept);
    return shortened;
}

static bool backport_debug_info(Rewrite *rewrite) {
    Map nodes = {0}; /* the first token of each, after any "distinct" */
    for (uint32_t at = 0; at + 3 < rewrite->tokens.count; at++)
        if (token_at(rewrite, at).kind == TOKEN_METADATA && mark_at(rewrite, at + 1, '='))
            *map_slot(rewrite->arena, &nodes, token_at(rewrite, at).text) =
                &rewrite->tokens.items[at + 2 + word_at(rewrite, at + 2, "distinct")];
    bool lost = false;
    for (uint32_t at = 0; nodes.count && at < rewrite->tokens.count; at++)
        if (span_is(token_at(rewrite, at).text, "retainedNodes:"))
            lost |= shorten_retained_nodes(rewrite, &nodes, at + 1);
    return lost;
}

static Span apply_rules(Arena *arena, Span text, Strings *losses) {
    Arena scratch = {0};
    Rewrite rewrite = rewrite_start(&scratch, text);
    for (uint32_t at = 0; at < rewrite.tokens.count; at++)
        for (size_t i = 0; i < COUNT_OF(rules); i++)
            if (span_equal(rules[i].keyword, token_at(&rewrite, at).text) && rules[i].rule(&rewrite, at) && losses &&
                !strings_contain(*losses, rules[i].loss))
                VECTOR_PUSH(arena, *losses, rules[i].loss);
    if (backport_debug_info(&rewrite) && losses)
        VECTOR_PUSH(arena, *losses, "functions' static variables and local types were dropped from debug information");
    if (rewrite.edits.count) {
        Buffer out = {0};
        rewrite_finish(&rewrite, &out);
        text = buffer_take(arena, &out);
    }
    arena_free(&scratch);
    return text;
}

Span text_backport(Arena *arena, Span text, Strings *losses) {
    text = text_respell_floats(arena, text, FLOATS_OF_LLVM_22);
    return split_elementwise_atomics(arena, apply_rules(arena, text, losses));
}

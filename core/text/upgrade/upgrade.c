/* The stages of the upgrade, the table of rules, and the rules that only rename or drop a word. */
#include "core/text/upgrade.h"

#include "core/text/upgrade/upgrader.h"

static const char *const loss_messages[LOSS_COUNT] = {
    [LOSS_DEBUG_INFO] = "debug information was dropped, since LLVM no longer reads its format",
    [LOSS_UNWIND] = "each unwind instruction became unreachable, since nothing now throws without a runtime",
    [LOSS_LANDING_PADS] = "invokes were given landing pads that are cleanups, so they no longer catch exceptions",
    [LOSS_INITIALIZER] = "an initializer became zero, since LLVM no longer has a constant expression that it used",
    [LOSS_INRANGE] = "inrange marks in their old form were dropped",
    [LOSS_LIBRARIES] = "the list of dependent libraries was dropped",
};

static uint32_t drop(Upgrader *upgrader, uint32_t first, uint32_t end) {
    rewrite_drop(&upgrader->rewrite, (Range){first, end});
    return end - 1;
}

static uint32_t drop_word(Upgrader *upgrader, uint32_t at) { return drop(upgrader, at, at + 1); }

static bool in_body(const Upgrader *upgrader, uint32_t at) {
    return at > upgrader->body.first && at < upgrader->body.end;
}

/* Drops the word "metadata" from a node's definition. Since LLVM 3.6 it is written only in calls and declarations. */
static uint32_t upgrade_metadata_word(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (!mark_at(rewrite, at - 1, '=') || in_body(upgrader, at))
        return at;
    uint32_t end = after_group(rewrite, at + 2);
    for (uint32_t each = at; each < end; each++)
        if (word_at(rewrite, each, "metadata"))
            drop_word(upgrader, each);
    uint32_t last = end - 2;
    if (end == at + 9 && word_at(rewrite, last, "null") && token_at(rewrite, last - 2).kind == TOKEN_STRING)
        drop(upgrader, last - 1, last + 1); /* the root of a TBAA tree no longer names a parent */
    return at;
}

static uint32_t upgrade_visibility(Upgrader *upgrader, uint32_t at) {
    static const char local[] = " internal private linker_private linker_private_weak linker_private_weak_def_auto ";
    return word_among(&upgrader->rewrite, at - 1, local) ? drop_word(upgrader, at) : at;
}

static uint32_t upgrade_alignment(Upgrader *upgrader, uint32_t at) {
    const Rewrite *rewrite = &upgrader->rewrite;
    return span_is(token_at(rewrite, at + 1).text, "0") ? drop(upgrader, at - mark_at(rewrite, at - 1, ','), at + 2)
                                                        : at;
}

/* Moves unnamed_addr before a global's address space, which it followed until LLVM 3.5. */
static uint32_t upgrade_unnamed_address(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (!word_at(rewrite, at - 4, "addrspace") || !word_among(rewrite, at + 1, " global constant "))
        return at;
    rewrite_before(rewrite, at - 4, "unnamed_addr ");
    return drop_word(upgrader, at);
}

static uint32_t upgrade_comdat(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Token name = token_at(rewrite, at + 1);
    if (name.kind == TOKEN_COMDAT && !mark_at(rewrite, at + 2, '='))
        rewrite_replace(rewrite, (Range){at, at + 2},
                        arena_printf(rewrite->arena, "comdat(%.*s)", SPAN_ARGS(name.text)));
    return at;
}

static uint32_t upgrade_inrange(Upgrader *upgrader, uint32_t at) {
    if (mark_at(&upgrader->rewrite, at + 1, '('))
        return at;
    upgrader->losses |= 1 << LOSS_INRANGE;
    return drop_word(upgrader, at);
}

static uint32_t upgrade_libraries(Upgrader *upgrader, uint32_t at) {
    upgrader->losses |= 1 << LOSS_LIBRARIES;
    return drop(upgrader, at, after_group(&upgrader->rewrite, at + 2));
}

/* A stack alignment of 0 meant that none is given. */
static uint32_t upgrade_data_layout(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Span layout = token_at(rewrite, at + 2).text;
    const char *zero = span_find(layout, "-S0");
    if (zero && token_at(rewrite, at + 2).kind == TOKEN_STRING && (zero[3] == '-' || zero[3] == '"')) {
        size_t before = (size_t)(zero - layout.data);
        rewrite_word(
            rewrite, at + 2,
            arena_concat(rewrite->arena, span_slice(layout, 0, before), span_slice(layout, before + 3, layout.length))
                .data);
    }
    return at;
}

/* Only a struct may now be used before its definition, so an alias is spelled out there. */
static uint32_t upgrade_type_name(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (upgrader->body.end || mark_at(rewrite, at + 1, '*') || mark_at(rewrite, at + 1, '='))
        return at;
    Range body = resolve_type(upgrader, (Range){at, at + 1});
    bool is_struct = mark_at(rewrite, body.first + mark_at(rewrite, body.first, '<'), '{') &&
                     after_group(rewrite, body.first) == body.end;
    if (body.first > at && body.end > body.first && !is_struct && !word_at(rewrite, body.first, "opaque"))
        rewrite_word(rewrite, at, arena_string(rewrite->arena, range_text(rewrite, body)));
    return at;
}

static uint32_t upgrade_target(Upgrader *upgrader, uint32_t at) {
    return word_among(&upgrader->rewrite, at + 1, " endian pointersize ") ? drop(upgrader, at, at + 4) : at;
}

static bool is_unnamed_type(const Rewrite *rewrite, uint32_t at) {
    return word_at(rewrite, at, "type") && !mark_at(rewrite, at - 1, '=') && type_starts_at(rewrite, at + 1);
}

static uint32_t upgrade_type(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    if (is_unnamed_type(rewrite, at))
        rewrite_before(rewrite, at, arena_printf(rewrite->arena, "%%%u = ", upgrader->unnamed_types++));
    else
        upgrader->unnamed_types += token_is_numbered(token_at(rewrite, at - 2));
    return at;
}

static uint32_t upgrade_variable(Upgrader *upgrader, uint32_t at) {
    static const char modifiers[] = " internal private external weak linkonce common appending hidden thread_local ";
    Rewrite *rewrite = &upgrader->rewrite;
    uint32_t first = at;
    while (word_among(rewrite, first - 1, modifiers))
        first--;
    if (mark_at(rewrite, first - 1, '='))
        upgrader->unnamed_globals += token_is_numbered(token_at(rewrite, first - 2));
    else if (at >= upgrader->named_global_end && !in_body(upgrader, at))
        rewrite_before(rewrite, first, arena_printf(rewrite->arena, "@%u = ", upgrader->unnamed_globals++));
    return at;
}

static const struct {
    Span keyword;
    Rule *rule;
    const char *replacement; /* instead of a rule */
} rules[] = {
    {SPAN_INIT("load"), upgrade_load, NULL},
    {SPAN_INIT("getelementptr"), upgrade_element_pointer, NULL},
    {SPAN_INIT("volatile"), upgrade_volatile, NULL},
    {SPAN_INIT("add"), upgrade_arithmetic, NULL},
    {SPAN_INIT("sub"), upgrade_arithmetic, NULL},
    {SPAN_INIT("mul"), upgrade_arithmetic, NULL},
    {SPAN_INIT("bitcast"), upgrade_bitcast, NULL},
    {SPAN_INIT("vicmp"), upgrade_vector_compare, NULL},
    {SPAN_INIT("vfcmp"), upgrade_vector_compare, NULL},
    {SPAN_INIT("cmpxchg"), upgrade_cmpxchg, NULL},
    {SPAN_INIT("landingpad"), upgrade_landingpad, NULL},
    {SPAN_INIT("malloc"), upgrade_malloc, NULL},
    {SPAN_INIT("free"), upgrade_free, NULL},
    {SPAN_INIT("ret"), upgrade_return, NULL},
    {SPAN_INIT("unwind"), upgrade_unwind, NULL},
    {SPAN_INIT("define"), upgrade_function, NULL},
    {SPAN_INIT("declare"), upgrade_function, NULL},
    {SPAN_INIT("call"), upgrade_call, NULL},
    {SPAN_INIT("invoke"), upgrade_call, NULL},
    {SPAN_INIT("callbr"), upgrade_call, NULL},
    {SPAN_INIT("comdat"), upgrade_comdat, NULL},
    {SPAN_INIT("alias"), upgrade_alias, NULL},
    {SPAN_INIT("global"), upgrade_variable, NULL},
    {SPAN_INIT("constant"), upgrade_variable, NULL},
    {SPAN_INIT("metadata"), upgrade_metadata_word, NULL},
    {SPAN_INIT("hidden"), upgrade_visibility, NULL},
    {SPAN_INIT("protected"), upgrade_visibility, NULL},
    {SPAN_INIT("align"), upgrade_alignment, NULL},
    {SPAN_INIT("unnamed_addr"), upgrade_unnamed_address, NULL},
    {SPAN_INIT("inrange"), upgrade_inrange, NULL},
    {SPAN_INIT("deplibs"), upgrade_libraries, NULL},
    {SPAN_INIT("datalayout"), upgrade_data_layout, NULL},
    {SPAN_INIT("target"), upgrade_target, NULL},
    {SPAN_INIT("type"), upgrade_type, NULL},
    {SPAN_INIT("implementation"), drop_word, NULL},
    {SPAN_INIT("begin"), NULL, "{"},
    {SPAN_INIT("end"), NULL, "}"},
    {SPAN_INIT("getresult"), NULL, "extractvalue"},
    {SPAN_INIT("singlethread"), NULL, "syncscope(\"singlethread\")"},
    {SPAN_INIT("linker_private"), NULL, "private"},
    {SPAN_INIT("linker_private_weak"), NULL, "private"},
    {SPAN_INIT("linker_private_weak_def_auto"), NULL, "private"},
    {SPAN_INIT("linkonce_odr_auto_hide"), NULL, "linkonce_odr"},
    {SPAN_INIT("address_safety"), NULL, "sanitize_address"},
    {SPAN_INIT("thread_safety"), NULL, "sanitize_thread"},
    {SPAN_INIT("uninitialized_checks"), NULL, "sanitize_memory"},
    {SPAN_INIT("x86_64_win64cc"), NULL, "win64cc"},
    {SPAN_INIT("x86_cdeclmethodcc"), NULL, "x86_thiscallcc"},
};

static uint32_t apply_rule(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Token token = token_at(rewrite, at);
    if (token.kind == TOKEN_GLOBAL)
        return upgrade_global(upgrader, at);
    if (token.kind == TOKEN_LOCAL)
        return upgrade_type_name(upgrader, at);
    if (token.kind == TOKEN_METADATA)
        return upgrade_metadata(upgrader, at);
    if (token.kind == TOKEN_STRING && in_body(upgrader, at) && mark_at(rewrite, at + 1, '=') &&
        opcode_at(rewrite, at + 2))
        rewrite_before(rewrite, at, "%"); /* LLVM 2.0 quoted a result's name with no sigil */
    for (size_t i = 0; token.kind == TOKEN_WORD && i < COUNT_OF(rules); i++) {
        if (!span_equal(rules[i].keyword, token.text))
            continue;
        if (rules[i].rule)
            return rules[i].rule(upgrader, at);
        rewrite_word(rewrite, at, rules[i].replacement);
    }
    return at;
}

static void remember(Rewrite *rewrite, Map *map, Span name, Range range) {
    *map_slot(rewrite->arena, map, name) = arena_grow(rewrite->arena, &range, sizeof range, sizeof range);
}

static bool marks_old_debug_info(const Rewrite *rewrite, uint32_t at) {
    Span text = token_at(rewrite, at).text;
    return (word_at(rewrite, at, "metadata") && mark_at(rewrite, at - 1, '=')) ||
           (token_at(rewrite, at).kind == TOKEN_METADATA && span_starts_with(text, "!MD") &&
            mark_at(rewrite, at + 1, '(')) ||
           span_starts_with(text, "\"0x11\\00") || span_is(text, "subprograms:") || span_is(text, "variables:") ||
           span_is(text, "DW_TAG_arg_variable") || span_is(text, "DW_TAG_auto_variable") ||
           span_is(text, "@llvm.dbg.stoppoint") || span_is(text, "@llvm.dbg.func.start") ||
           (span_is(text, "@llvm.dbg.declare") && mark_at(rewrite, at + 2, '{'));
}

static bool marks_new_syntax(const Rewrite *rewrite, uint32_t at) {
    if (!word_among(rewrite, at, " load getelementptr "))
        return word_at(rewrite, at, "ptr");
    at += 1 + word_among(rewrite, at + 1, " inbounds volatile ");
    return mark_at(rewrite, after_type(rewrite, at + mark_at(rewrite, at, '(')), ',');
}

/* Notes what the rules must know in advance: the age of the syntax, the named types, and each function's result
 * type. */
static void scan_module(Upgrader *upgrader) {
    Rewrite *rewrite = &upgrader->rewrite;
    uint32_t unnamed = 0;
    for (uint32_t at = 0; at < rewrite->tokens.count; at++) {
        upgrader->has_old_debug_info |= marks_old_debug_info(rewrite, at);
        upgrader->has_new_syntax |= marks_new_syntax(rewrite, at);
        if (word_at(rewrite, at, "type")) {
            bool has_name = !is_unnamed_type(rewrite, at);
            Span name =
                has_name ? token_at(rewrite, at - 2).text : span_of(arena_printf(rewrite->arena, "%%%u", unnamed));
            unnamed += !has_name || token_is_numbered(token_at(rewrite, at - 2));
            remember(rewrite, &upgrader->type_bodies, name, type_range(rewrite, at + 1));
        } else if (word_among(rewrite, at, " define declare ")) {
            Range result;
            uint32_t name = find_function_name(rewrite, at, &result);
            remember(rewrite, &upgrader->results, token_at(rewrite, name).text, result);
        }
    }
}

static uint32_t upgrade_syntax(Arena *arena, Span text, Buffer *out) {
    Upgrader upgrader = {.rewrite = rewrite_start(arena, text)};
    scan_module(&upgrader);
    for (uint32_t at = 0; at < upgrader.rewrite.tokens.count; at++) {
        uint32_t last = apply_rule(&upgrader, at);
        at = last > at ? last : at;
    }
    rewrite_finish(&upgrader.rewrite, out);
    if (upgrader.needs_malloc && !map_get(&upgrader.results, SPAN("@malloc")))
        buffer_puts(out, "\ndeclare ptr @malloc(i64)\n");
    if (upgrader.needs_free && !map_get(&upgrader.results, SPAN("@free")))
        buffer_puts(out, "\ndeclare void @free(ptr)\n");
    return upgrader.losses;
}

/* From the end backwards, so that each outermost pointer is met before those within it. */
static void upgrade_pointers(Arena *arena, Span text, Buffer *out) {
    Rewrite rewrite = rewrite_start(arena, text);
    for (uint32_t at = rewrite.tokens.count; at-- > 0;) {
        if (word_at(&rewrite, at, "x86_mmx"))
            rewrite_word(&rewrite, at, "<1 x i64>");
        if (!mark_at(&rewrite, at, '*') || !at)
            continue;
        Range type = {type_start(&rewrite, at), at + 1};
        bool has_space = word_at(&rewrite, at - 4, "addrspace") && mark_at(&rewrite, at - 1, ')');
        Span last = token_at(&rewrite, at).text, next = token_at(&rewrite, at + 1).text;
        bool touches = next.data == last.data + 1 && token_at(&rewrite, at + 1).kind != TOKEN_PUNCTUATION;
        rewrite_replace(&rewrite, type,
                        has_space ? arena_printf(arena, "ptr %.*s", RANGE_ARGS(&rewrite, ((Range){at - 4, at})))
                        : touches ? "ptr "
                                  : "ptr");
        at = type.first;
    }
    rewrite_finish(&rewrite, out);
}

void text_upgrade(Arena *arena, Span text, Buffer *out, Strings *losses) {
    Arena scratch = {0};
    Buffer modern = {0}, opaque = {0};
    uint32_t lost = upgrade_syntax(&scratch, text, &modern);
    arena_free(&scratch);
    upgrade_pointers(&scratch, buffer_span(&modern), &opaque);
    arena_free(&scratch);
    lost |= upgrade_model(&scratch, buffer_span(&opaque), out);
    for (Loss loss = 0; losses && loss < LOSS_COUNT; loss++)
        if (lost >> loss & 1)
            VECTOR_PUSH(arena, *losses, loss_messages[loss]);
    buffer_free(&modern);
    buffer_free(&opaque);
    arena_free(&scratch);
}

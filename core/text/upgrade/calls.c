/* Rules for function headers and calls, which share their lists of parameters and attributes. */
#include "core/text/upgrade/upgrader.h"

enum { MOST_PREFIX_TOKENS = 64 };

static const char old_attributes[] = " zext sext zeroext signext inreg sret byval noalias nest ";

static bool prefix_at(const Rewrite *rewrite, uint32_t at, const char *prefix) {
    return span_starts_with(token_at(rewrite, at).text, prefix);
}

static uint32_t find_type(const Rewrite *rewrite, uint32_t at) {
    for (int steps = 0; steps < MOST_PREFIX_TOKENS && !type_starts_at(rewrite, at); steps++)
        at = after_group(rewrite, at);
    return at;
}

uint32_t find_function_name(const Rewrite *rewrite, uint32_t at, Range *result) {
    *result = type_range(rewrite, find_type(rewrite, at + 1));
    return result->end;
}

static const char *attribute_name(Rewrite *rewrite, uint32_t at) {
    if (word_among(rewrite, at, " zext sext "))
        return word_at(rewrite, at, "zext") ? "zeroext" : "signext";
    return arena_string(rewrite->arena, token_at(rewrite, at).text);
}

/* LLVM 2.0 put an argument's attributes after its value. Up to LLVM 11, attributes such as byval could leave out their
 * type. */
static void upgrade_parameter(Upgrader *upgrader, Range item) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range type = type_range(rewrite, item.first), pointee = pointee_of(upgrader, type);
    bool after_value = false;
    for (uint32_t at = type.end; at < item.end; at = after_group(rewrite, at)) {
        after_value |= token_at(rewrite, at).kind != TOKEN_WORD && !word_at(rewrite, at - 1, "align") &&
                       !word_at(rewrite, at - 1, "dereferenceable");
        if ((!word_among(rewrite, at, old_attributes) && !word_at(rewrite, at, "inalloca")) ||
            mark_at(rewrite, at + 1, '('))
            continue;
        const char *name = attribute_name(rewrite, at);
        if (word_among(rewrite, at, " sret byval inalloca ") && pointee.end)
            name = arena_printf(rewrite->arena, "%s(%.*s)", name, RANGE_ARGS(rewrite, pointee));
        after_value = after_value && at + 1 == item.end && !mark_at(rewrite, at - 1, ')') &&
                      token_at(rewrite, at - 1).kind != TOKEN_WORD && !word_at(rewrite, at - 2, "align");
        if (after_value)
            rewrite_after(rewrite, type.end - 1, arena_printf(rewrite->arena, " %s", name));
        rewrite_word(rewrite, at, after_value ? "" : name);
    }
}

static uint32_t split_list(const Rewrite *rewrite, uint32_t open, Range *items, uint32_t room) {
    uint32_t count = 0;
    for (uint32_t at = open + 1; at < partner_of(rewrite, open); at = after_item(rewrite, at) + 1, count++)
        if (count < room)
            items[count] = (Range){at, after_item(rewrite, at)};
    return count;
}

/* The alignment was an argument until LLVM 7, and the last one until 2.8 added the volatile flag. */
static void upgrade_memory_intrinsic(Rewrite *rewrite, uint32_t name, bool is_call) {
    bool is_set = prefix_at(rewrite, name, "@llvm.memset.");
    if ((!is_set && !prefix_at(rewrite, name, "@llvm.memcpy.") && !prefix_at(rewrite, name, "@llvm.memmove.")) ||
        span_find(token_at(rewrite, name).text, ".element."))
        return;
    Range items[5];
    uint32_t count = split_list(rewrite, name + 1, items, COUNT_OF(items));
    if ((count != 4 && count != 5) || !word_at(rewrite, items[3].first, "i32") ||
        span_find(token_at(rewrite, name).text, "pattern"))
        return;
    Span alignment = token_at(rewrite, items[3].end - 1).text;
    uint64_t number;
    for (uint32_t i = 0; is_call && span_to_number(alignment, &number) && number > 1 && i < 2u - is_set; i++)
        rewrite_after(rewrite, after_type(rewrite, items[i].first) - 1,
                      arena_printf(rewrite->arena, " align %.*s", SPAN_ARGS(alignment)));
    if (count == 5) {
        rewrite_drop(rewrite, (Range){items[3].first, items[4].first});
        return;
    }
    rewrite_replace(rewrite, items[3], is_call ? "i1 false" : "i1");
    const char *stem = is_set ? "memset" : prefix_at(rewrite, name, "@llvm.memcpy.") ? "memcpy.p0" : "memmove.p0";
    rewrite_word(
        rewrite, name,
        arena_printf(rewrite->arena, "@llvm.%s.p0.%.*s", stem, SPAN_ARGS(token_at(rewrite, items[2].first).text)));
}

/* The last argument, which chooses the data cache, came with LLVM 3. */
static void upgrade_prefetch(Rewrite *rewrite, uint32_t name, bool is_call) {
    if (prefix_at(rewrite, name, "@llvm.prefetch") && split_list(rewrite, name + 1, NULL, 0) == 3)
        rewrite_after(rewrite, partner_of(rewrite, name + 1) - 1, is_call ? ", i32 1" : ", i32");
}

static void upgrade_parameters(Upgrader *upgrader, uint32_t open) {
    Rewrite *rewrite = &upgrader->rewrite;
    for (uint32_t at = open + 1; at < partner_of(rewrite, open); at = after_item(rewrite, at) + 1)
        upgrade_parameter(upgrader, (Range){at, after_item(rewrite, at)});
}

/* An unnamed zext instruction may follow a call, and is told from the attribute by its operand. */
static bool is_trailing_attribute(const Rewrite *rewrite, uint32_t at, bool is_call) {
    Token token = token_at(rewrite, at);
    if (word_among(rewrite, at, " zext sext "))
        return !is_call || !word_at(rewrite, after_value(rewrite, after_type(rewrite, at + 1)), "to") ||
               !type_starts_at(rewrite, at + 1);
    if (token.kind == TOKEN_HASH)
        return token_is_numbered(token);
    return token.kind == TOKEN_WORD && !opcode_at(rewrite, at) &&
           !word_among(rewrite, at,
                       " to begin define declare attributes module target type personality prefix prologue ");
}

/* Moves the result's attributes before its type; until LLVM 3 they were written last. Returns the index after the
 * attributes. */
static uint32_t upgrade_trailing_attributes(Rewrite *rewrite, uint32_t at, uint32_t result, bool is_call) {
    for (; is_trailing_attribute(rewrite, at, is_call); at++) {
        if (word_among(rewrite, at, " zext sext zeroext signext inreg ")) {
            rewrite_before(rewrite, result, arena_printf(rewrite->arena, "%s ", attribute_name(rewrite, at)));
            rewrite_word(rewrite, at, "");
        } else if (mark_at(rewrite, at + 1, '(')) {
            if (word_at(rewrite, at, "notes"))
                rewrite_drop(rewrite, (Range){at, after_group(rewrite, at + 1)});
            at = partner_of(rewrite, at + 1);
        }
    }
    return at;
}

static bool is_old_debug_intrinsic(const Upgrader *upgrader, uint32_t name) {
    return upgrader->has_old_debug_info && prefix_at(&upgrader->rewrite, name, "@llvm.dbg.");
}

static void find_body(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    while (at < rewrite->tokens.count && !mark_at(rewrite, at, '{') && !word_among(rewrite, at, " begin define "))
        at = after_group(rewrite, at);
    upgrader->body = (Range){at, after_group(rewrite, at)};
    upgrader->has_personality = false;
    if (word_at(rewrite, at, "begin"))
        while (upgrader->body.end < rewrite->tokens.count &&
               !word_among(rewrite, upgrader->body.end - 1, " end define "))
            upgrader->body.end++;
}

uint32_t upgrade_function(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    uint32_t name = find_function_name(rewrite, at, &upgrader->result);
    if (token_at(rewrite, name).kind != TOKEN_GLOBAL || !mark_at(rewrite, name + 1, '('))
        return at;
    if (is_old_debug_intrinsic(upgrader, name)) {
        uint32_t end = after_group(rewrite, name + 1);
        while (is_trailing_attribute(rewrite, end, false))
            end++;
        rewrite_drop(rewrite, (Range){at, end});
        return end - 1;
    }
    upgrade_memory_intrinsic(rewrite, name, false);
    upgrade_prefetch(rewrite, name, false);
    upgrade_parameters(upgrader, name + 1);
    uint32_t end = upgrade_trailing_attributes(rewrite, after_group(rewrite, name + 1), upgrader->result.first, false);
    if (word_at(rewrite, at, "define"))
        find_body(upgrader, end);
    return at;
}

/* Until LLVM 3.7, "call R (A)* f" gave the callee's type. Now it would give the result's. */
static void upgrade_callee_type(Upgrader *upgrader, Range written) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range pointee = pointee_of(upgrader, written), function = resolve_type(upgrader, pointee);
    function.end -= function.end && token_at(rewrite, function.end - 1).kind == TOKEN_WORD &&
                    mark_at(rewrite, function.end - 2, ')');
    const Range *result = map_get(&upgrader->results, token_at(rewrite, written.end).text);
    if (upgrader->has_new_syntax || !pointee.end || !mark_at(rewrite, function.end - 1, ')') ||
        (result && span_equal(range_text(rewrite, *result), range_text(rewrite, written))))
        return;
    uint32_t open = partner_of(rewrite, function.end - 1);
    Buffer type = {0};
    buffer_printf(&type, "%.*s (", RANGE_ARGS(rewrite, ((Range){function.first, open})));
    for (uint32_t at = open + 1; at < function.end - 1; at = after_item(rewrite, at) + 1) {
        Range parameter = mark_at(rewrite, at, '.') ? (Range){at, at + 1} : type_range(rewrite, at);
        buffer_printf(&type, "%s%.*s", at > open + 1 ? ", " : "", RANGE_ARGS(rewrite, parameter));
    }
    rewrite_replace(rewrite, written, arena_printf(rewrite->arena, "%s)", buffer_string(&type)));
    buffer_free(&type);
}

static bool is_indirect(Span constraint) {
    return span_starts_with(constraint, "*") || span_starts_with(constraint, "=*");
}

static bool takes_argument(Span constraint) {
    return is_indirect(constraint) || (!span_starts_with(constraint, "=") && !span_starts_with(constraint, "~"));
}

/* Since LLVM 14 an operand that inline assembly takes by address states what is there. */
static void upgrade_asm_operands(Upgrader *upgrader, uint32_t open) {
    Rewrite *rewrite = &upgrader->rewrite;
    Span constraints = token_name(rewrite->arena, token_at(rewrite, open - 1));
    uint32_t at = open + 1;
    for (Span each; at < partner_of(rewrite, open) && span_next_field(&constraints, ',', &each);) {
        if (!takes_argument(each))
            continue;
        Range type = type_range(rewrite, at), pointee = pointee_of(upgrader, type);
        at = after_item(rewrite, at) + 1;
        if (is_indirect(each) && pointee.end && !span_find(range_text(rewrite, (Range){type.end, at}), "elementtype"))
            rewrite_after(rewrite, type.end - 1,
                          arena_printf(rewrite->arena, " elementtype(%.*s)", RANGE_ARGS(rewrite, pointee)));
    }
}

/* Whether the argument is the address of the block that "label %name" at `label` names. */
static bool is_address_of(const Rewrite *rewrite, Range argument, uint32_t label) {
    return word_at(rewrite, label, "label") && word_at(rewrite, argument.end - 6, "blockaddress") &&
           span_equal(token_at(rewrite, argument.end - 2).text, token_at(rewrite, label + 1).text);
}

/* Until LLVM 15 a callbr took the address of each indirect label as an argument. Now a "!i" constraint stands for it.
 * `to` is the index of that word. */
static void upgrade_asm_labels(Rewrite *rewrite, uint32_t open, uint32_t to) {
    Token string = token_at(rewrite, open - 1);
    if (string.kind != TOKEN_STRING || span_find(string.text, "!") || !mark_at(rewrite, to + 3, '['))
        return;
    uint32_t at = open + 1, close = partner_of(rewrite, open), first_label = to + 4, label = first_label;
    bool kept_any = false;
    Buffer written = {0};
    for (Span rest = span_slice(string.text, 1, string.text.length - 1), each; span_next_field(&rest, ',', &each);) {
        Range argument = {at, after_item(rewrite, at)};
        if (takes_argument(each) && at < close) {
            at = argument.end + 1;
            if (is_address_of(rewrite, argument, label)) {
                rewrite_drop(rewrite, (Range){argument.first - kept_any, argument.end + (!kept_any && at < close)});
                each = SPAN("!i");
                label += 3;
            } else {
                kept_any = true;
            }
        }
        buffer_printf(&written, "%s%.*s", written.length ? "," : "", SPAN_ARGS(each));
    }
    if (label > first_label)
        rewrite_word(rewrite, open - 1, arena_printf(rewrite->arena, "\"%s\"", buffer_string(&written)));
    buffer_free(&written);
}

uint32_t upgrade_call(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range written = type_range(rewrite, find_type(rewrite, at + 1));
    uint32_t callee = written.end, open = after_value(rewrite, callee);
    if (!mark_at(rewrite, open, '('))
        return at;
    uint32_t end = upgrade_trailing_attributes(rewrite, after_group(rewrite, open), written.first, true);
    if (is_old_debug_intrinsic(upgrader, callee)) {
        while (mark_at(rewrite, end, ',') && token_at(rewrite, end + 1).kind == TOKEN_METADATA)
            end = after_group(rewrite, end + 2 + mark_at(rewrite, end + 2, '!'));
        rewrite_drop(rewrite, (Range){instruction_start(rewrite, at), end});
        upgrader->losses |= 1 << LOSS_DEBUG_INFO;
        return end - 1;
    }
    upgrade_callee_type(upgrader, written);
    upgrade_memory_intrinsic(rewrite, callee, true);
    upgrade_prefetch(rewrite, callee, true);
    upgrade_parameters(upgrader, open);
    if (word_at(rewrite, callee, "asm"))
        upgrade_asm_operands(upgrader, open);
    if (word_at(rewrite, at, "callbr"))
        upgrade_asm_labels(rewrite, open, end);
    return at;
}

/* Rules for aliases, special globals and metadata. */
#include "core/text/upgrade/upgrader.h"

/* "alias internal T* @x" becomes "internal alias T, T* @x". */
uint32_t upgrade_alias(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    uint32_t first = at + 1;
    if (word_among(rewrite, first, " internal private weak weak_odr linkonce linkonce_odr external linker_private ")) {
        const char *linkage = word_at(rewrite, first, "linker_private")
                                  ? "private"
                                  : arena_string(rewrite->arena, token_at(rewrite, first).text);
        rewrite_before(rewrite, at - word_among(rewrite, at - 1, " hidden protected "),
                       arena_printf(rewrite->arena, "%s ", linkage));
        rewrite_drop(rewrite, (Range){first, first + 1});
        first++;
    }
    Range type = type_range(rewrite, first);
    if (word_at(rewrite, first, "bitcast") && mark_at(rewrite, first + 1, '(')) {
        uint32_t close = partner_of(rewrite, first + 1);
        type = (Range){type_start(rewrite, close - 1), close};
    }
    Range pointee = pointee_of(upgrader, type);
    if (pointee.end && !mark_at(rewrite, type.end, ','))
        rewrite_before(rewrite, first, arena_printf(rewrite->arena, "%.*s, ", RANGE_ARGS(rewrite, pointee)));
    return first - 1;
}

static bool is_pair(const Upgrader *upgrader, Range group) {
    const Rewrite *rewrite = &upgrader->rewrite;
    uint32_t comma = after_item(rewrite, group.first + 1);
    return mark_at(rewrite, group.first, '{') && mark_at(rewrite, comma, ',') &&
           after_item(rewrite, comma + 1) == group.end - 1;
}

/* The lists of constructors and destructors gained a third field in LLVM 3.5. */
static uint32_t upgrade_constructors(Upgrader *upgrader, uint32_t name) {
    Rewrite *rewrite = &upgrader->rewrite;
    uint32_t end = after_entity(rewrite, name);
    for (uint32_t at = name + 1; at < end; at++) {
        Range group = {at, after_group(rewrite, at)};
        if (mark_at(rewrite, at, '('))
            at = group.end - 1;
        if (!is_pair(upgrader, resolve_type(upgrader, group)))
            continue;
        if (token_at(rewrite, at + 2).kind == TOKEN_INTEGER && mark_at(rewrite, at, '{'))
            rewrite_after(rewrite, group.end - 2, ", ptr null");
        else
            rewrite_replace(rewrite, group, "{ i32, ptr, ptr }");
        at = group.end - 1;
    }
    return name;
}

uint32_t upgrade_global(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Span name = token_at(rewrite, at).text;
    if (!mark_at(rewrite, at + 1, '='))
        return at;
    uint32_t end = at + 2;
    while ((token_at(rewrite, end).kind == TOKEN_WORD && !type_starts_at(rewrite, end)) || mark_at(rewrite, end, '('))
        end = after_group(rewrite, end);
    upgrader->named_global_end = end;
    if (word_at(rewrite, at + 2, "dllimport") && !word_at(rewrite, at + 3, "external"))
        rewrite_before(rewrite, at + 2, "external ");
    return span_is(name, "@llvm.global_ctors") || span_is(name, "@llvm.global_dtors")
               ? upgrade_constructors(upgrader, at)
               : at;
}

/* Drops debug information. Plain metadata nodes stay, because nothing marks them as debug information once nothing
 * refers to them. */
uint32_t upgrade_metadata(Upgrader *upgrader, uint32_t at) {
    Rewrite *rewrite = &upgrader->rewrite;
    Span name = token_at(rewrite, at).text;
    Range range = {at, at};
    if (span_starts_with(name, "!llvm.dbg.") && mark_at(rewrite, at + 1, '='))
        range.end = after_group(rewrite, at + 3);
    else if (span_is(name, "!dbg") || (span_is(name, "!DIAssignID") && !mark_at(rewrite, at + 1, '(')))
        range =
            (Range){at - mark_at(rewrite, at - 1, ','), after_group(rewrite, at + 1 + mark_at(rewrite, at + 1, '!'))};
    else if (mark_at(rewrite, at + 1, '('))
        range.end = after_group(rewrite, at + 1);
    if (!upgrader->has_old_debug_info || range.end == at)
        return at;
    if (mark_at(rewrite, at + 1, '('))
        rewrite_replace(rewrite, range, "!{}");
    else
        rewrite_drop(rewrite, range);
    upgrader->losses |= 1 << LOSS_DEBUG_INFO;
    return range.end - 1;
}

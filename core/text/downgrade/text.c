/* Downgrading the parts of a module that exist only as text. Only hints are dropped, so the meaning stays. */
#include "core/text/downgrade/downgrader.h"
#include "core/text/upgrade/upgrader.h"

static const char after_13[] =
    " allocalign allockind allocptr captures coro_elide_safe dead_on_return dead_on_unwind"
    " disable_sanitizer_instrumentation fn_ret_thunk_extern initializes memory nocreateundeforpoison nodivergencesource"
    " noext nofpclass nosanitize_bounds optdebug presplitcoroutine range skipprofile writable ";

static const char after_3_6[] =
    " allocsize argmemonly dereferenceable_or_null dso_local dso_preemptable hot immarg inaccessiblemem_or_argmemonly"
    " inaccessiblememonly local_unnamed_addr mustprogress nocallback nofree nomerge noprofile norecurse nosync noundef"
    " null_pointer_is_valid speculatable vscale_range willreturn writeonly ";

static bool is_too_new(const Rewrite *rewrite, uint32_t at, Dialect dialect) {
    return word_among(rewrite, at, after_13) || (dialect == DIALECT_LEGACY && word_among(rewrite, at, after_3_6));
}

static uint32_t attribute_end(const Rewrite *rewrite, uint32_t at) {
    return mark_at(rewrite, at + 1, '(') ? after_group(rewrite, at + 1) : at + 1;
}

/* Adds a dummy attribute to a group that would lose all of its own. LLVM refuses an empty group, and ignores a string
 * attribute that it does not know. */
static void keep_group_filled(Rewrite *rewrite, uint32_t open, Dialect dialect) {
    uint32_t at = open + 1;
    while (is_too_new(rewrite, at, dialect))
        at = attribute_end(rewrite, at);
    if (mark_at(rewrite, at, '}'))
        rewrite_before(rewrite, at, "\"none\" ");
}

static uint32_t downgrade_token(Upgrader *upgrader, uint32_t at, Dialect dialect) {
    Rewrite *rewrite = &upgrader->rewrite;
    Range range = {at, at + 1};
    if (token_at(rewrite, at).kind == TOKEN_METADATA)
        return upgrade_metadata(upgrader, at);
    if (word_at(rewrite, at, "ptr")) {
        range.end = word_at(rewrite, at + 1, "addrspace") ? after_group(rewrite, at + 2) : at + 1;
        rewrite_word(rewrite, at, "i8");
        rewrite_after(rewrite, range.end - 1, "*");
    } else if (is_too_new(rewrite, at, dialect)) {
        range.end = attribute_end(rewrite, at);
        rewrite_drop(rewrite, range);
    } else if (word_at(rewrite, at, "uwtable") && mark_at(rewrite, at + 1, '(')) {
        rewrite_replace(rewrite, (Range){at, attribute_end(rewrite, at)}, "uwtable");
    } else if (word_at(rewrite, at, "attributes")) {
        keep_group_filled(rewrite, at + 3, dialect);
    } else if (word_at(rewrite, at, "source_filename") && dialect == DIALECT_LEGACY) {
        rewrite_drop(rewrite, (Range){at, at + 3});
    } else if (span_is(token_at(rewrite, at).text, "8") && mark_at(rewrite, at - 3, '!') &&
               token_at(rewrite, at + 3).kind == TOKEN_STRING) {
        rewrite_word(rewrite, at, "1"); /* a module flag's behaviour Min, which older LLVMs lack, becomes Error */
    }
    return range.end - 1;
}

/* An older LLVM cannot read newer debug information either, so the upgrade's rule for dropping it serves here too. */
void downgrade_text(Downgrader *downgrader, Span text, Buffer *out) {
    Upgrader upgrader = {.rewrite = rewrite_start(&downgrader->scratch, text), .has_old_debug_info = true};
    for (uint32_t at = 0; at < upgrader.rewrite.tokens.count; at++)
        at = downgrade_token(&upgrader, at, downgrader->dialect);
    rewrite_finish(&upgrader.rewrite, out);
}

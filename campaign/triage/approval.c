#include "campaign/triage/approval.h"

#include "campaign/triage/record.h"
#include "core/base/escape.h"
#include "harness/repro/script.h"

/* So that the rest of the message fits in a diagnostic. */
enum { LONGEST_ACTION = 600 };

Doubts finding_doubts(Arena *arena, const Toolchain *toolchain, const Finding *finding, unsigned uses) {
    Doubts doubts = {0};
    Reduction run;
    Span stored;
    if (!record_load(arena, finding, &run, &(Diagnostic){0}))
        return doubts;
    trust_doubt_recipe(arena, toolchain, run.recipe, &doubts);
    trust_doubt_case(arena, toolchain, run.recipe, run.text, &doubts);
    if (uses & USES_LLVM)
        trust_doubt_llvm(arena, toolchain, run.recipe, &doubts);
    if (uses & USES_TRANSLATION && record_translation(arena, finding, &run, &stored))
        trust_doubt_translation(arena, toolchain, run.recipe, stored, &doubts);
    return doubts;
}

bool finding_is_trusted(const Toolchain *toolchain, const Finding *finding, unsigned uses, Diagnostic *diagnostic) {
    Arena arena = {0};
    Doubts doubts = finding_doubts(&arena, toolchain, finding, uses);
    if (doubts.count) {
        Buffer word = {0}, shown = {0};
        script_word(finding->directory, &word);
        escape_line(&shown, buffer_take(&arena, &word));
        const char *action = doubts.items[0].action;
        bool whole = doubts.count == 1 && strlen(action) <= LONGEST_ACTION;
        diagnostic_fail(diagnostic, "it needs your approval to %.*s%s\n  if you trust it: phistress corpus approve %s",
                        LONGEST_ACTION, action, whole ? "" : "\n  and more, which 'corpus approve --dry-run' shows",
                        buffer_take(&arena, &shown).data);
    }
    arena_free(&arena);
    return !doubts.count;
}

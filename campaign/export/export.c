#include "campaign/export/export.h"

#include "campaign/export/bug_report.h"
#include "campaign/export/pair.h"
#include "campaign/report/homes.h"
#include "campaign/triage/approval.h"
#include "campaign/triage/record.h"
#include "core/base/file.h"
#include "core/interpreter/portable/known_answer.h"
#include "harness/repro/parts.h"

const Recipe *export_common_llvm(Arena *arena, Findings findings) {
    const Recipe *common = NULL;
    for (uint32_t i = 0; i < findings.count; i++) {
        const Recipe *recipe = record_recipe(arena, findings.items[i], &(Diagnostic){0});
        if (!recipe || !recipe->llvm)
            continue;
        if (common && strcmp(common->llvm, recipe->llvm) != 0)
            return NULL;
        common = recipe;
    }
    return common && file_exists(arena_printf(arena, "%s/opt", common->llvm)) ? common : NULL;
}

/* A copy whose tools are the user's own binaries that its steps run, where they are still there. */
static const Recipe *with_tools_in_use(Arena *arena, const Toolchain *toolchain, const Recipe *recipe) {
    Recipe *copy = recipe_copy(arena, recipe);
    copy->tools.count = 0;
    for (uint32_t i = 0; i < recipe->steps.count; i++) {
        const char *name = recipe->steps.items[i].words.items[0];
        const char *path = script_first_uses_tool(recipe, i) ? recipe_find_tool(arena, recipe, toolchain, name) : NULL;
        bool is_usual = path && span_is(span_or_empty(toolchain_find(arena, toolchain, name)), path);
        if (tool_paths_get(toolchain->overrides, name) ? path != NULL
                                                       : path && !is_usual && tool_paths_get(recipe->tools, name))
            VECTOR_PUSH(arena, copy->tools, (ToolPath){name, path});
    }
    return copy;
}

static Span test_text(Arena *arena, const Toolchain *toolchain, const BugReport *report) {
    Buffer text = {0};
    Repro repro = {with_tools_in_use(arena, toolchain, report->recipe), record_failure(report->finding),
                   record_limits(report->finding, (Limits){0})};
    repro.failure.signature = paths_hidden(arena, span_of(repro.failure.signature)).data;
    LitTest test = {&repro, report->input, homes_hidden(arena, report->facts.log, HOMES_IN_CASE),
                    bug_report_warning(report)};
    script_lit(&test, &text);
    return buffer_take(arena, &text);
}

/* What the test's first step reads. A stored translation is taken only if it is approved. */
static bool load_input(Arena *arena, const Toolchain *toolchain, const Finding *finding, const Reduction *run,
                       Export *exported, Span *input, Diagnostic *diagnostic) {
    if (record_translation(arena, finding, run, input)) {
        if (finding_is_trusted(toolchain, finding, USES_TRANSLATION, diagnostic))
            return true;
        exported->remark = arena_printf(arena, "translating a finding's case afresh: %s", diagnostic->message);
    }
    /* A program may compute its answer from a path, which must then stay. */
    Span hidden = homes_hidden(arena, run->text, HOMES_IN_CASE);
    bool stays = span_equal(hidden, run->text) || (recipe_needs_answer(run->recipe) && !answer_holds(arena, hidden));
    Buffer translation = {0};
    bool translated = recipe_translate(run->recipe, stays ? run->text : hidden, &translation, diagnostic);
    *input = buffer_take(arena, &translation);
    return translated;
}

static Span in_hexadecimal(Arena *arena, Span bytes) {
    enum { BYTES_IN_A_LINE = 48 };
    Buffer text = {0};
    for (size_t i = 1; i <= bytes.length; i++)
        buffer_printf(&text, i % BYTES_IN_A_LINE && i < bytes.length ? "%02X" : "%02X\n", (uint8_t)bytes.data[i - 1]);
    return buffer_take(arena, &text);
}

bool export_finding(Arena *arena, const Compilers *compilers, const Finding *finding, const char *id, Export *exported,
                    Diagnostic *diagnostic) {
    const Toolchain *toolchain = compilers->toolchain;
    BugReport report = {.finding = finding};
    Reduction run;
    *exported = (Export){.pair = {.name = arena_printf(arena, "%s.alive2", id)}};
    if (!record_load(arena, finding, &run, diagnostic) || !finding_is_trusted(toolchain, finding, 0, diagnostic) ||
        !load_input(arena, toolchain, finding, &run, exported, &report.input, diagnostic))
        return false;
    report.recipe = run.recipe;
    report.input = recipe_reads_binary(run.recipe) ? in_hexadecimal(arena, report.input) : report.input;
    report.facts = facts_gather(arena, compilers, finding, &run);
    if (finding->counterexample)
        exported->pair.bytes = pair_text(arena, report.input, homes_hidden(arena, report.facts.log, HOMES_IN_CASE));
    report.pair_name = exported->pair.bytes.length ? exported->pair.name : NULL;
    exported->warning = bug_report_warning(&report);
    exported->test = (FindingFile){arena_printf(arena, "%s%s", id, recipe_extension(run.recipe)),
                                   test_text(arena, toolchain, &report)};
    exported->report = (FindingFile){arena_printf(arena, "%s.md", id), bug_report_text(arena, &report)};
    return true;
}

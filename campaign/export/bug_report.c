#include "campaign/export/bug_report.h"

#include "campaign/report/homes.h"
#include "campaign/triage/rank.h"
#include "core/base/escape.h"
#include "core/base/figure.h"
#include "core/base/file.h"
#include "core/base/version.h"
#include "core/emit/emit.h"
#include "core/ir/answer.h"
#include "harness/oracle/counterexample.h"
#include "harness/recipe/pipeline.h"
#include "harness/repro/script.h"

enum { SHOWN_LOG_LINES = 40, LONGEST_LOG_LINE = 200, LARGEST_SHOWN_CASE = 48 << 10 };

static const char *const symptoms[FINDING_KIND_COUNT] = {
    [FINDING_CRASH] = "The compiler crashes on the case below.",
    [FINDING_VERIFIER] = "The case below is valid, but the compiler's own verifier rejects what a pass makes of it.",
    [FINDING_WRONG_RESULT] = "The program below has no undefined behaviour, and is miscompiled.",
    [FINDING_HANG] = "The compiler does not finish on the case below.",
    [FINDING_MEMORY] = "The compiler uses memory without bound on the case below.",
    [FINDING_SLOW] = "The compiler's time or memory grows faster than its input on cases of the shape below.",
    [FINDING_ACCEPTS_INVALID] = "The case below is not valid IR, and LLVM accepts it.",
    [FINDING_REJECTS_VALID] = "LLVM accepts the case below, and then cannot read what it writes for it.",
};

static const char symptom_of_comparison[] =
    "opt miscompiles the function below: on one input, what it makes does not refine what it was given.";

typedef struct {
    Arena *arena;
    const BugReport *report;
    Buffer out;
} Page;

static void put_code(Page *page, const char *before, Span text, const char *after) {
    buffer_puts(&page->out, before);
    escape_markdown_span(&page->out, paths_hidden(page->arena, text));
    buffer_puts(&page->out, after);
}

static void put_list(Page *page, const char *label, Strings items) {
    for (uint32_t i = 0; i < items.count; i++)
        put_code(page, i ? ", " : label, span_of(items.items[i]), i + 1 == items.count ? "\n" : "");
}

static void put_versions(Page *page) {
    const Finding *finding = page->report->finding;
    const Strings *versions = page->report->facts.versions;
    if (finding->compiler)
        put_code(page, "- Found with: ", span_of(finding->compiler), "\n");
    put_list(page, "- Fails on: ", versions[FAILURE_SAME]);
    put_list(page, "- Fails in another way on: ", versions[FAILURE_DIFFERENT]);
    put_list(page, "- Passes on: ", versions[FAILURE_GONE]);
    put_list(page, "- Could not be tried on: ", versions[FAILURE_UNTESTED]);
    if (finding_mark(finding)) {
        Finding nameless = *finding;
        nameless.baseline.llvm = NULL;
        put_code(page, "- Baseline: ", span_of(finding_mark_text(page->arena, &nameless)), "\n");
    }
}

static const char *default_pipeline_answer(const BugReport *report) {
    if (recipe_starts_with_parser(report->recipe))
        return "none is needed, since reading the file is enough";
    if (!recipe_has_unusual_options(report->recipe))
        return report->recipe->triple || step_pipeline(report->recipe->steps.items)
                   ? "yes, the command has only ordinary options"
                   : "yes, if the options of the command are ordinary";
    if (!report->finding->non_default)
        return "yes, on the case as it was found";
    if (!report->facts.has_tried_pipelines && step_pipeline(report->recipe->steps.items))
        return "not tried";
    if (finding_exposure(report->finding) == EXPOSURE_DEFAULT_PASS)
        return "not on this case, though the pass is in one and has its default options here";
    return "no, it needs the passes or options of the command";
}

static void put_facts(Page *page) {
    const BugReport *report = page->report;
    const Finding *finding = report->finding;
    if (finding->pass)
        put_code(page, "- Pass: ", span_of(finding->pass), "\n");
    put_versions(page);
    put_list(page, "- Shown by a default pipeline: yes, by ", report->facts.pipelines);
    if (!report->facts.pipelines.count)
        buffer_printf(&page->out, "- Shown by a default pipeline: %s\n", default_pipeline_answer(report));
    if (report->facts.phi_need)
        buffer_printf(&page->out, "- Needs a phi: %s\n",
                      report->facts.phi_need == PHI_NEEDED ? "yes, it goes away when the phis are demoted to memory"
                                                           : "no");
    if (finding->kind == FINDING_HANG || finding->kind == FINDING_SLOW)
        buffer_printf(&page->out, "- The limit was %s.\n", figure_duration((double)finding->time_limit).text);
    if (finding->kind == FINDING_MEMORY)
        buffer_printf(&page->out, "- The limit was %s MB.\n", figure_count(finding->memory_limit >> 20).text);
    if (finding->intermittent)
        buffer_puts(&page->out, "- It does not fail on every run, which suggests a fault of memory.\n");
}

/* A path may hold spaces, so each word is shortened before it is quoted. */
static void put_command(Page *page, const char *file) {
    Recipe *recipe = recipe_copy(page->arena, page->report->recipe);
    Buffer command = {0};
    for (Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++) {
        for (const char **word = step->words.items; word < step->words.items + step->words.count; word++) {
            const char *path = **word == '/' ? *word : strstr(*word, "=/");
            if (path && !strstr(*word, "/dev/"))
                *word = arena_printf(page->arena, "%.*s%s", (int)(path - *word) + (*path == '='), *word,
                                     file_base_name(path));
        }
    }
    recipe->steps.count -= recipe_ends_with_comparison(recipe);
    script_command(recipe, file, &command);
    escape_markdown_block(&page->out, "sh", paths_hidden(page->arena, buffer_take(page->arena, &command)));
}

/* Paths in the code itself may matter to the failure, so only those that merely describe it are shortened. */
static Span shown_code(Arena *arena, Span text) {
    Buffer out = {0};
    for (Span line; span_next_field(&text, '\n', &line);) {
        Span start = span_trim(line);
        bool describes = span_starts_with(start, ";") || span_starts_with(start, "source_filename") ||
                         span_starts_with(start, ".file") || span_find(line, "!DIFile(");
        buffer_append(&out, describes ? paths_hidden(arena, line) : line);
        buffer_putc(&out, '\n');
    }
    return homes_hidden(arena, buffer_take(arena, &out), HOMES_IN_CASE);
}

static void put_file(Page *page, const char *heading, const char *name, const char *language, Span text) {
    put_code(page, heading, span_of(name), ":\n\n");
    if (text.length <= LARGEST_SHOWN_CASE)
        escape_markdown_block(&page->out, language, shown_code(page->arena, text));
    else
        buffer_puts(&page->out, "It is too large to show; attach the test of the same name as this report.\n");
}

/* A path that holds a space cannot be told from prose, unless it is one that the recipe names. */
static Span without_directories_of(Arena *arena, const Recipe *recipe, Span text) {
    Strings paths = {0};
    for (const Step *step = recipe->steps.items; step < recipe->steps.items + recipe->steps.count; step++)
        for (uint32_t i = 0; i < step->words.count; i++)
            VECTOR_PUSH(arena, paths, step->words.items[i]);
    for (uint32_t i = 0; i < recipe->tools.count; i++)
        VECTOR_PUSH(arena, paths, recipe->tools.items[i].path);
    for (uint32_t i = 0; i < paths.count; i++) {
        const char *path = strchr(paths.items[i], '/');
        Span directory = path ? span_between(path, file_base_name(path)) : SPAN("");
        Buffer out = {0};
        for (const char *at; span_find(directory, " ") && (at = span_search(text, directory));) {
            buffer_append(&out, span_between(text.data, at));
            text = span_between(at + directory.length, span_end(text));
        }
        buffer_append(&out, text);
        text = buffer_take(arena, &out);
    }
    return text;
}

static void put_log(Page *page) {
    Span log = paths_hidden(page->arena,
                            without_directories_of(page->arena, page->report->recipe, page->report->facts.log)),
         line;
    Buffer shown = {0};
    if (log.length == 0)
        return;
    for (int lines = 0; span_next_field(&log, '\n', &line); lines++) {
        if (lines == SHOWN_LOG_LINES) {
            buffer_puts(&shown, "[...]\n");
            break;
        }
        buffer_append(&shown, span_slice(line, 0, line.length < LONGEST_LOG_LINE ? line.length : LONGEST_LOG_LINE));
        buffer_putc(&shown, '\n');
    }
    buffer_puts(&page->out, "\n## Output\n\n");
    escape_markdown_block(&page->out, "text", buffer_take(page->arena, &shown));
}

static void put_counterexample(Page *page) {
    Span log = page->report->facts.log;
    log = log.length ? log : span_of(page->report->finding->counterexample);
    if (counterexample_target_in_log(log).length)
        put_file(page, "\nAfter, ", COMPARED_FILE, "llvm", counterexample_target_in_log(log));
    buffer_puts(&page->out, "\n## Counterexample\n\n");
    put_code(page, "- Expected: ", counterexample_field(log, "source:"), "\n");
    put_code(page, "- Actual: ", counterexample_field(log, "target:"), "\n\n");
    buffer_puts(&page->out,
                counterexample_field(log, "input:").length ? "With its input:\n\n" : "It needs no input.\n\n");
    escape_markdown_block(&page->out, "text", paths_hidden(page->arena, counterexample_in_log(log)));
    buffer_puts(&page->out, "\nBoth sides were interpreted by the rules of LangRef. To do that again needs phistress: "
                            "`phistress compare case.ll " COMPARED_FILE "`.");
    if (page->report->pair_name)
        put_code(page, " For Alive2, ", span_of(page->report->pair_name), " has them as `@src` and `@tgt`.");
    buffer_putc(&page->out, '\n');
}

static void put_program_result(Page *page) {
    const ReportFacts *facts = &page->report->facts;
    ProcessResult process = facts->replay.outcome.process;
    buffer_puts(&page->out,
                "\n## Result\n\nThe program takes no input.\n\n- Expected: `main` returns 0, as it does when "
                "what it computes equals the constant that it ends by comparing that with.\n");
    if (facts->replay.end != FAILURE_SAME)
        buffer_puts(&page->out, "- Actual: it did not.\n");
    else if (process.end == PROCESS_SIGNALLED)
        buffer_printf(&page->out, "- Actual: it dies of SIG%s.\n",
                      sigabbrev_np(process.code) ? sigabbrev_np(process.code) : "RT");
    else if (process.end != PROCESS_EXITED)
        buffer_puts(&page->out, "- Actual: it does not end.\n");
    else if (process.code)
        buffer_printf(&page->out, "- Actual: it returns %d%s.\n", process.code,
                      process.code == ANSWER_MISMATCH_STATUS ? ", so it has computed another value" : "");
    else
        buffer_puts(&page->out, "- Actual: it prints another status.\n");
    if (facts->assembly.length)
        put_file(page, "\nThe assembly, ", "case.s", "asm", facts->assembly);
}

const char *bug_report_warning(const BugReport *report) {
    const Finding *finding = report->finding;
    Recurrence end = report->facts.replay.end;
    if (end == FAILURE_GONE || (end == FAILURE_UNTESTED && finding_is_fixed(finding)))
        return "This case no longer fails on the compiler that it was last given to.";
    if (end == FAILURE_DIFFERENT)
        return "This case now fails in another way on the compiler that it was last given to.";
    return finding->reduction_done || finding->kind == FINDING_SLOW
               ? NULL
               : "This case is not fully reduced; run phistress reduce on the finding, and export it again.";
}

Span bug_report_text(Arena *arena, const BugReport *report) {
    const Finding *finding = report->finding;
    const Recipe *recipe = report->recipe;
    const char *extension = recipe_extension(recipe), *file = arena_printf(arena, "case%s", extension);
    Page page = {arena, .report = report};
    put_code(&page, "# ", span_of(finding->signature), "\n\n");
    if (bug_report_warning(report))
        buffer_printf(&page.out, "**%s**\n\n", bug_report_warning(report));
    buffer_printf(&page.out, "%s\n\n", finding->counterexample ? symptom_of_comparison : symptoms[finding->kind]);
    put_facts(&page);
    buffer_puts(&page.out, "\n## To reproduce\n\n");
    put_command(&page, file);
    bool is_binary = recipe_reads_binary(recipe);
    put_file(&page,
             finding->counterexample ? "\nBefore, "
             : is_binary             ? "\nDecode this with `" SCRIPT_HEX_DECODER "` to get "
                                     : "\n",
             file,
             is_binary                                   ? "text"
             : span_ends_with(span_of(extension), ".ll") ? "llvm"
                                                         : extension + 1,
             report->input);
    if (finding->counterexample) {
        put_counterexample(&page);
    } else {
        if (finding->kind == FINDING_WRONG_RESULT)
            put_program_result(&page);
        put_log(&page);
    }
    for (uint32_t i = 0; i < recipe->files.count; i++)
        put_file(&page, "\nThe command also needs ", recipe->files.items[i].name, "text",
                 span_of(recipe->files.items[i].text));
    buffer_printf(&page.out, "\nA fuzzer, phistress " PHISTRESS_VERSION ", made this case%s.\n",
                  finding_file(arena, finding, "reduced") ? " and reduced it" : "");
    return buffer_take(arena, &page.out);
}

/* phistress corpus export. */
#include "campaign/report/export.h"
#include "cli/corpus/commands.h"
#include "core/base/figure.h"
#include "core/base/file.h"

static const Option llvm_table[] = {
    {"llvm", "DIR", "the LLVM that the tests use unless $LLVM_BIN is set; by default the findings' own",
     .kind = OPTION_TEXT},
    {0},
};

static bool write_into(Arena *arena, const char *directory, FindingFile file, Diagnostic *diagnostic) {
    return file_write(arena_printf(arena, "%s/%s", directory, file.name), file.bytes, diagnostic);
}

/* Writes lit.cfg.py, unless there is one that we did not write, as in LLVM's own tree. */
static bool write_configuration(Arena *arena, const char *directory, const char *llvm, Diagnostic *diagnostic) {
    FindingFile file = export_configuration(arena, llvm);
    Span earlier;
    if (file_read_into(arena, arena_printf(arena, "%s/%s", directory, file.name), FILE_SIZE_LIMIT, &earlier,
                       diagnostic) &&
        !span_find(earlier, "config.name = \"phistress\""))
        return true;
    return write_into(arena, directory, file, diagnostic);
}

static bool write_tests(const char *directory, const Toolchain *toolchain, Findings findings, uint32_t *count,
                        Diagnostic *diagnostic) {
    Arena arena = {0};
    bool written = true;
    for (uint32_t i = 0; written && i < findings.count; i++, arena_reset(&arena)) {
        Export exported;
        if (!export_finding(&arena, toolchain, findings.items[i], &exported, diagnostic)) {
            command_note("skipping a finding: %s", diagnostic->message);
            continue;
        }
        written = write_into(&arena, directory, exported.test, diagnostic) &&
                  write_into(&arena, directory, exported.report, diagnostic);
        ++*count;
    }
    arena_free(&arena);
    return written;
}

static int run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *directory = NULL, *llvm = NULL;
    OptionGroup groups[] = {{corpus_output_table, &directory}, {llvm_table, &llvm}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    if (!directory)
        return command_misused(invocation, "-o must name the directory for the tests");
    Findings findings = {0};
    uint32_t unreadable = 0, count = 0;
    if (!corpus_load_findings(invocation, &findings, &unreadable))
        return STATUS_BAD_INPUT;
    Toolchain toolchain;
    Diagnostic diagnostic;
    if (!toolchain_open(arena, llvm ? llvm : export_common_llvm(arena, findings), (Strings){0}, &toolchain,
                        &diagnostic))
        return command_report(NULL, &diagnostic);
    toolchain.llvm_named = llvm != NULL;
    if (!file_make_directories(directory, &diagnostic) ||
        !write_configuration(arena, directory, toolchain.llvm_directory, &diagnostic) ||
        !write_tests(directory, &toolchain, findings, &count, &diagnostic))
        return command_report(NULL, &diagnostic);
    command_note("%s: %u test%s for lit, each with a report in Markdown", directory, count, figure_plural(count));
    if (toolchain.llvm_directory)
        command_note("they take LLVM from %s, unless LLVM_BIN names another", toolchain.llvm_directory);
    return unreadable || count < findings.count ? STATUS_BAD_INPUT : STATUS_DONE;
}

const Command corpus_export = {
    .name = "corpus export",
    .usage = "DIR... -o OUT",
    .summary = "Write each finding as a lit test that fails while the bug is there, and as a bug report.\n"
               "DIR is a campaign directory, a directory of findings, or one finding.",
    .run = run,
};

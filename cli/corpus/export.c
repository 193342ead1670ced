/* phistress corpus export. */
#include "campaign/report/export.h"
#include "campaign/report/export_directory.h"
#include "campaign/triage/approval.h"
#include "cli/common/naming.h"
#include "cli/corpus/commands.h"
#include "core/base/figure.h"

static const Option tools_table[] = {
    {"llvm", "DIR", "the LLVM that the tests use unless $LLVM_BIN is set; by default the findings' own", OPTION_LIST,
     .offset = offsetof(TargetOptions, llvm)},
    {"tool", "NAME=PATH", "run this program wherever a test runs NAME; may be repeated", OPTION_LIST,
     .offset = offsetof(TargetOptions, tools)},
    {0},
};

/* Writes lit.cfg.py, unless there is one that we did not write, as in LLVM's own tree. */
static bool write_configuration(ExportDirectory *directory, const char *llvm, Diagnostic *diagnostic) {
    FindingFile file = export_configuration(directory->arena, llvm);
    Span earlier;
    export_directory_read(directory->arena, directory, file.name, &earlier);
    return (earlier.length && !span_find(earlier, "config.name = \"phistress\"")) ||
           export_directory_put(directory, file, diagnostic);
}

/* Findings of different directories may have one name. */
static const char *free_name(Arena *arena, const Finding *finding, Map *taken) {
    const char *usual = corpus_finding_name(arena, finding), *name = usual;
    for (uint32_t number = 2; map_get(taken, span_of(name)); number++)
        name = arena_printf(arena, "%s-%u", usual, number);
    *map_slot(arena, taken, span_of(name)) = taken;
    return name;
}

static bool write_tests(ExportDirectory *directory, const Toolchain *toolchain, Findings findings, uint32_t *count,
                        Diagnostic *diagnostic) {
    Arena arena = {0};
    Map taken = {0};
    bool written = true;
    for (uint32_t i = 0; written && i < findings.count; i++, arena_reset(&arena)) {
        Export exported;
        const char *name = free_name(directory->arena, findings.items[i], &taken);
        if (!export_finding(&arena, toolchain, findings.items[i], name, &exported, diagnostic)) {
            command_note("skipping a finding: %s", diagnostic->message);
            continue;
        }
        if (exported.remark)
            command_note("%s", exported.remark);
        written = export_directory_put(directory, exported.test, diagnostic) &&
                  export_directory_put(directory, exported.report, diagnostic);
        ++*count;
    }
    arena_free(&arena);
    return written;
}

static bool open_toolchain(Arena *arena, const TargetOptions *options, Findings findings, Toolchain *toolchain) {
    const Recipe *common = options->llvm.count ? NULL : export_common_llvm(arena, findings);
    Doubts doubts = {0};
    if (!naming_toolchain(arena, options, toolchain))
        return false;
    if (common)
        trust_doubt_llvm(arena, toolchain, common, &doubts);
    if (doubts.count)
        command_note("the tests would %s, which they do only if --llvm names it", doubts.items[0].action);
    else if (common && !naming_adopt_llvm(arena, options, common->llvm, toolchain))
        return false;
    toolchain->llvm_named = options->llvm.count;
    return true;
}

static int run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *output = NULL;
    TargetOptions options = {0};
    OptionGroup groups[] = {{corpus_output_table, &output}, {tools_table, &options}, {naming_option_table, &options}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    if (!output)
        return command_misused(invocation, "-o must name the directory for the tests");
    Findings findings = {0};
    Toolchain toolchain;
    uint32_t unreadable = 0, count = 0;
    if (!corpus_load_findings(invocation, &findings, &unreadable) ||
        !open_toolchain(arena, &options, findings, &toolchain))
        return STATUS_BAD_INPUT;
    ExportDirectory directory;
    Diagnostic diagnostic;
    if (!export_directory_open(arena, output, &directory, &diagnostic))
        return command_report(NULL, &diagnostic);
    bool written = write_configuration(&directory, toolchain.llvm_directory, &diagnostic) &&
                   write_tests(&directory, &toolchain, findings, &count, &diagnostic);
    if (!export_directory_close(&directory, written ? &diagnostic : &(Diagnostic){0}) || !written)
        return command_report(NULL, &diagnostic);
    for (uint32_t i = 0; i < directory.kept.count; i++)
        command_note("kept %s, which was edited or comes from elsewhere; remove it to export it afresh",
                     directory.kept.items[i]);
    command_note("%s: %u test%s for lit, each with a report in Markdown", output, count, figure_plural(count));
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

/* phistress corpus approve. */
#include "campaign/triage/approval.h"
#include "cli/common/target_options.h"
#include "cli/corpus/commands.h"
#include "core/base/escape.h"
#include "core/base/figure.h"

static const Option dry_run_table[] = {
    {"dry-run", NULL, "only show what needs approval; exit 1 if anything does", OPTION_FLAG, .letter = 'n'},
    {0},
};

static int show(const Finding *finding, Doubts doubts) {
    Buffer text = {0};
    escape_line(&text, span_of(finding->directory));
    buffer_putc(&text, '\n');
    for (uint32_t i = 0; i < doubts.count; i++)
        buffer_printf(&text, "    %s\n", doubts.items[i].action);
    int status = command_write(NULL, buffer_span(&text));
    buffer_free(&text);
    return status;
}

static int approve(Approvals *approvals, Doubts doubts) {
    Diagnostic diagnostic;
    for (uint32_t i = 0; i < doubts.count; i++)
        if (!approvals_add(approvals, doubts.items[i].approval, &diagnostic))
            return command_fail("%s; set XDG_STATE_HOME to a directory that you can write to", diagnostic.message);
    return STATUS_DONE;
}

static int run(Invocation *invocation) {
    bool dry_run = false;
    if (!command_parse(invocation, &(OptionGroup){dry_run_table, &dry_run}, 1))
        return invocation->status;
    Findings findings = {0};
    Toolchain toolchain;
    uint32_t unreadable = 0, count = 0;
    if (!corpus_load_findings(invocation, &findings, &unreadable) ||
        !target_options_toolchain(invocation->arena, &(TargetOptions){0}, NULL, &toolchain))
        return STATUS_BAD_INPUT;
    Arena arena = {0};
    int status = STATUS_DONE;
    for (uint32_t i = 0; i < findings.count && status == STATUS_DONE; i++, arena_reset(&arena)) {
        Doubts doubts = finding_doubts(&arena, &toolchain, findings.items[i], USES_LLVM | USES_TRANSLATION);
        count += doubts.count;
        if (doubts.count && (status = show(findings.items[i], doubts)) == STATUS_DONE && !dry_run)
            status = approve(toolchain.approvals, doubts);
    }
    arena_free(&arena);
    if (status != STATUS_DONE)
        return status;
    if (!count)
        command_note("nothing needs approval");
    else if (!dry_run)
        command_note("saved %u approval%s in %s", count, figure_plural(count), toolchain.approvals->directory);
    return unreadable ? STATUS_BAD_INPUT : dry_run && count ? STATUS_CHECK_FAILED : STATUS_DONE;
}

const Command corpus_approve = {
    .name = "corpus approve",
    .usage = "DIR... [--dry-run]",
    .summary = "Let findings run commands and programs that you did not name yourself, and show what those are.\n"
               "They will run with your rights, so read them first with --dry-run. DIR is as for replay.",
    .run = run,
};

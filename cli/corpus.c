/* phistress corpus: finds the subcommand and runs it. */
#include "cli/corpus/commands.h"

#include <fnmatch.h>
#include <stdio.h>

static const Command *const subcommands[] = {&corpus_add,    &corpus_merge, &corpus_minimize, &corpus_replay,
                                             &corpus_export, &corpus_mark,  &corpus_approve};

const Option corpus_output_table[] = {
    {"output", "DIR", "the directory to write to", OPTION_TEXT, .letter = 'o'},
    {0},
};

bool corpus_load_findings(Invocation *invocation, Findings *findings, uint32_t *unreadable) {
    Strings skipped = {0};
    Diagnostic diagnostic;
    if (invocation->operands.count == 0) {
        command_misused(invocation, "name a campaign directory, a directory of findings or one finding");
        return false;
    }
    for (uint32_t i = 0; i < invocation->operands.count; i++)
        if (!findings_load(invocation->arena, invocation->operands.items[i], findings, &skipped, &diagnostic)) {
            command_report(NULL, &diagnostic);
            return false;
        }
    for (uint32_t i = 0; i < skipped.count; i++)
        command_note("skipping a finding: %s", skipped.items[i]);
    *unreadable = skipped.count;
    return true;
}

/* A directory keeps its name when its finding's signature is refined. One that its user has named may be anything. */
const char *corpus_finding_name(Arena *arena, const Finding *finding) {
    const char *name = file_base_name(finding->directory);
    const char *pattern = arena_printf(arena, "%s-+([-a-z0-9])", finding_kind_names[finding->kind]);
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0 ? name : finding_id(arena, finding);
}

static const char *short_name(const Command *subcommand) { return strchr(subcommand->name, ' ') + 1; }

static void print_help(const Command *command) {
    printf("usage: phistress %s %s\n\n%s\n", command->name, command->usage, command->summary);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        const char *summary = subcommands[i]->summary;
        printf("\n  %s %s\n      %.*s\n", short_name(subcommands[i]), subcommands[i]->usage,
               (int)strcspn(summary, "\n"), summary);
    }
    puts("\n'phistress corpus SUBCOMMAND --help' lists its options.");
}

static int run(Invocation *invocation) {
    if (invocation->argument_count == 0)
        return command_misused(invocation, "name one of add, merge, minimize, replay, export, mark and approve");
    Span first = span_of(invocation->arguments[0]);
    if (span_is(first, "--help") || span_is(first, "-h")) {
        print_help(invocation->command);
        return STATUS_DONE;
    }
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        Invocation inner = {subcommands[i], invocation->arena, .argument_count = invocation->argument_count - 1,
                            .arguments = invocation->arguments + 1};
        if (span_is(first, short_name(subcommands[i])))
            return subcommands[i]->run(&inner);
    }
    return command_misused(invocation, "unknown %s '%s'", span_starts_with(first, "-") ? "option" : "subcommand",
                           first.data);
}

const Command command_corpus = {
    .name = "corpus",
    .usage = "add|merge|minimize|replay|export|mark|approve ...",
    .summary = "Add to, merge or minimize a corpus; replay, export, mark or approve its findings.",
    .run = run,
};

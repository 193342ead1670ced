/* phistress corpus replay: a table of findings against compilers. */
#include "campaign/triage/replay.h"
#include "campaign/triage/approval.h"
#include "cli/common/naming.h"
#include "cli/corpus/commands.h"
#include "core/base/escape.h"
#include "core/base/figure.h"

#include <stdio.h>

static const char *const end_names[] = {
    [FAILURE_SAME] = "FAILS",
    [FAILURE_DIFFERENT] = "FAILS*",
    [FAILURE_GONE] = "passes",
    [FAILURE_UNTESTED] = "cannot run",
};

enum { CELL_WIDTH = 12 };

typedef struct {
    Toolchain toolchain;
    Runner *runner;
    const char *heading;
    uint32_t ends[COUNT_OF(end_names)];
    bool refused; /* some finding needs approval */
} Column;

typedef VECTOR(Column *) Columns;

static bool open_columns(Arena *arena, const TargetOptions *options, Columns *columns) {
    for (uint32_t i = 0; i == 0 || i < options->llvm.count; i++) {
        Column *column = ARENA_NEW(arena, Column);
        TargetOptions one = *options;
        Diagnostic diagnostic;
        if (options->llvm.count)
            one.llvm = (Strings){&options->llvm.items[i], 1, 1};
        if (!naming_toolchain(arena, &one, &column->toolchain))
            return false;
        column->runner = runner_open(&column->toolchain, (RunnerOptions){0}, &diagnostic);
        if (!column->runner)
            return !command_report(NULL, &diagnostic);
        column->heading =
            column->toolchain.llvm_version ? arena_printf(arena, "LLVM %s", column->toolchain.llvm_release) : "no LLVM";
        VECTOR_PUSH(arena, *columns, column);
    }
    return true;
}

static int width_of(const Column *column) {
    int length = (int)strlen(column->heading);
    return length > CELL_WIDTH ? length : CELL_WIDTH;
}

/* A stored translation needs approval only if it comes to be run. A refusal is explained once for all columns. */
static Replay replay_in(Arena *arena, Column *column, const Finding *finding, Limits limits, bool *explained) {
    Diagnostic diagnostic;
    if (finding_is_trusted(&column->toolchain, finding, 0, &diagnostic)) {
        Replay replay = replay_finding(arena, column->runner, finding, limits);
        if (replay.end != FAILURE_UNTESTED ||
            finding_is_trusted(&column->toolchain, finding, USES_TRANSLATION, &diagnostic))
            return replay;
    }
    if (!*explained)
        command_note("skipping a finding: %s", diagnostic.message);
    *explained = column->refused = true;
    return (Replay){FAILURE_UNTESTED, "it needs your approval"};
}

static void print_row(const Finding *finding, Columns columns, Limits limits, Buffer *details) {
    Arena arena = {0};
    Buffer row = {0};
    const char *name = corpus_finding_name(&arena, finding);
    bool explained = false;
    for (uint32_t i = 0; i < columns.count; i++) {
        Column *column = columns.items[i];
        Replay replay = replay_in(&arena, column, finding, limits, &explained);
        column->ends[replay.end]++;
        buffer_printf(&row, "%-*s  ", width_of(column), end_names[replay.end]);
        if (!replay.detail)
            continue;
        buffer_printf(details, "%s on %s %s: ", name, column->heading,
                      replay.end == FAILURE_UNTESTED ? "cannot run" : "fails with another signature");
        escape_line(details, span_of(replay.detail));
        buffer_putc(details, '\n');
    }
    printf("%s%s\n", buffer_string(&row), name);
    fflush(stdout);
    buffer_free(&row);
    arena_free(&arena);
}

static int print_totals(Columns columns, uint32_t count) {
    uint32_t failing = 0, passing = 0;
    bool refused = false;
    for (uint32_t i = 0; i < columns.count; i++) {
        const uint32_t *ends = columns.items[i]->ends;
        uint32_t fails = ends[FAILURE_SAME] + ends[FAILURE_DIFFERENT];
        printf("%s: of %u finding%s, failing %u, passing %u, cannot run %u\n", columns.items[i]->heading, count,
               figure_plural(count), fails, ends[FAILURE_GONE], ends[FAILURE_UNTESTED]);
        failing += fails;
        refused |= columns.items[i]->refused;
        passing += ends[FAILURE_GONE];
    }
    if (count && !failing && !passing)
        return command_fail("none of the findings could be run");
    return failing ? STATUS_CHECK_FAILED : refused ? STATUS_BAD_INPUT : STATUS_DONE;
}

static int print_table(Findings findings, Columns columns, Limits limits) {
    Buffer details = {0};
    for (uint32_t i = 0; i < columns.count; i++)
        printf("%-*s  ", width_of(columns.items[i]), columns.items[i]->heading);
    puts("finding");
    for (uint32_t i = 0; i < findings.count && !ferror(stdout); i++)
        print_row(findings.items[i], columns, limits, &details);
    printf("\n%s%s", buffer_string(&details), details.length ? "\n" : "");
    buffer_free(&details);
    return print_totals(columns, findings.count);
}

static int run(Invocation *invocation) {
    TargetOptions options = {0};
    Findings findings = {0};
    Columns columns = {0};
    uint32_t unreadable = 0;
    OptionGroup groups[] = {{toolchain_option_table, &options}, {naming_option_table, &options}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    int status = STATUS_BAD_INPUT;
    if (corpus_load_findings(invocation, &findings, &unreadable) && open_columns(invocation->arena, &options, &columns))
        status = print_table(findings, columns, target_options_given_limits(&options));
    for (uint32_t i = columns.count; i > 0; i--)
        runner_close(columns.items[i - 1]->runner);
    return status == STATUS_DONE && unreadable ? STATUS_BAD_INPUT : status;
}

const Command corpus_replay = {
    .name = "corpus replay",
    .usage = "DIR... [--llvm DIR]...",
    .summary = "Show which findings still fail, with a column for each --llvm; exit 1 if any does.\n"
               "DIR is a campaign directory, a directory of findings, or one finding.",
    .run = run,
};

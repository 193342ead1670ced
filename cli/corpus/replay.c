/* phistress corpus replay: a table of findings against compilers. */
#include "campaign/triage/replay.h"
#include "campaign/triage/approval.h"
#include "campaign/triage/record.h"
#include "cli/common/baseline_option.h"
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

/* From the baseline to the LLVM under test. */
typedef enum { CHANGE_NONE, CHANGE_FIXED, CHANGE_ALSO_FAILS, CHANGE_UNKNOWN, CHANGE_REGRESSION } Change;

static const char *const change_names[] = {
    [CHANGE_NONE] = "-",          [CHANGE_FIXED] = "fixed",           [CHANGE_ALSO_FAILS] = "also fails",
    [CHANGE_UNKNOWN] = "unknown", [CHANGE_REGRESSION] = "regression",
};

enum { CELL_WIDTH = 12 };

typedef struct {
    Toolchain toolchain;
    Runner *runner;
    const char *heading;
    uint32_t ends[COUNT_OF(end_names)];
    bool refused; /* some finding needs approval */
    bool is_baseline;
} Column;

typedef VECTOR(Column *) Columns;

typedef struct {
    Columns columns;   /* with a baseline there are two, and its own is the second */
    Baseline baseline; /* zeroed if there is none */
    Limits limits;
    bool only_differing;
    bool shows_failure; /* in a row that was printed, and not the baseline's */
    uint32_t changes[COUNT_OF(change_names)];
    Buffer details;
} Table;

static const Option option_table[] = {
    {"differing", NULL, "list only the findings whose results differ; the exit status goes by those", OPTION_FLAG,
     .offset = offsetof(Table, only_differing)},
    {0},
};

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
        if (!column->runner) {
            command_report(NULL, &diagnostic);
            return false;
        }
        column->heading =
            column->toolchain.llvm_version ? arena_printf(arena, "LLVM %s", column->toolchain.llvm_release) : "no LLVM";
        VECTOR_PUSH(arena, *columns, column);
    }
    return true;
}

static bool open_baseline(Arena *arena, const char *llvm, Table *table) {
    Baseline *baseline = &table->baseline;
    if (!baseline_option_open(arena, llvm, &table->columns.items[0]->toolchain, (RunnerOptions){0}, baseline))
        return false;
    Column *column = ARENA_NEW(arena, Column);
    *column = (Column){*baseline->toolchain, baseline->runner,
                       arena_printf(arena, "baseline %s", baseline->toolchain->llvm_release), .is_baseline = true};
    VECTOR_PUSH(arena, table->columns, column);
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
    return (Replay){FAILURE_UNTESTED, "it needs your approval", {.verdict = VERDICT_CANNOT_RUN}};
}

/* What the baseline makes of a finding. It is not run if that would say nothing of it. */
static Replay replay_in_baseline(Arena *arena, Table *table, const Finding *finding, Judgement *obstacle,
                                 bool *explained) {
    const Recipe *recipe = record_recipe(arena, finding, &(Diagnostic){0});
    *runner_limits(table->baseline.runner) = record_limits(finding, table->limits);
    if (recipe && !baseline_can_run(&table->baseline, recipe, recipe->steps.count, true, obstacle))
        return (Replay){FAILURE_UNTESTED, .detail = obstacle->detail};
    return replay_in(arena, VECTOR_LAST(table->columns), finding, table->limits, explained);
}

static bool fails(const Replay *replay) { return replay->end == FAILURE_SAME || replay->end == FAILURE_DIFFERENT; }

static Change change_of(Arena *arena, const Table *table, const Finding *finding, const Replay *tested,
                        const Replay *there, Judgement *judgement) {
    if (!fails(tested))
        return tested->end == FAILURE_GONE && fails(there) ? CHANGE_FIXED : CHANGE_NONE;
    if (judgement->mark)
        return CHANGE_UNKNOWN;
    *judgement = baseline_compare(&table->baseline, record_recipe(arena, finding, &(Diagnostic){0}), &tested->outcome,
                                  &there->outcome, record_limits(finding, table->limits));
    return judgement->mark == MARK_REGRESSION   ? CHANGE_REGRESSION
           : judgement->mark == MARK_ALSO_FAILS ? CHANGE_ALSO_FAILS
                                                : CHANGE_UNKNOWN;
}

static void put_detail(Buffer *details, const char *name, const Column *column, const char *what, const char *detail) {
    buffer_printf(details, "%s on %s %s: ", name, column->heading, what);
    escape_line(details, span_of(detail));
    buffer_putc(details, '\n');
}

static void print_row(Arena *arena, Table *table, const Finding *finding, const Replay *replays, Change change,
                      const Judgement *judgement) {
    const char *name = corpus_finding_name(arena, finding);
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const Column *column = table->columns.items[i];
        printf("%-*s  ", width_of(column), end_names[replays[i].end]);
        table->shows_failure |= fails(&replays[i]) && !column->is_baseline;
        if (column->is_baseline && change == CHANGE_UNKNOWN)
            put_detail(&table->details, name, column, "cannot be judged", judgement->detail);
        else if (replays[i].detail)
            put_detail(&table->details, name, column,
                       replays[i].end == FAILURE_UNTESTED ? "cannot run" : "fails with another signature",
                       replays[i].detail);
    }
    if (table->baseline.runner)
        printf("%-*s  ", CELL_WIDTH, change_names[change]);
    puts(name);
    fflush(stdout);
}

static void add_row(Table *table, const Finding *finding) {
    Arena arena = {0};
    Replay *replays = ARENA_ARRAY(&arena, Replay, table->columns.count);
    Judgement judgement = {0};
    Change change = CHANGE_NONE;
    bool explained = false, differs = false;
    for (uint32_t i = 0; i < table->columns.count; i++) {
        Column *column = table->columns.items[i];
        replays[i] = column->is_baseline ? replay_in_baseline(&arena, table, finding, &judgement, &explained)
                                         : replay_in(&arena, column, finding, table->limits, &explained);
        column->ends[replays[i].end]++;
        differs |= replays[i].end != replays[0].end;
    }
    if (table->baseline.runner) {
        change = change_of(&arena, table, finding, &replays[0], &replays[1], &judgement);
        table->changes[change]++;
        differs = change != CHANGE_NONE && change != CHANGE_ALSO_FAILS;
    }
    if (differs || !table->only_differing)
        print_row(&arena, table, finding, replays, change, &judgement);
    arena_free(&arena);
}

static int print_totals(const Table *table, uint32_t count) {
    uint32_t run = 0;
    bool refused = false;
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const Column *column = table->columns.items[i];
        const uint32_t *ends = column->ends;
        printf("%s: of %u finding%s, failing %u, passing %u, cannot run %u\n", column->heading, count,
               figure_plural(count), ends[FAILURE_SAME] + ends[FAILURE_DIFFERENT], ends[FAILURE_GONE],
               ends[FAILURE_UNTESTED]);
        refused |= column->refused;
        run += column->is_baseline ? 0 : count - ends[FAILURE_UNTESTED];
    }
    const uint32_t *changes = table->changes;
    if (table->baseline.runner)
        printf("Against the baseline: regressions %u, unknown %u, also failing %u, fixed %u\n",
               changes[CHANGE_REGRESSION], changes[CHANGE_UNKNOWN], changes[CHANGE_ALSO_FAILS], changes[CHANGE_FIXED]);
    if (count && !run)
        return command_fail("none of the findings could be run");
    return table->shows_failure ? STATUS_CHECK_FAILED : refused ? STATUS_BAD_INPUT : STATUS_DONE;
}

static int print_table(Table *table, Findings findings) {
    for (uint32_t i = 0; i < table->columns.count; i++)
        printf("%-*s  ", width_of(table->columns.items[i]), table->columns.items[i]->heading);
    if (table->baseline.runner)
        printf("%-*s  ", CELL_WIDTH, "verdict");
    puts("finding");
    for (uint32_t i = 0; i < findings.count && !ferror(stdout); i++)
        add_row(table, findings.items[i]);
    printf("\n%s%s", buffer_string(&table->details), table->details.length ? "\n" : "");
    buffer_free(&table->details);
    return print_totals(table, findings.count);
}

static int run(Invocation *invocation) {
    TargetOptions options = {0};
    Findings findings = {0};
    Table table = {0};
    const char *baseline = NULL;
    uint32_t unreadable = 0;
    OptionGroup groups[] = {{option_table, &table},
                            {baseline_option_table, &baseline},
                            {toolchain_option_table, &options},
                            {naming_option_table, &options}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    if (baseline && options.llvm.count > 1)
        return command_misused(invocation, "--baseline is compared with one --llvm");
    if (table.only_differing && !baseline && options.llvm.count < 2)
        return command_misused(invocation, "--differing needs --baseline, or --llvm twice");
    table.limits = target_options_given_limits(&options);
    int status = STATUS_BAD_INPUT;
    if (corpus_load_findings(invocation, &findings, &unreadable) &&
        open_columns(invocation->arena, &options, &table.columns) &&
        (!baseline || open_baseline(invocation->arena, baseline, &table)))
        status = print_table(&table, findings);
    for (uint32_t i = table.columns.count; i > 0; i--)
        runner_close(table.columns.items[i - 1]->runner);
    return status == STATUS_DONE && unreadable ? STATUS_BAD_INPUT : status;
}

const Command corpus_replay = {
    .name = "corpus replay",
    .usage = "DIR... [--llvm DIR]... [--baseline LLVM_DIR] [--differing]",
    .summary = "Show which findings still fail, with a column for each --llvm; exit 1 if any does.\n"
               "DIR is a campaign directory, a directory of findings, or one finding.",
    .run = run,
};

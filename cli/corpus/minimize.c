/* phistress corpus minimize. */
#include "campaign/cases/minimize.h"
#include "campaign/store/inputs.h"
#include "campaign/store/merge.h"
#include "campaign/store/origin.h"
#include "cli/common/interrupt.h"
#include "cli/common/target_options.h"
#include "cli/corpus/commands.h"
#include "core/base/figure.h"

enum { INPUTS_FOR_A_LINE = 500 };

static void tick(uint32_t done, uint32_t total) {
    if (done % INPUTS_FOR_A_LINE == 0)
        command_note("%s of %s inputs run", figure_count(done).text, figure_count(total).text);
}

typedef struct {
    Strings inputs, needed, spare;
    uint64_t blocks;
} Choices;

static bool choose(Arena *arena, Minimizer *minimizer, Limits limits, Choices *choices, Diagnostic *diagnostic) {
    CoverageMap *coverage = coverage_map_new(diagnostic);
    if (!coverage)
        return false;
    minimizer->runner =
        runner_open(minimizer->toolchain, (RunnerOptions){limits, interrupt_catch(), coverage}, diagnostic);
    bool chosen =
        minimizer->runner && minimize(arena, minimizer, choices->inputs, &choices->needed, &choices->spare, diagnostic);
    choices->blocks = coverage_map_count(coverage);
    if (minimizer->runner)
        runner_close(minimizer->runner);
    coverage_map_free(coverage);
    return chosen;
}

static bool apply(Arena *arena, const Store *store, bool in_place, const Choices *choices, Diagnostic *diagnostic) {
    Merge merge = {arena, .store = store};
    Strings paths = in_place ? choices->spare : choices->needed;
    for (uint32_t i = 0; i < paths.count; i++)
        if (in_place ? !origin_remove_input(arena, paths.items[i], diagnostic)
                     : !merge_kept_input(&merge, paths.items[i], diagnostic))
            return false;
    return true;
}

/* Lists the inputs: a campaign's corpus, or those files of a plain directory that hold IR. */
static bool list(Arena *arena, const char *directory, Strings *inputs, Diagnostic *diagnostic) {
    Strings files = {0};
    Arena scratch = {0};
    bool listed = inputs_list(arena, directory, NULL, &files, diagnostic), campaign = store_is_at(directory);
    for (uint32_t i = 0; i < files.count; i++, arena_reset(&scratch))
        if (campaign || inputs_load(&scratch, files.items[i], &(Source){0}, &(Diagnostic){0}))
            VECTOR_PUSH(arena, *inputs, files.items[i]);
    arena_free(&scratch);
    return listed && (campaign || inputs->count || diagnostic_fail(diagnostic, "%s holds no LLVM IR", directory));
}

static int run(Invocation *invocation) {
    Arena *arena = invocation->arena;
    const char *output = NULL;
    TargetOptions options = {0};
    OptionGroup groups[] = {
        {corpus_output_table, &output}, {target_option_table, &options}, {toolchain_option_table, &options}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    if (invocation->operands.count != 1)
        return command_misused(invocation, "name one directory");
    const char *directory = invocation->operands.items[0];
    if (!output && !store_is_at(directory))
        return command_misused(invocation, "%s is not a campaign directory, so -o must name where to copy to",
                               directory);
    target_options_default(arena, &options, "parser,opt,llc");
    Toolchain toolchain;
    Minimizer minimizer = {&toolchain, .tick = tick};
    if (!target_options_toolchain(arena, &options, NULL, &toolchain) ||
        !target_options_choose(arena, &options, &toolchain, &minimizer.targets))
        return STATUS_BAD_INPUT;
    Store store = {.lock = -1};
    Choices choices = {0};
    Diagnostic diagnostic;
    bool done = (output || store_open(arena, &store, directory, &diagnostic)) &&
                list(arena, directory, &choices.inputs, &diagnostic) &&
                (!output || store_open(arena, &store, output, &diagnostic)) &&
                choose(arena, &minimizer, target_options_limits(&options), &choices, &diagnostic) &&
                apply(arena, &store, !output, &choices, &diagnostic);
    for (uint32_t i = 0; i < store.notes.count; i++)
        command_note("%s", store.notes.items[i]);
    store_close(&store);
    if (!done)
        return command_report(NULL, &diagnostic);
    command_note("%s: kept %s of %s inputs, which reach %s blocks", output ? output : directory,
                 figure_count(choices.needed.count).text, figure_count(choices.inputs.count).text,
                 figure_count(choices.blocks).text);
    return STATUS_DONE;
}

const Command corpus_minimize = {
    .name = "corpus minimize",
    .usage = "DIR [-o NEW_DIR]",
    .summary = "Remove the inputs that reach no code beyond the others; with -o, copy the rest instead.\n"
               "The targets are parser, opt and llc unless others are named. Findings are left as they are.",
    .run = run,
};

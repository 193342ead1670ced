/* phistress fuzz: runs a campaign. */
#include "campaign/store/store.h"
#include "cli/common/baseline_option.h"
#include "cli/common/gen_options.h"
#include "cli/common/interrupt.h"
#include "cli/common/target_options.h"
#include "cli/fuzz/baseline.h"
#include "cli/fuzz/jobs.h"
#include "cli/fuzz/status.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/text/load.h"
#include "harness/catalog/back_ends.h"

#include <math.h>

enum { MOST_SHARDS = 1000000, LARGEST_IGNORE_LIST = 16 << 20 };

typedef struct {
    const char *directory, *shard, *triple, *baseline;
    NumberOption time, cases, jobs, seed, reduce_share, large_share;
    Strings ignore, ignore_from;
    bool fail_on_new, unguided, seeds_only;
} Arguments;

#define FIELD(name) offsetof(Arguments, name)
static const Option option_table[] = {
    {"output", "DIR", "the campaign directory, resumed if it exists (" STORE_DEFAULT_DIRECTORY ")", OPTION_TEXT,
     FIELD(directory), .letter = 'o'},
    {"time", "SECONDS", "stop after this long; by default, at Ctrl-C", OPTION_NUMBER, FIELD(time), 1, UINT32_MAX, 0},
    {"cases", "N", "stop after N cases, once the findings are reduced", OPTION_NUMBER, FIELD(cases), 1, UINT64_MAX, 0},
    {"jobs", "N", "workers; by default, one for each processor, as far as memory allows", OPTION_NUMBER, FIELD(jobs), 1,
     CAMPAIGN_MOST_JOBS, 'j'},
    {"seed", "N", "where the cases' seeds start from", OPTION_NUMBER, FIELD(seed), 0, UINT64_MAX, 0},
    {"shard", "I/N", "use seeds that none of the other N-1 shards does", OPTION_TEXT, .offset = FIELD(shard)},
    {"fail-on-new", NULL, "exit 1 if this run adds a finding, unless the --baseline also fails on it", OPTION_FLAG,
     .offset = FIELD(fail_on_new)},
    {"ignore", "TEXT", "record no finding whose signature or bucket contains this", OPTION_LIST,
     .offset = FIELD(ignore)},
    {"ignore-from", "PATH", "the same for each line of a file; or record no bug that a directory of findings has",
     OPTION_LIST, .offset = FIELD(ignore_from)},
    {"reduce-share", "PERCENT", "the most of the time that goes to reducing (40); 0 for none", OPTION_NUMBER,
     FIELD(reduce_share), 0, 100, 0},
    {"large-share", "PERCENT",
     "the time for large cases and growth probes (10, once two minutes have passed); 0 for none", OPTION_NUMBER,
     FIELD(large_share), 0, 100, 0},
    {"unguided", NULL, "do not steer by coverage, and keep no inputs", OPTION_FLAG, .offset = FIELD(unguided)},
    {"seeds-only", NULL, "make no cases: run the seeds as they are, under ever new commands", OPTION_FLAG,
     .offset = FIELD(seeds_only)},
    {"triple", "T", "test only this target triple", OPTION_SOLE, .offset = FIELD(triple)},
    {0},
};

/* Job arrays count from 0 or from 1, so shard N of N is shard 0. */
static bool parse_shard(const char *text, CampaignOptions *options) {
    Span rest = span_of(text), first;
    uint64_t index, count;
    if (!span_next_field(&rest, '/', &first) || !span_to_number(first, &index) || !span_to_number(rest, &count) ||
        count == 0 || count > MOST_SHARDS || index > count)
        return false;
    options->shard = (uint32_t)(index % count);
    options->shards = (uint32_t)count;
    return true;
}

/* A directory of known findings starts out empty. */
static bool ignore_findings(Arena *arena, const char *path, Findings *known, Diagnostic *diagnostic) {
    Strings entries = {0}, skipped = {0};
    if (file_list(arena, path, &entries, diagnostic) && entries.count == 0)
        return true;
    return findings_load(arena, path, known, &skipped, diagnostic) &&
           (skipped.count == 0 || diagnostic_fail(diagnostic, "%s", skipped.items[0]));
}

static bool ignore_lines(Arena *arena, const char *path, Strings *ignored, Diagnostic *diagnostic) {
    Span bytes, text;
    if (!file_read_into(arena, path, LARGEST_IGNORE_LIST, &bytes, diagnostic))
        return false;
    if (!source_plain_text(arena, bytes, &text, diagnostic))
        return diagnostic_name_file(diagnostic, path);
    text = source_without_paste_marks(arena, text);
    for (Span line; span_next_field(&text, '\n', &line);)
        if (span_trim(line).length && !span_starts_with(span_trim(line), "#"))
            VECTOR_PUSH(arena, *ignored, arena_string(arena, span_trim(line)));
    return true;
}

static int apply(Invocation *invocation, const Arguments *arguments, CampaignOptions *options) {
    Arena *arena = invocation->arena;
    Diagnostic diagnostic;
    options->directory = arguments->directory ? arguments->directory : STORE_DEFAULT_DIRECTORY;
    options->seed_paths = invocation->operands;
    options->ignored = arguments->ignore;
    options->cases = arguments->cases.value;
    options->seed = arguments->seed.given ? arguments->seed.value : choice_fresh_seed();
    options->jobs = (uint32_t)arguments->jobs.value;
    options->reduce_share =
        arguments->reduce_share.given ? (uint32_t)arguments->reduce_share.value : CAMPAIGN_REDUCE_SHARE;
    options->large_share = arguments->large_share.given ? (uint32_t)arguments->large_share.value : CAMPAIGN_LARGE_SHARE;
    options->large_delay = arguments->large_share.given ? 0 : CAMPAIGN_LARGE_DELAY;
    options->guided = !arguments->unguided;
    options->gen.triple = arguments->triple;
    if (arguments->triple && !back_end_of_triple(arguments->triple))
        return command_misused(invocation, "--triple %s names no back end that phistress knows", arguments->triple);
    options->seeds_only = arguments->seeds_only;
    if (options->seeds_only && options->seed_paths.count == 0)
        return command_misused(invocation, "--seeds-only needs seed files or directories");
    if (!parse_shard(arguments->shard ? arguments->shard : "0/1", options))
        return command_misused(invocation, "--shard takes I/N, with I from 0 to N-1 or from 1 to N, not '%s'",
                               arguments->shard);
    for (uint32_t i = 0; i < options->ignored.count; i++)
        if (!options->ignored.items[i][0])
            return command_misused(invocation, "--ignore needs some text; an empty one would hide every finding");
    for (uint32_t i = 0; i < arguments->ignore_from.count; i++) {
        const char *path = arguments->ignore_from.items[i];
        if (file_is_directory(path) ? !ignore_findings(arena, path, &options->known, &diagnostic)
                                    : !ignore_lines(arena, path, &options->ignored, &diagnostic))
            return command_report(NULL, &diagnostic);
    }
    return STATUS_DONE;
}

/* Generated batches have no shape or size and keep to no subset, so a campaign that asks for one leaves them out unless
 * it names their target or has seeds. */
static void drop_unshaped_targets(CampaignOptions *options) {
    Targets *targets = &options->targets;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < targets->count; i++)
        if (!(targets->items[i]->takes & TAKES_BATCHES) ||
            !(campaign_is_shaped(options) || subset_is_limited(&options->gen.subset)))
            targets->items[kept++] = targets->items[i];
    targets->count = kept;
}

static bool narrow_targets(Arena *arena, CampaignOptions *options) {
    Diagnostic diagnostic;
    for (uint32_t i = 0; i < options->targets.count && subset_is_limited(&options->gen.subset); i++) {
        const Target *narrowed = target_in_subset(arena, options->targets.items[i], options->gen.subset, &diagnostic);
        if (!narrowed) {
            command_fail("with the target %s's own subset, %s", options->targets.items[i]->name, diagnostic.message);
            return false;
        }
        options->targets.items[i] = narrowed;
    }
    return true;
}

static int fuzz(Arena *arena, const CampaignOptions *options, bool fail_on_new) {
    CampaignResult *result = ARENA_NEW(arena, CampaignResult);
    Diagnostic diagnostic;
    Status status;
    bool done = campaign_run(arena, options, status_watcher(&status, options), result, &diagnostic);
    status_clear(&status);
    Buffer summary = {0};
    if (result->started)
        status_summary(options, result, &summary);
    if (done)
        status_whereabouts(options, result, &summary);
    int written = command_write(NULL, buffer_take(arena, &summary));
    if (!done)
        return command_report(NULL, &diagnostic);
    bool has_news = options->baseline ? fuzz_baseline_fails(&result->marked) : result->added.count;
    return written == STATUS_DONE && fail_on_new && has_news ? STATUS_CHECK_FAILED : written;
}

static int run(Invocation *invocation) {
    double start = clock_wall();
    Arguments arguments = {0};
    TargetOptions targets = {0};
    GenArguments gen = {0};
    Toolchain toolchain;
    CampaignOptions options = {.toolchain = &toolchain};
    OptionGroup groups[] = {{option_table, &arguments},
                            {target_option_table, &targets},
                            {aim_option_table, &targets},
                            {toolchain_option_table, &targets},
                            {baseline_option_table, &arguments.baseline},
                            {gen_option_table, &gen}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    if (!gen_arguments_apply(invocation, &gen, &options.gen) || apply(invocation, &arguments, &options) != STATUS_DONE)
        return STATUS_BAD_INPUT;
    options.stop = interrupt_catch();
    if (!target_options_toolchain(invocation->arena, &targets, NULL, &toolchain) ||
        !target_options_choose(invocation->arena, &targets, &toolchain, &options.targets) ||
        !narrow_targets(invocation->arena, &options))
        return STATUS_BAD_INPUT;
    if (!targets.names.count && !targets.files.count && !options.seed_paths.count)
        drop_unshaped_targets(&options);
    options.limits = target_options_limits(&targets);
    bool chose_targets = targets.names.count || targets.files.count || targets.command;
    if (arguments.baseline && !fuzz_baseline_open(invocation->arena, arguments.baseline, chose_targets, &options))
        return STATUS_BAD_INPUT;
    options.limits.memory = targets.memory.given ? options.limits.memory : 0;
    jobs_fit(invocation->arena, &options);
    /* Testing the targets counts against the time, but may not eat more than half of it. */
    double seconds = (double)arguments.time.value;
    options.deadline = arguments.time.given ? fmax(start + seconds, clock_wall() + seconds / 2) : 0;
    return fuzz(invocation->arena, &options, arguments.fail_on_new);
}

const Command command_fuzz = {
    .name = "fuzz",
    .usage = "[SEED_DIR...] [OPTION...]",
    .summary = "Run a campaign that ends in reduced, distinct findings and a report.\n"
               "With no --target it tests every compiler that is ready; see 'phistress list targets'.",
    .run = run,
};

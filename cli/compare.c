/* phistress compare: searches for an input on which a function does not refine another. */
#include "cli/common/input.h"
#include "cli/compare/faults.h"
#include "cli/compare/json.h"
#include "cli/compare/opt.h"
#include "core/refinement/summary.h"

#define SOURCE_PREFIX "src"
#define TARGET_PREFIX "tgt"

typedef struct {
    Strings functions;
    bool json, pedantic, no_pedantic;
    NumberOption inputs, seed;
    TargetOptions opt;
} Settings;

#define FIELD(name) .offset = offsetof(Settings, name)

static const Option options[] = {
    {"function", "NAME", "compare only this function; may be repeated", OPTION_LIST, FIELD(functions)},
    {"json", NULL, "print one JSON object a line for each function", OPTION_FLAG, FIELD(json)},
    {"inputs", "N", "try up to N inputs on each function (default 4096)", OPTION_NUMBER, FIELD(inputs), .minimum = 1,
     .maximum = COMPARE_MOST_INPUTS},
    {"seed", "N", "try other inputs (default 0)", OPTION_NUMBER, FIELD(seed), .maximum = UINT64_MAX},
    {"pedantic", NULL, "also pass undef and put poison in memory; the default for @src and @tgt", OPTION_FLAG,
     FIELD(pedantic)},
    {"no-pedantic", NULL, "do neither, even for @src and @tgt", OPTION_FLAG, FIELD(no_pedantic)},
    {0},
};

static const int statuses[] = {[COMPARED_UNCHANGED] = STATUS_DONE,
                               [COMPARED_AGREES] = STATUS_DONE,
                               [COMPARED_WRONG] = STATUS_CHECK_FAILED,
                               [COMPARED_INCONCLUSIVE] = STATUS_BAD_INPUT};

typedef struct {
    Arena *arena;
    const char *path;        /* of the source */
    Module *source, *target; /* the same one if @src is compared with @tgt */
    const Module *original;  /* the file that opt was given; NULL without --passes */
    Comparer *comparer;
    CompareOptions options;
    Comparisons results;
} Job;

static bool is_defined(const Function *function) { return function && (function->first || function->frozen); }

static const Function *definition(const Module *module, Span name) {
    const Function *function = module ? as_function(module_find(module, name)) : NULL;
    return is_defined(function) ? function : NULL;
}

/* With `upgrade`, in the ptr dialect. */
static Module *read_file(Arena *arena, const char *path, bool upgrade) {
    Source source;
    bool is_partial;
    Module *module = input_load(arena, path, &source) ? input_read_partial(arena, path, &source, &is_partial) : NULL;
    if (module && upgrade)
        module = input_upgraded(path, module);
    if (module && is_partial)
        freeze_users_of_undeclared(module);
    return module;
}

static bool read_modules(Job *job, const TargetOptions *opt, Strings paths) {
    if (opt->passes) {
        Module *original = read_file(job->arena, job->path, false);
        OptResult result;
        if (!original || !opt_run(opt, job->path, original, &result))
            return false;
        job->original = original;
        job->source = result.before;
        job->target = result.after;
        return true;
    }
    job->source = job->target = read_file(job->arena, job->path, true);
    if (job->source && paths.count > 1)
        job->target = read_file(job->arena, paths.items[1], true);
    return job->target != NULL;
}

static void add_unjudged(Job *job, const Function *function, const char *reason) {
    VECTOR_PUSH(job->arena, job->results,
                (Comparison){.source = function, .verdict = COMPARED_INCONCLUSIVE, .reason = reason});
}

static void add_pair(Job *job, const Function *source, Span target_name) {
    const Function *target = definition(job->target, target_name);
    if (!target)
        add_unjudged(job, source, arena_printf(job->arena, "the target defines no @%.*s", SPAN_ARGS(target_name)));
    else
        VECTOR_PUSH(job->arena, job->results, compare_functions(job->comparer, source, target, job->options));
}

/* False unless the function is named srcX. */
static bool add_within_file(Job *job, const Function *function) {
    Span name = function->value.name;
    if (!span_starts_with(name, SOURCE_PREFIX))
        return false;
    Span suffix = span_slice(name, strlen(SOURCE_PREFIX), name.length);
    add_pair(job, function, arena_concat(job->arena, SPAN(TARGET_PREFIX), suffix));
    return true;
}

/* False unless the file defines a function of this name and opt got only its declaration. */
static bool add_if_withheld(Job *job, Span name) {
    const Function *function = definition(job->original, name);
    if (!function || !function_fault(function) || definition(job->source, name))
        return false;
    add_unjudged(job, function, function_fault(function));
    return true;
}

static bool add_named(Job *job, const char *word) {
    Span name = span_of(word + (word[0] == '@'));
    const Function *function = definition(job->source, name);
    if (!function)
        return add_if_withheld(job, name) || !command_fail("%s defines no function @%s", job->path, name.data);
    if (job->source == job->target)
        return add_within_file(job, function) ||
               !command_fail("in one file --function names a source, such as @" SOURCE_PREFIX ", not @%s", name.data);
    add_pair(job, function, name);
    return true;
}

static bool add_all(Job *job) {
    const Module *source = job->source;
    if (source == job->target) {
        for (uint32_t i = 0; i < source->functions.count; i++)
            if (is_defined(source->functions.items[i]))
                add_within_file(job, source->functions.items[i]);
        return job->results.count ||
               !command_fail("%s defines no @" SOURCE_PREFIX "; name a second file, or give --passes", job->path);
    }
    job->results = compare_modules(job->comparer, job->options);
    for (uint32_t i = 0; job->original && i < job->original->functions.count; i++)
        add_if_withheld(job, job->original->functions.items[i]->value.name);
    return job->results.count || !command_fail("%s defines no function to compare", job->path);
}

/* Of the reasons not to judge a function, a fault in its own text comes first, since that has a line to point to. */
static void point_to_faults(Job *job) {
    for (uint32_t i = 0; i < job->results.count; i++) {
        Comparison *each = &job->results.items[i];
        if (each->verdict != COMPARED_INCONCLUSIVE || !each->target)
            continue;
        const char *before = function_fault(each->source), *fault = before ? before : function_fault(each->target);
        if (fault)
            each->reason = arena_printf(job->arena, "in the %s: %s", before ? "source" : "target", fault);
    }
}

static int check_usage(const Invocation *invocation, const Settings *settings) {
    uint32_t files = invocation->operands.count;
    if (files < 1 || files > 2)
        return command_misused(invocation, "name one file or two");
    if (settings->opt.passes && files > 1)
        return command_misused(invocation, "--passes takes one file, and makes the target from it");
    if (!settings->opt.passes && (settings->opt.opt_flags.count || settings->opt.plugins.count))
        return command_misused(invocation, "--opt-flags and --plugin need --passes");
    if (settings->pedantic && settings->no_pedantic)
        return command_misused(invocation, "--pedantic and --no-pedantic exclude each other");
    return STATUS_DONE;
}

static int run(Invocation *invocation) {
    Settings settings = {0};
    OptionGroup groups[] = {
        {options, &settings}, {aim_option_table, &settings.opt}, {toolchain_option_table, &settings.opt}};
    if (!command_parse(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    if (check_usage(invocation, &settings) != STATUS_DONE)
        return STATUS_BAD_INPUT;
    Job job = {invocation->arena, .path = invocation->operands.items[0]};
    if (!read_modules(&job, &settings.opt, invocation->operands))
        return STATUS_BAD_INPUT;
    job.comparer = comparer_new(job.arena, job.source, job.target);
    job.options =
        (CompareOptions){.inputs = (uint32_t)settings.inputs.value,
                         .seed = settings.seed.value,
                         .shrink = true,
                         .pedantic = settings.pedantic || (job.source == job.target && !settings.no_pedantic)};
    for (uint32_t i = 0; i < settings.functions.count; i++)
        if (!add_named(&job, settings.functions.items[i]))
            return STATUS_BAD_INPUT;
    if (!settings.functions.count && !add_all(&job))
        return STATUS_BAD_INPUT;
    point_to_faults(&job);
    Buffer out = {0};
    (settings.json ? comparisons_write_json : comparisons_write)(job.results, &out);
    int status = command_write(NULL, buffer_take(job.arena, &out));
    return status == STATUS_DONE ? statuses[comparisons_verdict(job.results)] : status;
}

const Command command_compare = {
    .name = "compare",
    .usage = "SOURCE TARGET | FILE | FILE --passes LIST [OPTION...]",
    .summary = "Search for an input on which optimised code does not refine the original.\n"
               "Compares the functions of two files, @src with @tgt in one, or a file before and after opt's passes.\n"
               "Exits 1 with a counterexample, 0 with none, and 2 if nothing could be judged. It proves nothing.",
    .run = run,
};

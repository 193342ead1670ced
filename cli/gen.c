/* phistress gen: writes generated cases. */
#include "cli/common/gen_options.h"
#include "core/base/choice.h"
#include "core/base/file.h"
#include "core/emit/emit.h"
#include "core/text/text.h"

#include <inttypes.h>

enum { MOST_CASES = 100000000 };

typedef struct {
    NumberOption seed, count;
    const char *triple, *emit, *dialect, *output;
} Arguments;

static const Option option_table[] = {
    {"seed", "N", "the first case's seed; the rest count up from it (default: a random one)", OPTION_NUMBER,
     offsetof(Arguments, seed), .maximum = UINT64_MAX},
    {"triple", "T", "name this target triple in the case", OPTION_TEXT, .offset = offsetof(Arguments, triple)},
    {"emit", "L", language_help, OPTION_TEXT, .offset = offsetof(Arguments, emit)},
    {"dialect", "D", "the dialect of .ll to write: ptr, typed or legacy", OPTION_TEXT,
     .offset = offsetof(Arguments, dialect)},
    {"count", "N", "write N cases into the directory that -o names", OPTION_NUMBER, offsetof(Arguments, count), 1,
     .maximum = MOST_CASES},
    {"output", "PATH", "write here rather than to standard output", OPTION_TEXT, offsetof(Arguments, output),
     .letter = 'o'},
    {0},
};

typedef struct {
    GenOptions options;
    const Language *language; /* NULL for .ll */
    Dialect dialect;
    Arena *arena; /* outlasts the cases */
    Buffer text;
} Job;

/* Rules out the features that the output cannot express. */
static bool narrow_features(Job *job, const char *option, const char *value, FeatureSet beyond,
                            Diagnostic *diagnostic) {
    job->options.more_options = arena_printf(job->arena, "%s %s", option, value);
    job->options.without |= beyond;
    if (!(job->options.with & beyond))
        return gen_options_check(&job->options, diagnostic);
    features_write(job->options.with & beyond, &job->text);
    return diagnostic_fail(diagnostic, "%s %s cannot express %s", option, value, buffer_string(&job->text));
}

static bool choose_output(Job *job, const Arguments *given, Diagnostic *diagnostic) {
    if (given->emit && !language_is_llvm(given->emit)) {
        job->language = language_named(given->emit, diagnostic);
        if (!job->language)
            return false;
        if (given->dialect)
            return diagnostic_fail(diagnostic, "--dialect applies only to --emit llvm");
        FeatureSet supported = job->language->features ? 0 : FEATURES_ALL;
        return (supported || features_parse(job->language->features, &supported, diagnostic)) &&
               narrow_features(job, "--emit", given->emit, FEATURES_ALL & ~supported, diagnostic);
    }
    return !given->dialect ||
           (dialect_parse(given->dialect, &job->dialect, diagnostic) &&
            narrow_features(job, "--dialect", given->dialect, features_beyond_dialect(job->dialect), diagnostic));
}

static int write_case(Job *job, Arena *arena, const char *path) {
    Diagnostic diagnostic;
    job->text.length = 0;
    Module *module = gen_case(arena, &job->options, NULL, &diagnostic);
    bool written = module && (job->language ? job->language->write(arena, module, &job->text, &diagnostic)
                                            : text_write_as(module, job->dialect, &job->text, &diagnostic));
    if (!written)
        return command_fail("seed %" PRIu64 ": %s", job->options.seed, diagnostic.message);
    return command_write(path, buffer_span(&job->text));
}

static int write_cases(Job *job, Arena *arena, uint64_t count, const char *directory) {
    Diagnostic diagnostic;
    if (!file_make_directories(directory, &diagnostic))
        return command_report(NULL, &diagnostic);
    const char *shape = job->options.shape ? job->options.shape : "mixed";
    const char *extension = job->language ? job->language->extension : ".ll";
    int status = STATUS_DONE;
    for (; count && status == STATUS_DONE; count--, job->options.seed++) {
        arena_reset(arena);
        status = write_case(job, arena,
                            arena_printf(arena, "%s/%s-%" PRIu64 "%s", directory, shape, job->options.seed, extension));
    }
    return status;
}

static int run_job(Job *job, const Arguments *given) {
    Diagnostic diagnostic;
    if (!choose_output(job, given, &diagnostic))
        return command_report(NULL, &diagnostic);
    Arena arena = {0};
    int status = given->count.given ? write_cases(job, &arena, given->count.value, given->output)
                                    : write_case(job, &arena, given->output);
    arena_free(&arena);
    return status;
}

static int run(Invocation *invocation) {
    GenArguments shape = {0};
    Arguments given = {0};
    if (!command_parse_options(invocation, (OptionGroup[]){{gen_option_table, &shape}, {option_table, &given}}, 2))
        return invocation->status;
    if (given.count.given && (!given.output || strcmp(given.output, "-") == 0))
        return command_misused(invocation, "--count needs -o DIRECTORY");
    Job job = {.options = {.seed = given.seed.given ? given.seed.value : choice_fresh_seed(), .triple = given.triple},
               .arena = invocation->arena};
    if (!gen_arguments_apply(invocation, &shape, &job.options))
        return invocation->status;
    int status = run_job(&job, &given);
    buffer_free(&job.text);
    return status;
}

const Command command_gen = {
    .name = "gen",
    .usage = "[OPTION...]",
    .summary = "Generate self-checking programs full of phis.",
    .run = run,
};

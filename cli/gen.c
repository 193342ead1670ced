/* phistress gen: writes generated cases. */
#include "cli/common/gen_options.h"
#include "core/base/choice.h"
#include "core/base/file.h"
#include "core/base/version.h"
#include "core/emit/emit.h"
#include "core/text/text.h"
#include "gen/bare.h"
#include "mutate/probe.h"

#include <inttypes.h>

enum { MOST_CASES = 100000000, MOST_FUNCTIONS = 100000 };

typedef struct {
    NumberOption seed, count;
    const char *triple, *emit, *dialect, *output;
    NumberOption functions, llvm_version;
    const char *pattern, *passes;
} Arguments;

static const Option option_table[] = {
    {"seed", "N", "the first case's seed; the rest count up from it (default: a random one)", OPTION_NUMBER,
     offsetof(Arguments, seed), .maximum = UINT64_MAX},
    {"triple", "T", "name this target triple in the case", OPTION_TEXT, .offset = offsetof(Arguments, triple)},
    {"emit", "L", language_help, OPTION_TEXT, .offset = offsetof(Arguments, emit)},
    {"dialect", "D", "the dialect of .ll to write: ptr, typed or legacy", OPTION_TEXT,
     .offset = offsetof(Arguments, dialect)},
    {"functions", "N", "instead of a program, write N small bare functions, for 'phistress compare'", OPTION_NUMBER,
     offsetof(Arguments, functions), 1, .maximum = MOST_FUNCTIONS},
    {"pattern", "P", "draw the functions from this pattern ('phistress list patterns')", OPTION_SOLE,
     .offset = offsetof(Arguments, pattern)},
    {"passes", "LIST", "draw them mostly from the patterns that aim at these passes", OPTION_SOLE,
     .offset = offsetof(Arguments, passes)},
    {"llvm-version", "N", "give them only the flags and attributes that LLVM N reads (default: 22)", OPTION_NUMBER,
     offsetof(Arguments, llvm_version), PROBE_OLDEST_LLVM, .maximum = UINT8_MAX},
    {"count", "N", "write N cases into the directory that -o names", OPTION_NUMBER, offsetof(Arguments, count), 1,
     .maximum = MOST_CASES},
    {"output", "PATH", "write here rather than to standard output", OPTION_TEXT, offsetof(Arguments, output),
     .letter = 'o'},
    {0},
};

typedef struct {
    const Arguments *given;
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

/* Each function is named after its seed, which gives it again alone. */
static int write_functions(Job *job, Arena *arena, const char *path) {
    const Arguments *given = job->given;
    uint32_t count = (uint32_t)given->functions.value;
    BareCase *cases = ARENA_ARRAY(arena, BareCase, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t seed = job->options.seed + i;
        cases[i] = (BareCase){seed, arena_printf(arena, "f%" PRIu64, seed), given->passes, given->pattern};
    }
    buffer_printf(&job->text, "; phistress " PHISTRESS_VERSION ": bare functions, each named after its seed\n");
    if (given->triple)
        buffer_printf(&job->text, "target triple = \"%s\"\n", given->triple);
    Diagnostic diagnostic;
    if (!bare_write(arena, cases, count, (uint32_t)given->llvm_version.value, &job->text, &diagnostic))
        return command_report(NULL, &diagnostic);
    return command_write(path, buffer_span(&job->text));
}

static int write_case(Job *job, Arena *arena, const char *path) {
    Diagnostic diagnostic;
    job->text.length = 0;
    if (job->given->functions.given)
        return write_functions(job, arena, path);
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
    const NumberOption functions = job->given->functions;
    const char *shape = functions.given ? "functions" : job->options.shape ? job->options.shape : "mixed";
    const char *extension = job->language ? job->language->extension : ".ll";
    int status = STATUS_DONE;
    for (; count && status == STATUS_DONE; count--, job->options.seed += functions.given ? functions.value : 1) {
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

static bool describes_program(const GenArguments *shape, const Arguments *given) {
    return shape->shape || shape->fan_in.given || shape->phis.given || shape->depth.given || shape->blocks.given ||
           shape->regions.given || shape->with.count || shape->without.count || given->emit || given->dialect;
}

static int run(Invocation *invocation) {
    GenArguments shape = {0};
    Arguments given = {0};
    if (!command_parse_options(invocation, (OptionGroup[]){{gen_option_table, &shape}, {option_table, &given}}, 2))
        return invocation->status;
    if (given.count.given && (!given.output || strcmp(given.output, "-") == 0))
        return command_misused(invocation, "--count needs -o DIRECTORY");
    if (given.functions.given && describes_program(&shape, &given))
        return command_misused(invocation, "--functions takes no shape, size, feature, --emit or --dialect");
    if (!given.functions.given && (given.pattern || given.passes || given.llvm_version.given))
        return command_misused(invocation, "--pattern, --passes and --llvm-version need --functions");
    Job job = {.given = &given,
               .options = {.seed = given.seed.given ? given.seed.value : choice_fresh_seed(), .triple = given.triple},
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
    .summary = "Generate self-checking programs, or bare functions, full of phis.",
    .run = run,
};

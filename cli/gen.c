/* phistress gen: writes generated cases. */
#include "campaign/cases/wrapped.h"
#include "cli/common/gen_options.h"
#include "core/base/choice.h"
#include "core/base/file.h"
#include "core/base/version.h"
#include "core/emit/emit.h"
#include "core/text/text.h"
#include "mutate/probe.h"

#include <inttypes.h>

enum { MOST_CASES = 100000000, MOST_FUNCTIONS = 100000, MOST_UNDEFINED_IN_A_ROW = 1000 };

typedef struct {
    NumberOption seed, count;
    const char *triple, *emit, *dialect, *output;
    NumberOption functions, llvm_version;
    const char *pattern, *passes;
    bool wraps;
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
    {"main", NULL, "wrap the functions in a program that checks them, on inputs for which they are defined",
     OPTION_FLAG, .offset = offsetof(Arguments, wraps)},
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
    uint64_t next_seed;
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
        if (job->language->types && given->wraps)
            return diagnostic_fail(diagnostic, "--main needs memory, which --emit %s lacks", given->emit);
        if (job->language->types)
            subset_keep_types(&job->options.subset, job->language->types, diagnostic);
        FeatureSet supported = job->language->features ? 0 : FEATURES_ALL;
        return (supported || features_parse(job->language->features, &supported, diagnostic)) &&
               narrow_features(job, "--emit", given->emit, FEATURES_ALL & ~supported, diagnostic);
    }
    return !given->dialect ||
           (dialect_parse(given->dialect, &job->dialect, diagnostic) &&
            narrow_features(job, "--dialect", given->dialect, features_beyond_dialect(job->dialect), diagnostic));
}

/* Each function is named after its seed, which gives it again alone. */
static BareCase next_function(Job *job, Arena *arena) {
    uint64_t seed = job->next_seed++;
    return (BareCase){seed, arena_printf(arena, "f%" PRIu64, seed), job->given->passes, job->given->pattern};
}

static bool write_functions(Job *job, Arena *arena, Diagnostic *diagnostic) {
    const Arguments *given = job->given;
    uint32_t count = (uint32_t)given->functions.value;
    BareCase *cases = ARENA_ARRAY(arena, BareCase, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = next_function(job, arena);
    buffer_printf(&job->text, "; phistress " PHISTRESS_VERSION ": bare functions, each named after its seed\n");
    if (given->triple)
        buffer_printf(&job->text, "target triple = \"%s\"\n", given->triple);
    return bare_write(arena, cases, count, (uint32_t)given->llvm_version.value, &job->text, diagnostic);
}

/* A seed is passed over if its function is never defined, or has what the output cannot express. */
static Module *wrap_functions(Job *job, Arena *arena, Diagnostic *diagnostic) {
    uint32_t count = (uint32_t)job->given->functions.value, found = 0;
    Wrapper *wrapper = wrapper_new(arena, (uint32_t)job->given->llvm_version.value);
    WrappedFunction *functions = ARENA_ARRAY(arena, WrappedFunction, count);
    for (uint32_t failures = 0; found < count && failures < MOST_UNDEFINED_IN_A_ROW;) {
        functions[found] = (WrappedFunction){.bare = next_function(job, arena)};
        bool fits = wrapped_search_without(wrapper, &functions[found], job->options.without);
        found += fits;
        failures = fits ? 0 : failures + 1;
    }
    if (found < count) {
        diagnostic_fail(diagnostic, "none of %d functions in a row has an input for which it is defined",
                        MOST_UNDEFINED_IN_A_ROW);
        return NULL;
    }
    Module *module = wrapper_program(wrapper, arena, functions, count, diagnostic);
    if (module)
        module->triple = span_or_empty(job->given->triple);
    return module;
}

static int write_case(Job *job, Arena *arena, const char *path) {
    Diagnostic diagnostic;
    const Arguments *given = job->given;
    job->text.length = 0;
    job->options.seed = job->next_seed;
    job->next_seed += !given->functions.given;
    if (given->functions.given && !given->wraps)
        return write_functions(job, arena, &diagnostic) ? command_write(path, buffer_span(&job->text))
                                                        : command_report(NULL, &diagnostic);
    Module *module =
        given->wraps ? wrap_functions(job, arena, &diagnostic) : gen_case(arena, &job->options, NULL, &diagnostic);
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
    const char *shape = job->given->functions.given ? "functions" : job->options.shape ? job->options.shape : "mixed";
    const char *extension = job->language ? job->language->extension : ".ll";
    int status = STATUS_DONE;
    for (; count && status == STATUS_DONE; count--) {
        arena_reset(arena);
        status = write_case(job, arena,
                            arena_printf(arena, "%s/%s-%" PRIu64 "%s", directory, shape, job->next_seed, extension));
    }
    return status;
}

static int run_job(Job *job, const Arguments *given) {
    Diagnostic diagnostic;
    job->next_seed = job->options.seed;
    if (!choose_output(job, given, &diagnostic) || !bare_pattern_exists(given->pattern, &diagnostic))
        return command_report(NULL, &diagnostic);
    Arena arena = {0};
    int status = given->count.given ? write_cases(job, &arena, given->count.value, given->output)
                                    : write_case(job, &arena, given->output);
    arena_free(&arena);
    return status;
}

static bool describes_program(const GenArguments *shape, const Arguments *given) {
    return shape->shape || shape->fan_in.given || shape->phis.given || shape->depth.given || shape->blocks.given ||
           shape->regions.given || shape->with.count || shape->without.count || shape->types.count ||
           shape->ops.count || (!given->wraps && (given->emit || given->dialect));
}

static int run(Invocation *invocation) {
    GenArguments shape = {0};
    Arguments given = {0};
    if (!command_parse_options(invocation, (OptionGroup[]){{gen_option_table, &shape}, {option_table, &given}}, 2))
        return invocation->status;
    if (given.count.given && (!given.output || strcmp(given.output, "-") == 0))
        return command_misused(invocation, "--count needs -o DIRECTORY");
    if (given.functions.given && describes_program(&shape, &given))
        return command_misused(
            invocation,
            "--functions takes no shape, size, feature or subset, and --emit or --dialect only with --main");
    if (!given.functions.given && (given.wraps || given.pattern || given.passes || given.llvm_version.given))
        return command_misused(invocation, "--main, --pattern, --passes and --llvm-version need --functions");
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

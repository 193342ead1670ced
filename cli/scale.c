/* phistress scale: grows shapes and reports where a compiler's time or memory grows faster than its input. */
#include "campaign/scale/probe.h"
#include "cli/common/gen_options.h"
#include "cli/common/interrupt.h"
#include "cli/common/target_options.h"
#include "core/base/file.h"

#include <inttypes.h>

enum { DEFAULT_SECONDS = 3, LIMIT_FACTOR = 5 };

typedef struct {
    const char *grow, *output;
    NumberOption seed, seconds;
} Arguments;

static const Option options[] = {
    {"grow", "SIZE", "fan-in, phis, depth or blocks; by default each that the shape has", OPTION_TEXT,
     .offset = offsetof(Arguments, grow)},
    {"until", "SECONDS", "grow until one run takes this much CPU time; 3 by default", OPTION_NUMBER,
     .offset = offsetof(Arguments, seconds), .minimum = 1, .maximum = 86400},
    {"seed", "N", "the seed of every case; drawn by default", OPTION_NUMBER, .offset = offsetof(Arguments, seed),
     .maximum = UINT64_MAX},
    {"output", "DIR", "the campaign directory for findings and scale.svg; " STORE_DEFAULT_DIRECTORY " by default",
     OPTION_TEXT, .offset = offsetof(Arguments, output), .letter = 'o'},
    {0},
};

typedef struct {
    Arena *arena;
    Arguments arguments;
    TargetOptions tools;
    GenOptions base;
    Toolchain toolchain;
    VECTOR(Probe) probes;
} Job;

/* With no shape named, each is grown along one size only, to keep the run to minutes. */
static void plan_shape(Job *job, const char *shape) {
    const uint32_t fixed[AXIS_COUNT] = {job->base.fan_in, job->base.phis, job->base.depth, job->base.blocks};
    for (Axis axis = 0; axis < AXIS_COUNT; axis++) {
        Probe probe = {job->base, axis, .reach = probe_reach((double)job->arguments.seconds.value)};
        probe.options.shape = shape;
        bool wanted = job->arguments.grow ? strcmp(job->arguments.grow, axis_names[axis]) == 0 : !fixed[axis];
        if (!wanted || !probe_least_size(probe.options, axis))
            continue;
        VECTOR_PUSH(job->arena, job->probes, probe);
        if (!job->base.shape)
            return;
    }
}

static void plan_shapes(Job *job) {
    const char *name, *summary;
    for (size_t i = 0; gen_shape_at(i, &name, &summary); i++)
        if (job->base.shape ? strcmp(name, job->base.shape) == 0 : strcmp(name, "mixed") != 0)
            plan_shape(job, name);
}

/* Makes one probe of each for every target. */
static bool plan_targets(Job *job) {
    Targets targets = {0};
    target_options_default(job->arena, &job->tools, "opt,llc");
    if (!target_options_toolchain(job->arena, &job->tools, NULL, &job->toolchain) ||
        !target_options_choose(job->arena, &job->tools, &job->toolchain, &targets))
        return false;
    __typeof__(job->probes) shapes = job->probes;
    job->probes.count = job->probes.capacity = 0;
    for (uint32_t i = 0; i < shapes.count * targets.count; i++) {
        const Target *target = targets.items[i % targets.count];
        Probe probe = shapes.items[i / targets.count];
        Choice choice = choice_from_seed(job->base.seed);
        RecipeOptions plain = {.with = job->base.with, .plain = true};
        const Recipe *recipe = target_build_recipe(job->arena, target, &job->toolchain, &choice, plain);
        if (!recipe) {
            command_fail("target %s does not support those features", target->name);
            return false;
        }
        probe.recipe = probe_recipe(job->arena, recipe);
        VECTOR_PUSH(job->arena, job->probes, probe);
    }
    return true;
}

static int run_probe(Job *job, Runner *runner, const Store *store, uint32_t index) {
    Probe *probe = &job->probes.items[index];
    Diagnostic diagnostic;
    Strings ids = {0};
    Buffer text = {0};
    command_note("%u of %u: growing %s by --%s for %s", index + 1, job->probes.count, probe->options.shape,
                 axis_names[probe->axis], probe->recipe->target);
    probe_run(job->arena, runner, probe);
    probe_print(probe, &text);
    int status = command_write(NULL, buffer_take(job->arena, &text));
    probes_plot(job->probes.items, index + 1, &text);
    if (!file_replace(arena_printf(job->arena, "%s/scale.svg", store->directory), buffer_take(job->arena, &text), 0,
                      &diagnostic) ||
        !probe_record(job->arena, runner, &job->toolchain, store, probe, &ids, &diagnostic))
        return command_report(NULL, &diagnostic);
    for (uint32_t i = 0; i < ids.count; i++)
        command_note("finding: %s/findings/%s", job->arguments.output, ids.items[i]);
    return status;
}

static int run_probes(Job *job) {
    Diagnostic diagnostic;
    Store store;
    RunnerOptions runs = {.limits = target_options_limits(&job->tools), .stop = interrupt_catch()};
    if (!job->tools.timeout.given) {
        runs.limits.cpu_seconds = LIMIT_FACTOR * (double)job->arguments.seconds.value;
        runs.limits.wall_seconds = 0;
    }
    Runner *runner = runner_open(&job->toolchain, runs, &diagnostic);
    if (!runner)
        return command_report(NULL, &diagnostic);
    bool opened = store_open(job->arena, &store, job->arguments.output, &diagnostic);
    int status = opened ? STATUS_DONE : command_report(NULL, &diagnostic);
    for (uint32_t i = 0; i < store.notes.count; i++)
        command_note("%s", store.notes.items[i]);
    for (uint32_t i = 0; i < job->probes.count && status == STATUS_DONE && !*runs.stop; i++)
        status = run_probe(job, runner, &store, i);
    if (status == STATUS_DONE)
        command_note("graphs: %s/scale.svg (seed %" PRIu64 ")", job->arguments.output, job->base.seed);
    if (opened)
        store_close(&store);
    runner_close(runner);
    return status;
}

static int run(Invocation *invocation) {
    Job job = {invocation->arena, .arguments = {.output = STORE_DEFAULT_DIRECTORY, .seconds.value = DEFAULT_SECONDS}};
    GenArguments generator = {0};
    OptionGroup groups[] = {{options, &job.arguments},
                            {gen_option_table, &generator},
                            {target_option_table, &job.tools},
                            {toolchain_option_table, &job.tools}};
    if (!command_parse_options(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    job.base.seed = job.arguments.seed.given ? job.arguments.seed.value : choice_fresh_seed();
    if (!gen_arguments_apply(invocation, &generator, &job.base))
        return STATUS_BAD_INPUT;
    plan_shapes(&job);
    if (!job.probes.count && job.arguments.grow)
        return command_misused(invocation, "%s cannot grow by '%s'", job.base.shape ? job.base.shape : "a shape",
                               job.arguments.grow);
    if (!job.probes.count)
        return command_misused(invocation, "no size is left to grow");
    return plan_targets(&job) ? run_probes(&job) : STATUS_BAD_INPUT;
}

const Command command_scale = {
    .name = "scale",
    .usage = "[--shape S] [--target T]... [OPTION...]",
    .summary = "Find where a compiler's time or memory grows faster than its input.\n"
               "Grows every shape for opt and llc unless told otherwise. Super-linear growth is a 'slow' finding.",
    .run = run,
};

#include "cli/common/target_options.h"

#include "core/base/file.h"
#include "harness/trust/approvals.h"

#define FIELD(name) .offset = offsetof(TargetOptions, name)

const Option target_option_table[] = {
    {.name = "target",
     .value = "T",
     .help = "test this target; may be repeated (see 'phistress list targets')",
     .kind = OPTION_LIST,
     FIELD(names)},
    {.name = "targets", .value = "FILE", .help = "read more targets from a file", .kind = OPTION_LIST, FIELD(files)},
    {.name = "cmd",
     .value = "'TOOL ARGS {}'",
     .help = "test this command, run without a shell; {} is the case. For several, use --targets",
     .kind = OPTION_SOLE,
     FIELD(command)},
    {0},
};

const Option aim_option_table[] = {
    {.name = "passes",
     .value = "LIST",
     .help = "give opt only these passes, as for its -passes=",
     .kind = OPTION_SOLE,
     FIELD(passes)},
    {.name = "plugin",
     .value = "FILE.so",
     .help = "have opt load this pass plugin; may be repeated",
     .kind = OPTION_LIST,
     FIELD(plugins)},
    {.name = "opt-flags",
     .value = "'FLAGS'",
     .help = "add these to each command of opt",
     .kind = OPTION_LIST,
     FIELD(opt_flags)},
    {0},
};

const Option toolchain_option_table[] = {
    {.name = "llvm",
     .value = "DIR",
     .help = "an LLVM's prefix or bin directory (default: the newest)",
     .kind = OPTION_LIST,
     FIELD(llvm)},
    {.name = "tool",
     .value = "NAME=PATH",
     .help = "run this program wherever a target runs NAME; may be repeated",
     .kind = OPTION_LIST,
     FIELD(tools)},
    {.name = "timeout",
     .value = "SECONDS",
     .help = "CPU time after which a command has hung (default 10, or a finding's own)",
     .kind = OPTION_NUMBER,
     FIELD(timeout),
     .minimum = 1,
     .maximum = 86400},
    {.name = "memory-limit",
     .value = "MB",
     .help = "memory that a command may use (default 2048)",
     .kind = OPTION_NUMBER,
     FIELD(memory),
     .minimum = 64,
     .maximum = 1 << 24},
    {.name = "output-limit",
     .value = "MB",
     .help = "what a command may print, or write to one file (default 64)",
     .kind = OPTION_NUMBER,
     FIELD(output),
     .minimum = 1,
     .maximum = 1 << 16},
    {0},
};

Limits target_options_given_limits(const TargetOptions *options) {
    return (Limits){.cpu_seconds = (double)options->timeout.value,
                    .memory = options->memory.value << 20,
                    .output = options->output.value << 20};
}

Limits target_options_limits(const TargetOptions *options) {
    return limits_complete(target_options_given_limits(options));
}

void target_options_default(Arena *arena, TargetOptions *options, const char *names) {
    if (!options->names.count && !options->files.count && !options->command)
        VECTOR_PUSH(arena, options->names, names);
}

static bool report(const char *path, const Diagnostic *diagnostic) {
    command_report(path, diagnostic);
    return false;
}

bool target_options_toolchain(Arena *arena, const TargetOptions *options, const char *fallback, Toolchain *toolchain) {
    for (uint32_t index = 1; index < options->llvm.count; index++)
        if (strcmp(options->llvm.items[index], options->llvm.items[0]) != 0) {
            command_fail("--llvm is given twice, and this command tests one LLVM; "
                         "'phistress corpus replay DIR --llvm A --llvm B' compares builds");
            return false;
        }
    const char *llvm = options->llvm.count                       ? VECTOR_LAST(options->llvm)
                       : fallback && file_is_directory(fallback) ? fallback
                                                                 : NULL;
    Diagnostic diagnostic;
    if (!toolchain_open(arena, llvm, options->tools, toolchain, &diagnostic))
        return report(NULL, &diagnostic);
    approvals_open(arena, toolchain);
    return true;
}

bool target_options_known(Arena *arena, const TargetOptions *options, Targets *known) {
    Diagnostic diagnostic;
    targets_built_in(arena, known);
    for (uint32_t index = 0; index < options->files.count; index++) {
        const char *path = options->files.items[index];
        if (!targets_read(arena, path, known, &diagnostic))
            return report(strstr(diagnostic.message, path) ? NULL : path, &diagnostic);
    }
    if (!options->command)
        return true;
    const Target *target = target_from_command(arena, options->command, &diagnostic);
    if (target)
        VECTOR_PUSH(arena, *known, target);
    return target || report("--cmd", &diagnostic);
}

static bool add_named(Arena *arena, Targets known, const char *name, Targets *wanted) {
    const Target *target = targets_find(known, name);
    if (!target) {
        command_fail("unknown target '%s'; 'phistress list targets' shows them", name);
        return false;
    }
    if (!targets_find(*wanted, name))
        VECTOR_PUSH(arena, *wanted, target);
    return true;
}

/* Lists the targets that the user chose; none if they left the choice to us. */
static bool list_wanted(Arena *arena, const TargetOptions *options, Targets known, Targets *wanted) {
    for (uint32_t index = 0; index < options->names.count; index++) {
        Span rest = span_of(*options->names.items[index] ? options->names.items[index] : ",");
        for (Span name; span_next_field(&rest, ',', &name);)
            if (!add_named(arena, known, arena_string(arena, name), wanted))
                return false;
    }
    if (options->command)
        return add_named(arena, known, "cmd", wanted);
    Targets built_in = {0};
    targets_built_in(arena, &built_in);
    for (uint32_t index = built_in.count; !options->names.count && index < known.count; index++)
        VECTOR_PUSH(arena, *wanted, known.items[index]);
    return true;
}

static bool is_aimed(const TargetOptions *options) { return options->passes || options->plugins.count; }

static bool runs_opt(const Target *target) {
    return !target->from_user && span_starts_with(span_or_empty(target->needs), "opt");
}

/* Gives the targets the user's aim, if there is one. Of the default ones, only those that follow it then stay. */
static bool apply_aim(Arena *arena, const TargetOptions *options, bool wanted, Runner *runner, Targets *targets) {
    Aim *aim = ARENA_NEW(arena, Aim);
    Diagnostic diagnostic;
    if (!is_aimed(options) && !options->opt_flags.count)
        return true;
    if (!aim_parse(arena, options->passes, options->plugins, options->opt_flags, aim, &diagnostic) ||
        !aim_check(aim, runner, &diagnostic))
        return report(NULL, &diagnostic);
    if (options->plugins.count && !options->passes)
        command_note("with no --passes, a plugin acts only in a default pipeline that it joins, or where a RUN line "
                     "names its pass");
    Targets aimed = {0};
    bool is_used = false;
    for (uint32_t index = 0; index < targets->count; index++) {
        Target *copy = ARENA_NEW(arena, Target);
        *copy = *targets->items[index];
        copy->aim = aim;
        is_used |= runs_opt(copy);
        if (wanted || copy->follows_aim || !is_aimed(options))
            VECTOR_PUSH(arena, aimed, copy);
    }
    *targets = aimed;
    if (!is_used)
        command_fail("--passes, --plugin and --opt-flags need a target that runs opt, such as refine");
    return is_used;
}

static bool keep_working(Arena *arena, Targets candidates, bool wanted, const Toolchain *toolchain, Runner *runner,
                         Targets *chosen) {
    for (uint32_t index = 0; index < candidates.count; index++) {
        const Target *target = candidates.items[index];
        Diagnostic diagnostic;
        bool ready = (wanted || target->weight) && target_ready(target, toolchain, &diagnostic);
        if (ready && target_self_test(target, toolchain, runner, &diagnostic)) {
            Target *copy = ARENA_NEW(arena, Target);
            *copy = *target;
            copy->weight = target->weight ? target->weight : 10;
            VECTOR_PUSH(arena, *chosen, copy);
        } else if (wanted) {
            command_fail("the target %s %s", target->name, diagnostic.message);
            return false;
        } else if (ready) {
            command_note("leaving out the target %s, which %s", target->name, diagnostic.message);
        }
    }
    if (!chosen->count)
        command_fail("no target is ready; 'phistress list targets' says what each needs");
    return chosen->count;
}

bool target_options_choose(Arena *arena, const TargetOptions *options, const Toolchain *toolchain, Targets *chosen) {
    Targets known = {0}, wanted = {0};
    if (!target_options_known(arena, options, &known) || !list_wanted(arena, options, known, &wanted))
        return false;
    Diagnostic diagnostic;
    Runner *runner = runner_open(toolchain, (RunnerOptions){.limits = target_options_limits(options)}, &diagnostic);
    if (!runner)
        return report(NULL, &diagnostic);
    Targets candidates = wanted.count ? wanted : known;
    bool working = apply_aim(arena, options, wanted.count, runner, &candidates) &&
                   keep_working(arena, candidates, wanted.count, toolchain, runner, chosen);
    runner_close(runner);
    approvals_add_targets(toolchain, *chosen);
    return working;
}

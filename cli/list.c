/* phistress list: prints the tables that the other commands draw on. */
#include "cli/common/command.h"
#include "cli/common/target_options.h"
#include "gen/bare.h"
#include "gen/gen.h"
#include "mutate/mutate.h"

#include <stdio.h>

static int list_features(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        printf("%-21s %s\n", feature_table[i].name, feature_table[i].summary);
    return STATUS_DONE;
}

static int list_shapes(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    Buffer sizes = {0};
    const char *name, *summary;
    for (size_t i = 0; gen_shape_at(i, &name, &summary); i++) {
        sizes.length = 0;
        gen_shape_sizes(name, &sizes);
        printf("%-14s %s (%s)\n", name, summary, buffer_string(&sizes));
    }
    buffer_free(&sizes);
    return STATUS_DONE;
}

static int list_patterns(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    const BarePatternInfo *pattern;
    for (size_t i = 0; (pattern = bare_pattern_at(i)); i++)
        printf("%-20s %s (%s)\n", pattern->name, pattern->summary, pattern->passes);
    return STATUS_DONE;
}

static int list_mutations(Invocation *invocation) {
    if (!command_parse_options(invocation, NULL, 0))
        return invocation->status;
    Buffer out = {0};
    const char *name, *summary;
    Mode mode;
    for (size_t row = 0; mutation_at(row, &name, &mode, &summary); row++)
        buffer_printf(&out, "%-20s %-9s %s%s\n", name, mode_names[mode],
                      mode == MODE_INVALID ? "break the rule that " : "", summary);
    int status = command_write(NULL, buffer_span(&out));
    buffer_free(&out);
    return status;
}

static void describe(const Target *target, const Toolchain *toolchain, Buffer *out) {
    Diagnostic lack;
    bool ready = target_ready(target, toolchain, &lack);
    buffer_printf(out, "%-18s %-8s %-7s %s", target->name, ready ? "ready" : "missing", target->language,
                  target->summary);
    if (!ready)
        buffer_printf(out, "%s%s", *target->summary ? "; " : "", lack.message);
    buffer_putc(out, '\n');
}

static int list_targets(Invocation *invocation) {
    TargetOptions options = {0};
    const OptionGroup groups[] = {{target_option_table, &options}, {toolchain_option_table, &options}};
    if (!command_parse_options(invocation, groups, COUNT_OF(groups)))
        return invocation->status;
    Toolchain toolchain;
    Targets targets = {0};
    if (!target_options_toolchain(invocation->arena, &options, NULL, &toolchain) ||
        !target_options_known(invocation->arena, &options, &targets))
        return STATUS_BAD_INPUT;
    /* Naming a target also puts it to its self-test. */
    if (options.names.count || options.command) {
        targets.count = 0;
        if (!target_options_choose(invocation->arena, &options, &toolchain, &targets))
            return STATUS_BAD_INPUT;
    }
    if (toolchain.llvm_directory)
        command_note("LLVM %s in %s", toolchain.llvm_release, toolchain.llvm_directory);
    Buffer out = {0};
    for (uint32_t index = 0; index < targets.count; index++)
        describe(targets.items[index], &toolchain, &out);
    int status = command_write(NULL, buffer_span(&out));
    buffer_free(&out);
    return status;
}

typedef struct {
    const char *name;
    int (*print)(Invocation *invocation);
} Topic;

static const Topic topics[] = {
    {"shapes", list_shapes},       {"patterns", list_patterns}, {"features", list_features},
    {"mutations", list_mutations}, {"targets", list_targets},
};

static int run(Invocation *invocation) {
    for (size_t i = 0; invocation->argument_count && i < COUNT_OF(topics); i++)
        if (strcmp(invocation->arguments[0], topics[i].name) == 0) {
            invocation->arguments++;
            invocation->argument_count--;
            return topics[i].print(invocation);
        }
    if (!command_parse(invocation, NULL, 0))
        return invocation->status;
    return command_misused(invocation, "the first word after 'list' must be one of %s", command_list.usage);
}

const Command command_list = {
    .name = "list",
    .usage = "shapes|patterns|features|mutations|targets",
    .summary = "Describe the shapes, patterns, features, mutations or targets.",
    .run = run,
};

/* phistress list targets: which compilers can be tested here, and what the others need. */
#include "cli/list.h"

#include "cli/target_options.h"

static void describe(const Target *target, const Toolchain *toolchain, Buffer *out) {
    Diagnostic lack;
    bool ready = target_ready(target, toolchain, &lack);
    buffer_printf(out, "%-18s %-8s %-7s %s", target->name, ready ? "ready" : "missing", target->language,
                  target->summary);
    if (!ready)
        buffer_printf(out, "%s%s", *target->summary ? "; " : "", lack.message);
    buffer_putc(out, '\n');
}

int list_targets(Invocation *invocation) {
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

/* phistress run: interprets a file's @main. */
#include "cli/common/command.h"
#include "cli/common/input.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/ir/verify.h"

#include <inttypes.h>

typedef struct {
    NumberOption fuel;
    bool trust_promises;
} Settings;

static const Option options[] = {
    {.name = "fuel",
     .value = "N",
     .help = "give up after N steps (default: 20 million, and more for a large file)",
     .kind = OPTION_NUMBER,
     .offset = offsetof(Settings, fuel),
     .minimum = 1,
     .maximum = UINT64_MAX},
    {.name = "trust-promises",
     .help = "take attributes and metadata as true, to run a compiler's output",
     .kind = OPTION_FLAG,
     .offset = offsetof(Settings, trust_promises)},
    {0},
};

static const char *const end_names[] = {[RUN_RETURNED] = "returned",
                                        [RUN_UNDEFINED] = "undefined",
                                        [RUN_OUT_OF_FUEL] = "out of fuel",
                                        [RUN_UNSUPPORTED] = "unsupported"};

static int report(const RunResult *result) {
    Buffer out = {0};
    if (result->has_checksum)
        buffer_printf(&out, "checksum %" PRIu64 "\n", result->checksum);
    if (result->end == RUN_RETURNED)
        buffer_printf(&out, "%s %" PRId32 "\n", end_names[result->end], result->status);
    else
        buffer_printf(&out, "%s: %s\n", end_names[result->end], result->reason.message);
    int status = command_write(NULL, buffer_span(&out));
    buffer_free(&out);
    bool passed = result->end == RUN_RETURNED && result->status == 0;
    return status != STATUS_DONE || passed ? status : STATUS_CHECK_FAILED;
}

static int run(Invocation *invocation) {
    Settings settings = {0};
    if (!command_parse(invocation, &(OptionGroup){options, &settings}, 1))
        return invocation->status;
    if (invocation->operands.count != 1)
        return command_misused(invocation, "name one file");
    const char *path = invocation->operands.items[0];
    Module *module = input_module(invocation->arena, path);
    Fault fault;
    if (!module)
        return STATUS_BAD_INPUT;
    if (!verify_module(module, &fault)) {
        input_report_fault(path, &fault);
        return STATUS_BAD_INPUT;
    }
    RunOptions chosen = {.fuel = settings.fuel.value, .trust_promises = settings.trust_promises};
    RunResult result = run_module(invocation->arena, module, chosen);
    if (result.end == RUN_UNSUPPORTED && span_ends_with(span_of(result.reason.message), RUN_UNCHECKED_PROMISE))
        command_note("--trust-promises runs on past attributes and metadata");
    return report(&result);
}

const Command command_run = {
    .name = "run",
    .usage = "FILE [--fuel N] [--trust-promises]",
    .summary = "Interpret a file's main, stopping at undefined behaviour.",
    .run = run,
};

/* phistress run: interprets a file's @main, for every target if it can and otherwise under the file's own layout. */
#include "cli/common/command.h"
#include "cli/common/input.h"
#include "core/interpreter/exact/program.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/interpreter/portable/supported.h"
#include "core/ir/verify.h"

#include <inttypes.h>

enum { PLACE_SIZE = 400 };

typedef struct {
    NumberOption fuel;
    bool trust_promises, every_target;
} Settings;

static const Option options[] = {
    {.name = "fuel",
     .value = "N",
     .help = "give up after N steps (default: 20 million, and more for a large file)",
     .kind = OPTION_NUMBER,
     .offset = offsetof(Settings, fuel),
     .minimum = 1,
     .maximum = UINT64_MAX},
    {.name = "every-target",
     .help = "give only an answer that holds on every target, as campaigns need",
     .kind = OPTION_FLAG,
     .offset = offsetof(Settings, every_target)},
    {.name = "trust-promises",
     .help = "for that answer, take attributes and metadata as true",
     .kind = OPTION_FLAG,
     .offset = offsetof(Settings, trust_promises)},
    {0},
};

static const char *const end_names[] = {[RUN_RETURNED] = "returned",
                                        [RUN_UNDEFINED] = "undefined",
                                        [RUN_OUT_OF_FUEL] = "out of fuel",
                                        [RUN_UNSUPPORTED] = "unsupported"};

static const char *const exact_end_names[] = {
    [END_UNWOUND] = "stopped",     [END_STOPPED] = "stopped",         [END_ENDLESS] = "out of fuel",
    [END_UNDEFINED] = "undefined", [END_OUT_OF_FUEL] = "out of fuel", [END_UNKNOWN] = "unsupported"};

typedef struct {
    Span output; /* the program's own */
    bool has_checksum;
    uint64_t checksum;
    const char *end, *reason; /* `reason` is NULL if it returned */
    int32_t status;
} Report;

static int print_report(const Report *report) {
    Buffer out = {0};
    buffer_append(&out, report->output);
    if (out.length && !span_ends_with(report->output, "\n"))
        buffer_putc(&out, '\n');
    if (report->has_checksum)
        buffer_printf(&out, "checksum %" PRIu64 "\n", report->checksum);
    if (report->reason)
        buffer_printf(&out, "%s: %s\n", report->end, report->reason);
    else
        buffer_printf(&out, "%s %" PRId32 "\n", report->end, report->status);
    int status = command_write(NULL, buffer_span(&out));
    buffer_free(&out);
    bool passed = !report->reason && report->status == 0;
    return status != STATUS_DONE || passed ? status : STATUS_CHECK_FAILED;
}

static int report_portable(const RunResult *result) {
    if (result->end == RUN_UNSUPPORTED && span_ends_with(span_of(result->reason.message), RUN_UNCHECKED_PROMISE))
        command_note("--trust-promises runs on past attributes and metadata");
    return print_report(&(Report){.has_checksum = result->has_checksum,
                                  .checksum = result->checksum,
                                  .end = end_names[result->end],
                                  .reason = result->end == RUN_RETURNED ? NULL : result->reason.message,
                                  .status = result->status});
}

/* A status that is poison counts as undefined, since the C library branches on it. */
static CallResult with_status_judged(CallResult result) {
    if (result.ending != END_RETURNED && result.ending != END_EXITED)
        return result;
    if (result.is_poison || !result.is_known) {
        result.ending = result.is_poison ? END_UNDEFINED : END_UNKNOWN;
        result.reason = result.is_poison ? "the status is poison or undef"
                                         : "the status depends on a choice that the compiler is free to make";
    }
    return result;
}

static const char *with_place(Arena *arena, const CallResult *result) {
    char place[PLACE_SIZE];
    if (!result->at)
        return result->reason;
    model_describe(result->at, place, sizeof place);
    return arena_printf(arena, "%s: %s", place, result->reason);
}

static int report_exact(const Module *module, const RunResult *portable, CallResult result) {
    Report report = {result.output, portable->has_checksum, portable->checksum, .end = end_names[RUN_RETURNED]};
    if (result.ending == END_RETURNED || result.ending == END_EXITED) {
        report.status = (int32_t)result.result[0];
        command_note("this is the result under %s data layout, and other targets may differ",
                     module->data_layout.length ? "the file's own" : "LLVM's default");
    } else {
        report.end = exact_end_names[result.ending];
        report.reason = with_place(module->arena, &result);
    }
    return print_report(&report);
}

/* NULL unless it can be called as C's start-up code would. */
static const Function *find_main(const Module *module) {
    const Function *function = as_function(module_find(module, SPAN("main")));
    if (!function || !function->first)
        return NULL;
    const Type *signature = function->signature;
    bool fits = type_is_int(signature->element) && signature->element->bits == 32;
    for (uint64_t i = 0; i < signature->count; i++)
        fits &= signature->fields[i]->kind == (i ? TYPE_POINTER : TYPE_INT);
    return fits ? function : NULL;
}

static int run_exactly(const char *path, Module *module, RunOptions chosen, const RunResult *portable) {
    Arena *arena = module->arena;
    RunResult refusal = {.end = RUN_UNSUPPORTED};
    if (!run_admits(arena, module, chosen, &refusal.reason))
        return report_portable(&refusal);
    module = input_upgraded(path, module);
    if (!module)
        return STATUS_BAD_INPUT;
    const Function *entry = find_main(module);
    if (!entry)
        return report_portable(portable);
    Wide *arguments = ARENA_ARRAY(arena, Wide, entry->arguments.count + 1);
    arguments[0] = 1; /* argc */
    CallResult result = program_call(program_new(arena, module), entry, arguments,
                                     chosen.fuel ? chosen.fuel : run_default_fuel(module));
    if (result.ending == END_UNDEFINED && portable->end == RUN_UNDEFINED && result.at == portable->at)
        return report_portable(portable);
    return report_exact(module, portable, with_status_judged(result));
}

/* A file that states no layout is compiled under its target's, so LLVM's default must not settle what targets dispute.
 */
static bool exact_mode_can_add(const Module *module, const RunResult *portable) {
    if (portable->breaks_abi || (portable->depends_on_layout && !module->data_layout.length))
        return false;
    return portable->end == RUN_UNDEFINED || portable->end == RUN_UNSUPPORTED;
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
    if (settings.every_target || !exact_mode_can_add(module, &result))
        return report_portable(&result);
    return run_exactly(path, module, chosen, &result);
}

const Command command_run = {
    .name = "run",
    .usage = "FILE [--fuel N] [--every-target] [--trust-promises]",
    .summary = "Interpret a file's main, stopping at undefined behaviour.\n"
               "The answer holds on every target, or else under the file's own data layout, which a note then says.",
    .run = run,
};

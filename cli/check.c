/* phistress check: our verifier, on each function of each file. */
#include "cli/common/command.h"
#include "cli/common/input.h"

/* Finding each fault's line takes a pass over the file, so without a limit a file full of faults would take quadratic
 * time. */
enum { MOST_FAULTS_SHOWN = 100 };

static void note_unchecked(const char *path, const Function *function) {
    Diagnostic note;
    diagnostic_fail_at(&note, function->frozen->line, "@%.*s was not checked: %s", SPAN_ARGS(function->value.name),
                       function->frozen->message);
    command_report(path, &note);
}

static int check_module(const char *path, const Module *module) {
    uint32_t faults = 0;
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        Fault fault;
        if (function->frozen && !function->invalid)
            note_unchecked(path, function);
        else if (!verify_function(function, &fault) && faults++ < MOST_FAULTS_SHOWN)
            input_report_fault(path, &fault);
    }
    if (faults > MOST_FAULTS_SHOWN)
        command_note("%s: %u more functions have faults", path, faults - MOST_FAULTS_SHOWN);
    return faults ? STATUS_CHECK_FAILED : STATUS_DONE;
}

static int check_file(Arena *arena, const char *path) {
    Source source;
    bool is_partial;
    const Module *module =
        input_load(arena, path, &source) ? input_read_partial(arena, path, &source, &is_partial) : NULL;
    if (!module)
        return STATUS_BAD_INPUT;
    int status = check_module(path, module);
    return is_partial ? STATUS_CHECK_FAILED : status;
}

static int run_check(Invocation *invocation) {
    if (!command_parse(invocation, NULL, 0))
        return invocation->status;
    if (!invocation->operands.count)
        return command_misused(invocation, "name at least one file");
    int worst = STATUS_DONE;
    Arena arena = {0};
    for (uint32_t i = 0; i < invocation->operands.count; i++) {
        int status = check_file(&arena, invocation->operands.items[i]);
        worst = status > worst ? status : worst;
        arena_reset(&arena);
    }
    arena_free(&arena);
    return worst;
}

const Command command_check = {
    .name = "check",
    .usage = "FILE...",
    .summary = "Verify declarations, control flow, dominance and the phi rules, without LLVM.",
    .run = run_check,
};

/* Judging LLVM's fatal errors by the campaign's verdict rules. */
#include "harness/libfuzzer/harness.h"
#include "harness/oracle/rules.h"
#include "harness/oracle/signature.h"

/* Whether the module's back end means to compile all of it, whatever the processor. */
static bool is_fully_supported(Arena *arena, const InputRun *input_run) {
    const BackEnd *back_end = back_end_of_triple(LLVMGetTarget(input_run->module));
    Requirements requirements = module_requirements(arena, input_run->text);
    return back_end && back_end->complete && !requirements.exotic && !requirements.scalable &&
           back_end_takes(back_end, &requirements);
}

bool fatal_error_is_finding(const InputRun *input_run, const char *reason, bool aborts, char *name, size_t size) {
    Arena arena = {0};
    bool is_reading = !input_run->machine, is_partial = !is_reading && !is_fully_supported(&arena, input_run);
    RuleScope scope = {STEP_COMPILE, tool_find(is_reading ? "llvm-as" : harness.tool),
                       GIVEN_LLVM_IR | GIVEN_COMPILER | (is_partial ? GIVEN_PARTIAL_SUPPORT : 0)};
    /* What the tool would have printed, and how it would have ended. */
    Span log = span_of(arena_printf(&arena, "LLVM ERROR: %s\n%s", reason, aborts ? "Stack dump:\n" : ""));
    ProcessResult result = {aborts ? PROCESS_SIGNALLED : PROCESS_EXITED, .code = aborts ? SIGABRT : 1};
    Verdict verdict = rules_match(scope, result, log).rule->verdict;
    arena_free(&arena);
    message_generalise(span_before(span_of(reason), "\n"), name, size);
    return verdict == VERDICT_FINDING;
}

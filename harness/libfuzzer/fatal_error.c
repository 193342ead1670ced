/* Judging LLVM's fatal errors by the campaign's verdict rules.
 *
 * The C API gives only the message, not whether LLVM would have printed a stack for it. So an error counts as
 * deliberate unless a rule knows its words for a fault. */
#include "harness/libfuzzer/harness.h"
#include "harness/oracle/rules.h"
#include "harness/oracle/signature.h"

/* The module's back end, if a campaign would give it this input whatever the processor; otherwise NULL. */
static const BackEnd *suited_back_end(Arena *arena, const InputRun *input_run) {
    const BackEnd *back_end = back_end_of_triple(LLVMGetTarget(input_run->module));
    Requirements requirements = module_requirements(arena, input_run->text);
    bool suits = back_end && !requirements.exotic && !requirements.scalable && back_end_takes(back_end, &requirements);
    return suits ? back_end : NULL;
}

bool fatal_error_is_finding(const InputRun *input_run, const char *reason, char *name, size_t size) {
    Arena arena = {0};
    bool is_reading = !input_run->machine;
    const BackEnd *back_end = is_reading ? NULL : suited_back_end(&arena, input_run);
    RuleScope scope = {STEP_COMPILE, tool_find(is_reading ? "llvm-as" : harness.tool),
                       GIVEN_LLVM_IR | GIVEN_TRIPLE | (back_end && back_end->complete ? GIVEN_FULL_SUPPORT : 0)};
    Span log = span_of(arena_printf(&arena, "LLVM ERROR: %s\n", reason));
    const VerdictRule *rule = rules_match(scope, (ProcessResult){.end = PROCESS_SIGNALLED, .code = SIGABRT}, log).rule;
    arena_free(&arena);
    message_generalise(span_before(span_of(reason), "\n"), name, size);
    /* A back end may give up on what it does not support, but it may not produce invalid code for it. */
    return rule->verdict == VERDICT_FINDING && (is_reading || back_end || rule->kind == FINDING_VERIFIER);
}

#include "harness/runner/comparison.h"

#include "core/base/clock.h"
#include "core/text/text.h"
#include "harness/oracle/counterexample.h"
#include "harness/oracle/signature.h"
#include "harness/runner/state.h"

/* Blame and the reducer run hundreds of variants of a case on which screening found its input. A fresh run tries what
 * `phistress compare` does, so that repro.sh agrees with it. */
enum { INPUTS_FOR_A_VARIANT = 8 * COMPARE_SCREENING_INPUTS };

bool runner_compare(Runner *runner, Arena *arena, const Step *step, Span source, CompareOptions options,
                    Comparisons *comparisons) {
    Diagnostic ignored;
    Span target;
    Module *before = text_read(arena, source, &ignored);
    Module *after = before && runner_read_file(runner, arena, VECTOR_LAST(step->words), &target)
                        ? text_read(arena, target, &ignored)
                        : NULL;
    if (!after || before->dialect != DIALECT_PTR || after->dialect != DIALECT_PTR)
        return false;
    *comparisons = compare_modules(comparer_new(arena, before, after), options);
    return true;
}

const Comparison *runner_wrong_function(const Runner *runner) { return runner->wrong; }

static CompareOptions options_for(Launch launch) {
    if (launch == LAUNCH_GUIDED)
        return (CompareOptions){.inputs = COMPARE_SCREENING_INPUTS};
    return (CompareOptions){.inputs = launch == LAUNCH_SERVED ? INPUTS_FOR_A_VARIANT : COMPARE_DEFAULT_INPUTS,
                            .shrink = true};
}

/* Why nothing is known, if functions changed and none could be judged; otherwise NULL. */
static const char *why_inconclusive(Comparisons comparisons) {
    const char *reason = NULL;
    for (const Comparison *each = comparisons.items; each < comparisons.items + comparisons.count; each++) {
        if (each->verdict == COMPARED_AGREES)
            return NULL;
        reason = each->verdict == COMPARED_INCONCLUSIVE ? each->reason : reason;
    }
    return reason;
}

void runner_run_comparison(Runner *runner, const Recipe *recipe, const Step *step, Span source, Launch launch,
                           Outcome *outcome) {
    double start = clock_cpu();
    Comparisons comparisons = {0};
    bool compared = runner_compare(runner, &runner->scratch, step, source, options_for(launch), &comparisons);
    outcome->cpu_seconds += clock_cpu() - start;
    for (uint32_t index = 0; index < comparisons.count && !runner->wrong; index++)
        runner->wrong = comparisons.items[index].verdict == COMPARED_WRONG ? &comparisons.items[index] : NULL;
    const char *reason = compared ? why_inconclusive(comparisons) : COMPARISON_UNREADABLE;
    if (runner->wrong) {
        runner->log.length = 0;
        counterexample_write_log(runner->wrong, &runner->log);
        counterexample_sign(&runner->wrong->counterexample, recipe, outcome);
    } else if (reason && step == &VECTOR_LAST(recipe->steps)) {
        outcome_dismiss(outcome, VERDICT_UNSUPPORTED, "compare", span_of(reason));
    }
}

#include "harness/oracle/oracle.h"

#include "core/base/file.h"
#include "core/base/hash.h"
#include "harness/catalog/passes.h"
#include "harness/oracle/log.h"
#include "harness/oracle/signature.h"
#include "harness/oracle/site.h"
#include "harness/oracle/stack_trace.h"

#include <stdio.h>

enum { DETAIL_SIZE = 128 };

/* The matching rule, and what has been read from the log under it. */
typedef struct {
    const Evidence *evidence;
    const Tool *tool;
    RuleMatch match;
    Span pass; /* empty if it is not known */
    char pass_text[PASS_NAME_SIZE], detail_text[DETAIL_SIZE];
} Reading;

RuleScope oracle_scope(const Recipe *recipe, const Step *step) {
    const BackEnd *back_end = recipe_back_end(recipe);
    bool is_compiler = step_is_under_test(step) && !step_only_runs_case(step);
    unsigned given = (language_is_llvm(recipe->language) ? GIVEN_LLVM_IR : 0) | (is_compiler ? GIVEN_COMPILER : 0) |
                     (back_end && !back_end->complete ? GIVEN_PARTIAL_SUPPORT : 0) |
                     (step->optional.count ? GIVEN_PASS_FLAGS : 0) |
                     (step_runs_output(step) && !is_compiler ? 0 : GIVEN_HOST);
    return (RuleScope){step->role, step_tool(step), given};
}

static Span find_pass(Reading *reading) {
    Span log = reading->evidence->log, running = log_running_pass(log), banner;
    switch (reading->match.rule->place) {
    case PLACE_RUNNING_PASS: return running;
    case PLACE_CRASHED_PASS:
        return reading->tool->job == TOOL_OPTIMISER && frames_in_cost_model(log_frames(log)) ? SPAN("cost model")
                                                                                             : running;
    case PLACE_GCC_PASS:
        snprintf(reading->pass_text, PASS_NAME_SIZE, "%s%.*s", tool_find("gcc")->pass_prefix, SPAN_ARGS(running));
        return running.length ? span_of(reading->pass_text) : running;
    case PLACE_MACHINE_VERIFIER:
        banner = log_after(span_between(log.data, reading->match.words.data), "# After ");
        return banner.length ? banner : running;
    case PLACE_IR_VERIFIER: return span_before(log_after(reading->match.message, "after pass \""), "\"");
    case PLACE_BY_BLAME:
    case PLACE_TOOL: break;
    }
    return SPAN("");
}

/* One fault can draw either of these complaints from a verifier, depending on the case, so both get one signature. */
static const struct {
    const char *other, *usual;
} twin_complaints[] = {
    {"PHI node entries do not match predecessors",
     "PHINode should have one entry for each predecessor of its parent basic block"},
    {"The unwind destination does not have an exception handling instruction",
     "CatchSwitchInst not the first non-PHI instruction in the block"},
    {"MBB has duplicate entries in its predecessor list", "MBB has duplicate entries in its successor list"},
};

static Span usual_complaint(Span message) {
    for (size_t index = 0; index < COUNT_OF(twin_complaints); index++)
        if (span_starts_with(message, twin_complaints[index].other))
            return span_of(twin_complaints[index].usual);
    return message;
}

/* The IR verifier's own words are the first line that is not a warning, a trace or a quoted instruction. */
static Span verifier_message(Span log) {
    for (Span line; span_next_field(&log, '\n', &line);)
        if (line.length && line.data[0] != ' ' && !span_starts_with(line, "BISECT: ") && !span_find(line, "arning: ") &&
            !span_starts_with(line, "remark: "))
            return line;
    return SPAN("");
}

static Span error_message(const Reading *reading) {
    static const char verified_next[] = "does not verify as correct!\n";
    Span log = reading->evidence->log, message = log_after(log, "error: ");
    if (span_find(log, "input module "))
        return verifier_message(log);
    if (span_find(log, verified_next))
        return log_after(log, verified_next);
    /* A back end's refusal starts with the function's name and type. */
    if (reading->match.rule->verdict == VERDICT_UNSUPPORTED && span_find(message, "): "))
        return log_after_last(message, "): ");
    message = message.length ? message : span_before(log, "\n");
    return message.length ? message : SPAN("it failed without a word");
}

/* Most crashes in one pass share a bucket. */
static void describe_stack(Reading *reading) {
    Span log = reading->evidence->log, frames = log_frames(log);
    int number = process_fatal_signal(reading->evidence->result);
    const char *signal = number ? sigabbrev_np(number) : NULL;
    char *out = reading->detail_text;
    if (span_is(pass_usual_name(reading->pass), "isel"))
        snprintf(out, DETAIL_SIZE, "%s", frames_selection_stage(frames));
    else if (!reading->pass.length && frames.length)
        frames_describe(frames, out, DETAIL_SIZE);
    else if (reading->tool->job == TOOL_PARSER && span_ends_with(log, "Stack dump:\n"))
        snprintf(out, DETAIL_SIZE, CORRUPTED_MEMORY); /* so badly that printing the dump crashed too */
    else if (!reading->pass.length && signal)
        snprintf(out, DETAIL_SIZE, "SIG%s", signal);
}

/* A compiler's own words, without the names and numbers that vary from case to case. */
static const char *generalised(Reading *reading, Span message) {
    const char *until = reading->match.rule->until;
    message_generalise(usual_complaint(until ? span_before(message, until) : message), reading->detail_text,
                       DETAIL_SIZE);
    return reading->detail_text;
}

static const char *find_detail(Reading *reading) {
    const RuleMatch *match = &reading->match;
    switch (match->rule->detail) {
    case DETAIL_FIXED: return match->rule->text ? match->rule->text : "";
    case DETAIL_WORDS: return generalised(reading, match->words);
    case DETAIL_MESSAGE: return generalised(reading, match->message);
    case DETAIL_ERROR: return generalised(reading, error_message(reading));
    case DETAIL_VERIFIER: return generalised(reading, verifier_message(reading->evidence->log));
    case DETAIL_HEAP: return reading->pass.length ? "" : CORRUPTED_MEMORY;
    case DETAIL_OPERATION:
        snprintf(reading->detail_text, DETAIL_SIZE, "cannot select %.*s",
                 SPAN_ARGS(span_before(span_before(log_after(match->message, " = "), " "), "<")));
        break;
    case DETAIL_STACK: describe_stack(reading); break;
    }
    return reading->detail_text;
}

/* Whether blame could name the pass that the log does not. A crash must have happened while passes were running. */
static bool awaits_blame(const Reading *reading) {
    const VerdictRule *rule = reading->match.rule;
    Span log = reading->evidence->log;
    if (reading->pass.length || rule->place == PLACE_TOOL)
        return false;
    if (reading->tool->bisection != BISECT_LIMIT || rule->kind == FINDING_WRONG_RESULT)
        return rule->kind == FINDING_WRONG_RESULT ||
               (rule->place == PLACE_BY_BLAME && reading->tool->bisection == BISECT_PASS_FLAGS);
    return rule->kind == FINDING_VERIFIER || span_find(log, "\tRunning pass ") ||
           (reading->tool->job != TOOL_CODE_GENERATOR && span_find(log, "PassManager"));
}

static void sign(Reading *reading, const char *program, Outcome *outcome) {
    const Evidence *evidence = reading->evidence;
    const BackEnd *back_end = recipe_back_end(evidence->recipe);
    FindingKind kind = reading->match.rule->kind;
    reading->pass = evidence->culprit.length ? evidence->culprit : find_pass(reading);
    /* Any step of the recipe may be behind a wrong result. */
    Span nameless = span_of(kind == FINDING_WRONG_RESULT ? evidence->recipe->target : program);
    const char *detail = find_detail(reading);
    outcome_sign(outcome, kind, reading->pass.length ? reading->pass : nameless, back_end ? back_end->family : NULL,
                 detail);
    Arena arena = {0};
    Site site = site_read(&arena, evidence, &reading->match, detail);
    const char *identity = site.identity ? site.identity : site.description;
    outcome_locate(outcome, detail, site.description, hash_pair(hash_bytes(span_of(identity)), site.instruction));
    arena_free(&arena);
    outcome->provisional = awaits_blame(reading);
}

/* No target draws such an option, but a stored recipe may have one. A user's own command has no triple of ours. */
static bool forces_missing_feature(const Recipe *recipe) {
    const BackEnd *back_end = recipe->triple ? recipe_back_end(recipe) : NULL;
    for (uint32_t step = 0; back_end && step < recipe->steps.count; step++)
        for (uint32_t word = 1; word < recipe->steps.items[step].words.count; word++)
            if (back_end_lacks_option(back_end, recipe->steps.items[step].words.items[word]))
                return true;
    return false;
}

void oracle_judge(const Evidence *evidence, Outcome *outcome) {
    const Tool *tool = step_tool(evidence->step);
    const char *program = step_runs_output(evidence->step) && tool->blamed_as
                              ? tool->blamed_as
                              : file_base_name(evidence->step->words.items[0]);
    ProcessResult result = evidence->result;
    if (result.end == PROCESS_INTERRUPTED) {
        outcome_dismiss(outcome, VERDICT_INTERRUPTED, program, SPAN("interrupted"));
        return;
    }
    if (result.end == PROCESS_NOT_STARTED) {
        outcome_dismiss(outcome, VERDICT_CANNOT_RUN, program, span_of(strerror(result.code)));
        return;
    }
    RuleScope scope = oracle_scope(evidence->recipe, evidence->step);
    Reading reading = {evidence, scope.tool, rules_match(scope, result, evidence->log), .pass = SPAN("")};
    Verdict verdict = reading.match.rule->verdict;
    if (verdict == VERDICT_FINDING && forces_missing_feature(evidence->recipe)) {
        outcome_dismiss(outcome, VERDICT_UNSUPPORTED, program, SPAN("an option forces what the back end lacks"));
    } else if (verdict == VERDICT_FINDING) {
        sign(&reading, program, outcome);
    } else if (verdict != VERDICT_PASSED) {
        outcome_dismiss(outcome, verdict, program, span_of(find_detail(&reading)));
    } else {
        outcome->verdict = VERDICT_PASSED;
        outcome->signature[0] = outcome->bucket[0] = outcome->pass[0] = '\0';
        outcome->provisional = false;
    }
}

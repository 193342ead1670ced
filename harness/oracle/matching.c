/* Matching the verdict rules against a step. harness/repro/judge.c writes the same tests for a shell. */
#include "core/base/pattern.h"
#include "core/ir/answer.h"
#include "harness/oracle/rules.h"

#include <assert.h>

enum { SHELL_CANNOT_EXECUTE = 126, SHELL_NOT_FOUND = 127, SHELL_SIGNAL_BASE = 128 };

int process_fatal_signal(ProcessResult result) {
    int number = result.end == PROCESS_SIGNALLED ? result.code : result.code - SHELL_SIGNAL_BASE;
    bool fault = number == SIGSEGV || number == SIGABRT || number == SIGILL || number == SIGBUS || number == SIGFPE ||
                 number == SIGTRAP || number == SIGSYS;
    return result.end == PROCESS_SIGNALLED || fault ? number : 0;
}

static bool ended_so(ProcessResult result, Ending ending) {
    int status = result.end == PROCESS_EXITED ? result.code : -1;
    int signal = result.end == PROCESS_SIGNALLED ? result.code : 0;
    switch (ending) {
    case ENDING_FAILURE: return status != 0;
    case ENDING_SUCCESS: return status == 0;
    case ENDING_ERROR: return status > 0 && !process_fatal_signal(result);
    case ENDING_GIVING_UP:
        return (status > 0 && !process_fatal_signal(result)) || process_fatal_signal(result) == SIGABRT;
    case ENDING_NOT_FOUND: return status == SHELL_CANNOT_EXECUTE || status == SHELL_NOT_FOUND;
    case ENDING_MISMATCH: return status == ANSWER_MISMATCH_STATUS;
    case ENDING_SIGNAL: return process_fatal_signal(result);
    case ENDING_ILLEGAL_INSTRUCTION: return signal == SIGILL;
    case ENDING_KILLED: return signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
    case ENDING_OUT_OF_TIME: return result.end == PROCESS_OUT_OF_TIME;
    case ENDING_ASLEEP: return result.end == PROCESS_ASLEEP;
    case ENDING_FLOOD: return result.end == PROCESS_FLOODED;
    case ENDING_OUT_OF_MEMORY: return result.end == PROCESS_OUT_OF_MEMORY;
    }
    return false;
}

bool rule_applies(const VerdictRule *rule, RuleScope scope) {
    unsigned roles = rule->roles ? rule->roles : UNDER_TEST;
    bool is_for_tool = !rule->tools;
    for (Span rest = span_or_empty(rule->tools), name; pattern_next(&rest, '|', &name);)
        is_for_tool |= span_is(name, scope.tool->name);
    return is_for_tool && roles & 1u << scope.role && !(rule->given & ~scope.given);
}

static bool says(Span text, const char *alternatives) {
    for (Span rest = span_of(alternatives), words; pattern_next(&rest, '|', &words);)
        if (span_search(text, words))
            return true;
    return false;
}

static bool find_line(const VerdictRule *rule, Span log, Span words, RuleMatch *match) {
    const char *found = span_search(log, words);
    if (!found)
        return false;
    const char *newline = memrchr(log.data, '\n', (size_t)(found - log.data));
    Span line = span_before(span_between(newline ? newline + 1 : log.data, span_end(log)), "\n");
    match->words = (Span){found, words.length};
    match->message = span_between(found + words.length, span_end(line));
    return (!rule->saying || says(line, rule->saying)) && (!rule->also_saying || says(line, rule->also_saying));
}

/* Earlier alternatives go first, wherever in the log they stand. */
static bool find_words(const VerdictRule *rule, Span log, RuleMatch *match) {
    for (Span rest = span_of(rule->words), words; pattern_next(&rest, '|', &words);)
        if (find_line(rule, log, words, match))
            return true;
    return false;
}

static bool log_matches(const VerdictRule *rule, Span log, RuleMatch *match) {
    Span lines = span_ends_with(log, "\n") ? span_slice(log, 0, log.length - 1) : log;
    return (!rule->ends || span_ends_with(lines, rule->ends)) &&
           (!rule->output || span_is(span_trim(log), rule->output)) && (!rule->words || find_words(rule, log, match)) &&
           (!rule->with || says(log, rule->with)) && (!rule->without || !says(log, rule->without)) &&
           (!rule->not_first || !says(span_before(log, "\n"), rule->not_first));
}

RuleMatch rules_match(RuleScope scope, ProcessResult result, Span log) {
    for (const VerdictRule *rule = verdict_rules;; rule++) {
        assert(rule < verdict_rules + verdict_rule_count);
        RuleMatch match = {rule, SPAN(""), SPAN("")};
        if (ended_so(result, rule->ending) && rule_applies(rule, scope) && log_matches(rule, log, &match))
            return match;
    }
}

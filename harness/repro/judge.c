/* The verdict rules (harness/oracle/rules.h), written for a POSIX shell.
 *
 * A script can tell a failure's kind but not its signature. Neighbouring rules that lead to the same action share one
 * branch, so a script holds only the distinctions that matter to its own bug. */
#include "core/base/pattern.h"
#include "core/ir/answer.h"
#include "harness/oracle/oracle.h"
#include "harness/repro/parts.h"

enum { WRAP_COLUMN = 90 };

typedef VECTOR(const VerdictRule *) Rules;

static bool asks_of_log(const VerdictRule *rule) {
    return rule->words || rule->with || rule->without || rule->not_first || rule->ends || rule->output;
}

/* What a verifier reports in one build, an assertion stops in another. And a compiler that takes a size from stray
 * memory crashes on some runs and runs out of memory on others. */
static bool may_show_as(FindingKind sought, FindingKind seen) {
    return (sought == FINDING_CRASH && (seen == FINDING_VERIFIER || seen == FINDING_MEMORY)) ||
           (sought == FINDING_VERIFIER && seen == FINDING_CRASH);
}

/* A script finds a memory hog by limiting its memory, and a failed allocation may then show as any crash, or as an
 * error that no rule knows. */
static bool may_be_failed_allocation(const VerdictRule *rule) {
    bool is_error = rule->verdict == VERDICT_REJECTED || rule->verdict == VERDICT_UNSUPPORTED;
    return rule->verdict == VERDICT_FINDING ? rule->kind != FINDING_HANG : is_error && !rule->words && !rule->ends;
}

static ScriptResult result_of(const Repro *repro, uint32_t step, const VerdictRule *rule) {
    FindingKind sought = repro->failure.kind;
    Outcome outcome = {rule->verdict, rule->kind, .provisional = true, .step = step};
    if (sought == FINDING_MEMORY && may_be_failed_allocation(rule))
        return SCRIPT_BUG;
    switch (failure_compare(&repro->failure, repro->recipe, &outcome)) {
    case FAILURE_SAME: return SCRIPT_BUG;
    case FAILURE_GONE: return rule->verdict == VERDICT_PASSED ? SCRIPT_GO_ON : SCRIPT_FIXED;
    case FAILURE_DIFFERENT: return may_show_as(sought, rule->kind) ? SCRIPT_BUG : SCRIPT_CANNOT_TELL;
    case FAILURE_UNTESTED: break;
    }
    return SCRIPT_CANNOT_TELL;
}

/* Whether `wide` matches wherever `narrow` does. */
static bool covers(const VerdictRule *wide, const VerdictRule *narrow) {
    return wide->ending == ENDING_FAILURE && !wide->with && !wide->without && !wide->not_first && !wide->also_saying &&
           !wide->ends && wide->words && narrow->words && strcmp(wide->words, narrow->words) == 0 &&
           (!wide->saying || (narrow->saying && strcmp(wide->saying, narrow->saying) == 0));
}

static bool is_covered(const VerdictRule *rule, Rules others) {
    for (uint32_t index = 0; index < others.count; index++)
        if (others.items[index] != rule && covers(others.items[index], rule))
            return true;
    return false;
}

/* Those that can decide the step: up to the first that matches any failure. */
static Rules rules_for(Arena *arena, const Repro *repro, uint32_t step) {
    RuleScope scope = oracle_scope(repro->recipe, &repro->recipe->steps.items[step]);
    Rules rules = {0};
    for (const VerdictRule *rule = verdict_rules; rule < verdict_rules + verdict_rule_count; rule++) {
        /* Nothing in a script watches memory: see may_be_failed_allocation. */
        if (!rule_applies(rule, scope) || rule->ending == ENDING_OUT_OF_MEMORY || is_covered(rule, rules))
            continue;
        /* Otherwise no test could be a bare command. */
        if (rule->ending == ENDING_SUCCESS && rule->text && !strstr(repro->failure.signature, rule->text))
            continue;
        VECTOR_PUSH(arena, rules, rule);
        if (rule->ending == ENDING_FAILURE && !asks_of_log(rule))
            break;
    }
    return rules;
}

/* A shell gives a signal as a status above 128, and `timeout` gives 124. Its limit on CPU time sends SIGKILL or
 * SIGXCPU, which GCC's driver reports in words, and its limit on files SIGXFSZ. A wrapper in Python passes on
 * SIGSEGV and SIGABRT as 245 and 250. Every step's rules decide on success
 * first, so ENDING_FAILURE needs no test. */
static const char *ending_test(Arena *arena, const Repro *repro, Ending ending) {
    switch (ending) {
    case ENDING_FAILURE:
    case ENDING_OUT_OF_MEMORY: break;
    case ENDING_SUCCESS: return "[ $status = 0 ]";
    case ENDING_ERROR: return "[ $status -lt 124 ] || [ $status -gt 192 ]";
    case ENDING_GIVING_UP: return "[ $status -lt 124 ] || [ $status = 134 ] || [ $status -gt 192 ]";
    case ENDING_NOT_FOUND: return "[ $status = 126 ] || [ $status = 127 ]";
    case ENDING_MISMATCH: return arena_printf(arena, "[ $status = %d ]", ANSWER_MISMATCH_STATUS);
    case ENDING_SIGNAL: return "[ $status -gt 128 ] && [ $status -le 192 ] || [ $status = 245 ] || [ $status = 250 ]";
    case ENDING_ILLEGAL_INSTRUCTION: return "[ $status = 132 ]";
    case ENDING_KILLED: return "[ $status = 129 ] || [ $status = 130 ] || [ $status = 143 ]";
    case ENDING_OUT_OF_TIME: return "[ $status = 137 ] || [ $status = 152 ] || grep -q \"Killed signal\" log";
    case ENDING_ASLEEP: return "[ $status = 124 ]";
    case ENDING_FLOOD:
        return arena_printf(arena, "[ $status = 153 ] || [ \"$(wc -c <log)\" -ge %llu ]",
                            (unsigned long long)limits_complete(repro->limits).output);
    }
    return NULL;
}

/* In double quotes, since a lit test puts the whole judge in single ones. */
static void write_quoted(Span text, Buffer *out) {
    buffer_putc(out, '"');
    for (size_t at = 0; at < text.length; at++)
        buffer_printf(out, strchr("\"\\$`", text.data[at]) ? "\\%c" : "%c", text.data[at]);
    buffer_putc(out, '"');
}

typedef struct {
    Arena arena;
    const Repro *repro;
    const JudgeStyle *style;
} Writer;

static const char *grep_for(Writer *writer, const char *command, const char *alternatives, const char *after) {
    Buffer text = {0};
    buffer_puts(&text, command);
    size_t line_start = 0;
    for (Span rest = span_of(alternatives), words; pattern_next(&rest, '|', &words);) {
        if (text.length - line_start + words.length > WRAP_COLUMN) {
            buffer_puts(&text, writer->style->continuation);
            line_start = text.length;
        }
        buffer_puts(&text, " -e ");
        write_quoted(words, &text);
    }
    buffer_puts(&text, after);
    return buffer_take(&writer->arena, &text).data;
}

static const char *with_quoted(Arena *arena, const char *before, const char *text, const char *after) {
    Buffer test = {0};
    buffer_puts(&test, before);
    write_quoted(span_of(text), &test);
    buffer_puts(&test, after);
    return buffer_take(arena, &test).data;
}

/* The commands that must all succeed for the rule to match. */
static Strings tests_of(Writer *writer, const VerdictRule *rule) {
    Arena *arena = &writer->arena;
    Strings tests = {0};
    const char *ending = ending_test(arena, writer->repro, rule->ending), *saying[] = {rule->saying, rule->also_saying};
    if (ending && asks_of_log(rule) && strstr(ending, "||"))
        ending = arena_printf(arena, "{ %s; }", ending);
    if (ending)
        VECTOR_PUSH(arena, tests, ending);
    if (rule->words && !rule->saying)
        VECTOR_PUSH(arena, tests, grep_for(writer, "grep -qF", rule->words, " log"));
    for (size_t index = 0; index < COUNT_OF(saying) && saying[index]; index++)
        VECTOR_PUSH(arena, tests,
                    grep_for(writer, "grep -aF", rule->words,
                             grep_for(writer, " log | head -n 1 | grep -qF", saying[index], "")));
    if (rule->with)
        VECTOR_PUSH(arena, tests, grep_for(writer, "grep -qF", rule->with, " log"));
    if (rule->without)
        VECTOR_PUSH(arena, tests, grep_for(writer, "! grep -qF", rule->without, " log"));
    if (rule->not_first)
        VECTOR_PUSH(arena, tests, grep_for(writer, "! head -n 1 log | grep -qF", rule->not_first, ""));
    if (rule->ends)
        VECTOR_PUSH(arena, tests,
                    with_quoted(arena, arena_printf(arena, "[ \"$(tail -c %zu log)\" = ", strlen(rule->ends) + 1),
                                rule->ends, " ]"));
    if (rule->output)
        VECTOR_PUSH(arena, tests, with_quoted(arena, "[ \"$(tr -d \"[:space:]\" <log)\" = ", rule->output, " ]"));
    return tests;
}

/* A list that succeeds if any of the rules matches. */
static void write_condition(Writer *writer, Rules branch, Buffer *out) {
    for (uint32_t index = 0, written = 0; index < branch.count; index++) {
        if (is_covered(branch.items[index], branch))
            continue;
        Strings tests = tests_of(writer, branch.items[index]);
        bool grouped = branch.count > 1 && (tests.count > 1 || strstr(tests.items[0], " && "));
        buffer_printf(out, "%s%s", written++ ? writer->style->or_else : "", grouped ? "{ " : "");
        for (uint32_t test = 0; test < tests.count; test++)
            buffer_printf(out, "%s%s", test ? " && " : "", tests.items[test]);
        buffer_puts(out, grouped ? "; }" : "");
    }
}

void script_judge(const Repro *repro, uint32_t step, const JudgeStyle *style, Buffer *out) {
    Writer writer = {.repro = repro, .style = style};
    Rules rules = rules_for(&writer.arena, repro, step), branch = {0};
    const char *opening = "if ";
    for (uint32_t index = 0; index < rules.count; index++) {
        const char *action = style->actions[result_of(repro, step, rules.items[index])];
        VECTOR_PUSH(&writer.arena, branch, rules.items[index]);
        if (index + 1 == rules.count) {
            buffer_printf(out, "%selse %s%sfi", style->separator, action, style->separator);
        } else if (strcmp(action, style->actions[result_of(repro, step, rules.items[index + 1])]) != 0) {
            buffer_puts(out, opening);
            write_condition(&writer, branch, out);
            buffer_printf(out, "; then %s", action);
            opening = arena_printf(&writer.arena, "%selif ", style->separator);
            branch.count = 0;
        }
    }
    arena_free(&writer.arena);
}

/* A refusal counts only from a parser, whose errors a few rules recognise. To clear another tool's error of every sign
 * of a crash would take all the rules, on one RUN line. */
bool script_may_refuse(const Repro *repro) { return recipe_starts_with_parser(repro->recipe); }

bool script_needs_judge(const Repro *repro, uint32_t step) {
    Arena arena = {0};
    Rules rules = rules_for(&arena, repro, step);
    bool needed = false;
    for (uint32_t index = 0; index < rules.count; index++) {
        ScriptResult result = result_of(repro, step, rules.items[index]);
        bool passes = result == SCRIPT_GO_ON || (result == SCRIPT_FIXED && script_may_refuse(repro));
        needed |= (rules.items[index]->ending == ENDING_SUCCESS) != passes;
    }
    arena_free(&arena);
    return needed;
}

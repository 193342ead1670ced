/* Every verdict rule's example, replayed through the oracle, repro.sh and a lit test's RUN lines. */
#include "tests/unit/unit.h"

#include "core/base/file.h"
#include "harness/oracle/oracle.h"
#include "harness/repro/script.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* How the monitor would report each ending, and the status that a shell would see for it. */
static const struct {
    ProcessResult result;
    int status;
} endings[] = {
    [ENDING_FAILURE] = {{PROCESS_EXITED, .code = 1}, 1},
    [ENDING_SUCCESS] = {{PROCESS_EXITED, .code = 0}, 0},
    [ENDING_ERROR] = {{PROCESS_EXITED, .code = 255}, 255},
    [ENDING_GIVING_UP] = {{PROCESS_SIGNALLED, .code = SIGABRT}, 128 + SIGABRT},
    [ENDING_NOT_FOUND] = {{PROCESS_EXITED, .code = 127}, 127},
    [ENDING_MISMATCH] = {{PROCESS_EXITED, .code = 42}, 42},
    [ENDING_SIGNAL] = {{PROCESS_SIGNALLED, .code = SIGSEGV}, 128 + SIGSEGV},
    [ENDING_ILLEGAL_INSTRUCTION] = {{PROCESS_SIGNALLED, .code = SIGILL}, 128 + SIGILL},
    [ENDING_KILLED] = {{PROCESS_SIGNALLED, .code = SIGTERM}, 128 + SIGTERM},
    [ENDING_OUT_OF_TIME] = {{.end = PROCESS_OUT_OF_TIME}, 128 + SIGXCPU},
    [ENDING_ASLEEP] = {{.end = PROCESS_ASLEEP}, 124},
    [ENDING_FLOOD] = {{.end = PROCESS_FLOODED}, 128 + SIGXFSZ},
    [ENDING_OUT_OF_MEMORY] = {{.end = PROCESS_OUT_OF_MEMORY}, 128 + SIGABRT},
};

static const Toolchain no_llvm = {.llvm_release = "", .host_triple = ""};

/* One step, in just the circumstances that the rule asks for. */
static Recipe *recipe_for(Arena *arena, const VerdictRule *rule, const char *tool) {
    Recipe *recipe = ARENA_NEW(arena, Recipe);
    Step step = {.role = rule->roles ? (StepRole)__builtin_ctz(rule->roles) : STEP_COMPILE};
    VECTOR_PUSH(arena, step.words, rule->tools ? arena_string(arena, span_before(span_of(rule->tools), "|")) : tool);
    VECTOR_PUSH(arena, step.words, "--pass");
    if (rule->given & GIVEN_PASS_FLAGS)
        VECTOR_PUSH(arena, step.optional, "--pass");
    *recipe = (Recipe){.target = "test", .language = "llvm"};
    recipe->triple = rule->given & GIVEN_PARTIAL_SUPPORT ? "msp430" : NULL;
    VECTOR_PUSH(arena, recipe->steps, step);
    VECTOR_PUSH(arena, recipe->tools, (ToolPath){step.words.items[0], realpath("tool", arena_alloc(arena, 4096))});
    return recipe;
}

static Outcome judge(const Recipe *recipe, const VerdictRule *rule) {
    Outcome outcome = {0};
    oracle_judge(&(Evidence){recipe, recipe->steps.items, endings[rule->ending].result, .log = span_of(rule->example)},
                 &outcome);
    return outcome;
}

static void put(const char *name, Span text) { assert_true(file_write(name, text, &(Diagnostic){0})); }

static void plant(Arena *arena, const VerdictRule *rule) {
    char *example = arena_alloc(arena, 4096);
    put("example", span_of(rule->example));
    assert_non_null(realpath("example", example));
    put("tool", span_of(arena_printf(arena, "#!/bin/sh\n[ $1 != --version ] || exit 0\ncat '%s'\nexit %d\n", example,
                                     endings[rule->ending].status)));
    assert_int_equal(chmod("tool", 0755), 0);
    put("case.ll", SPAN("; a case\n"));
}

static int status_of(Buffer *script) {
    put("script", buffer_span(script));
    buffer_free(script);
    int status = system("sh ./script >printed 2>&1"); // NOLINT(cert-env33-c)
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static int repro_status(const Repro *repro) {
    Buffer script = {0};
    script_repro(repro, &no_llvm, "case.ll", &script);
    return status_of(&script);
}

/* lit runs the lines in turn, with a scratch name for %t, and stops at the first that fails. */
static bool lit_passes(const Repro *repro) {
    Buffer test = {0}, script = {0};
    script_lit(&(LitTest){.repro = repro}, &test);
    buffer_puts(&script, "set -e\n");
    for (Span rest = buffer_span(&test), line; span_next_field(&rest, '\n', &line);)
        if (span_starts_with(line, "; RUN: "))
            buffer_printf(&script, "%.*s\n", SPAN_ARGS(span_slice(line, strlen("; RUN: "), line.length)));
    buffer_free(&test);
    return status_of(&script) == 0;
}

TEST(each_example_matches_its_own_rule_and_gets_its_signature) {
    Arena arena = {0};
    for (const VerdictRule *rule = verdict_rules; rule < verdict_rules + verdict_rule_count; rule++) {
        assert_non_null(rule->example);
        const Recipe *recipe = recipe_for(&arena, rule, "llc");
        RuleScope scope = oracle_scope(recipe, recipe->steps.items);
        assert_int_equal(rules_match(scope, endings[rule->ending].result, span_of(rule->example)).rule - verdict_rules,
                         rule - verdict_rules);
        Outcome outcome = judge(recipe, rule);
        assert_int_equal(outcome.verdict, rule->verdict);
        assert_string_equal(outcome.signature, rule->example_signature ? rule->example_signature : "");
    }
    arena_free(&arena);
}

TEST(every_role_has_a_rule_for_every_ending) {
    for (StepRole role = STEP_COMPILE; role <= STEP_PRINT; role++)
        for (size_t ending = 0; ending < COUNT_OF(endings); ending++) {
            RuleScope scope = {role, tool_find("unknown"), 0};
            const VerdictRule *rule = rules_match(scope, endings[ending].result, SPAN("")).rule;
            assert_true(rule_applies(rule, scope));
        }
}

/* A script for a finding must see it again. A script for a crash, shown anything that is no finding, must say that the
 * crash is gone only if the step passed or a parser refused the case. */
static void expect_scripts_to_agree(const VerdictRule *rule, const char *tool) {
    Arena arena = {0};
    plant(&arena, rule);
    const Recipe *recipe = recipe_for(&arena, rule, tool);
    Outcome outcome = judge(recipe, rule);
    bool found = outcome.verdict == VERDICT_FINDING;
    bool refused = outcome.verdict == VERDICT_REJECTED && strcmp(recipe->steps.items[0].words.items[0], "llvm-as") == 0;
    int expected = found ? 1 : outcome.verdict == VERDICT_PASSED || refused ? 0 : 125;
    Repro repro = {recipe, .failure = {found ? outcome.kind : FINDING_CRASH, .signature = outcome.signature}};
    int status = repro_status(&repro);
    bool passes = lit_passes(&repro);
    if (status != expected || passes != (expected == 0))
        fail_msg("rule %td under %s: repro.sh gave %d, not %d, and the lit test %s", rule - verdict_rules, tool, status,
                 expected, passes ? "passed" : "failed");
    arena_free(&arena);
}

TEST(repro_and_lit_agree_with_the_oracle_on_every_example) {
    for (const VerdictRule *rule = verdict_rules; rule < verdict_rules + verdict_rule_count; rule++) {
        expect_scripts_to_agree(rule, "llc");
        expect_scripts_to_agree(rule, "llvm-as");
    }
}

static const char *const refusals[] = {
#define REFUSAL(words, example) "LLVM ERROR: " example "\nStack dump:\n",
#include "harness/oracle/refusals.def"
};

static Verdict verdict_on(Ending ending, const char *log) {
    RuleScope scope = {STEP_COMPILE, tool_find("llc"), GIVEN_LLVM_IR | GIVEN_COMPILER};
    return rules_match(scope, endings[ending].result, span_of(log)).rule->verdict;
}

TEST(each_refusal_is_dismissed_unless_a_fault_follows_it) {
    Arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(refusals); index++) {
        const char *asserted = arena_printf(&arena, "%sllc: a.cpp:1: f: Assertion `x' failed.\n", refusals[index]);
        assert_int_equal(verdict_on(ENDING_GIVING_UP, refusals[index]), VERDICT_UNSUPPORTED);
        assert_int_equal(verdict_on(ENDING_SIGNAL, refusals[index]), VERDICT_FINDING);
        assert_int_equal(verdict_on(ENDING_GIVING_UP, asserted), VERDICT_FINDING);
    }
    arena_free(&arena);
}

TEST(internal_errors_that_sound_like_refusals_are_findings_also_to_the_scripts) {
    static const char *const logs[] = {
        "LLVM ERROR: Cannot lower EFLAGS copy unless it is defined in turn by a copy!\nStack dump:\n",
        "LLVM ERROR: failed to annotate CFG\nStack dump:\n",
        "LLVM ERROR: Unable to widen vector store\nStack dump:\n",
        "LLVM ERROR: Unknown mismatch in getCopyFromParts!\nStack dump:\n",
        "LLVM ERROR: Invalid size request on a scalable vector.\nStack dump:\n",
        "warning: No space left on device\n",
        "llc: Unknown command line argument '-new'\n",
    };
    for (size_t index = 0; index < COUNT_OF(logs); index++) {
        assert_int_equal(verdict_on(ENDING_GIVING_UP, logs[index]), VERDICT_FINDING);
        expect_scripts_to_agree(&(VerdictRule){.ending = ENDING_GIVING_UP, .example = logs[index]}, "llc");
    }
}

TEST(no_rule_holds_what_a_pattern_would_misread) {
    for (const VerdictRule *rule = verdict_rules; rule < verdict_rules + verdict_rule_count; rule++) {
        const char *texts[] = {rule->words, rule->saying,  rule->also_saying,
                               rule->with,  rule->without, rule->not_first};
        for (size_t index = 0; index < COUNT_OF(texts); index++)
            assert_true(!texts[index] || !strpbrk(texts[index], "[]$"));
    }
}

/* The tool's first run ends in a way that says nothing of the crash, and its second crashes. */
TEST(repro_goes_on_trying_after_a_run_that_cannot_tell) {
    Arena arena = {0};
    const VerdictRule rule = {.example = ""};
    plant(&arena, &rule);
    put("tool", SPAN("#!/bin/sh\n[ -e tried ] && exit 139\n: >tried\necho Too many open files\nexit 1\n"));
    assert_int_equal(chmod("tool", 0755), 0);
    assert_int_equal(
        repro_status(&(Repro){recipe_for(&arena, &rule, "llc"), .failure = {FINDING_CRASH, .signature = ""}}), 1);
    arena_free(&arena);
}

TEST(an_ordinary_error_fixes_a_crash_of_the_users_command_but_not_of_llvms) {
    Arena arena = {0};
    const VerdictRule rule = {.example = "case.ll:1:1: error: no switches here\nswitch\n^\n"};
    plant(&arena, &rule);
    for (int is_llvm = 0; is_llvm < 2; is_llvm++) {
        Recipe *recipe = recipe_for(&arena, &rule, is_llvm ? "opt" : "mine");
        recipe->target = "cmd";
        assert_int_equal(repro_status(&(Repro){recipe, .failure = {FINDING_CRASH, .signature = ""}}),
                         is_llvm ? 125 : 0);
    }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_example_matches_its_own_rule_and_gets_its_signature),
        cmocka_unit_test(every_role_has_a_rule_for_every_ending),
        cmocka_unit_test(repro_and_lit_agree_with_the_oracle_on_every_example),
        cmocka_unit_test(each_refusal_is_dismissed_unless_a_fault_follows_it),
        cmocka_unit_test(internal_errors_that_sound_like_refusals_are_findings_also_to_the_scripts),
        cmocka_unit_test(no_rule_holds_what_a_pattern_would_misread),
        cmocka_unit_test(repro_goes_on_trying_after_a_run_that_cannot_tell),
        cmocka_unit_test(an_ordinary_error_fixes_a_crash_of_the_users_command_but_not_of_llvms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

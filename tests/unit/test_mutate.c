#include "tests/unit/unit.h"

#include "core/interpreter/portable/interpreter.h"
#include "core/text/text.h"
#include "gen/gen.h"
#include "mutate/mutate.h"
#include "mutate/text/grammar.h"

/* Mutates a generated case, and returns what the interpreter then makes of it. */
static RunResult run_mutant(Arena *arena, const MutateOptions *options) {
    Diagnostic diagnostic;
    Fault fault;
    arena_reset(arena);
    Module *module = gen_case(arena, &(GenOptions){.seed = options->seed}, NULL, &diagnostic);
    assert_non_null(module);
    Buffer parent = {0}, mutant = {0};
    MutateResult result;
    text_write(module, &parent);
    assert_true(mutate_text(arena, buffer_take(arena, &parent), options, &mutant, &result, &diagnostic));
    buffer_free(&mutant);
    module = result.module;
    if (!verify_module(module, &fault))
        fail_msg("seed %llu: %s", (unsigned long long)options->seed, fault.diagnostic.message);
    return run_module(arena, module, (RunOptions){.fuel = options->mode == MODE_PRESERVE ? 100000000 : 100000});
}

TEST(a_generated_case_passes_its_check_after_preserving_steps) {
    Arena arena = {0};
    for (uint32_t seed = 1; seed <= 400; seed++) {
        RunResult result =
            run_mutant(&arena, &(MutateOptions){MODE_PRESERVE, .steps = seed % 2 ? 3 : 50, .seed = seed});
        if (result.end != RUN_RETURNED || result.status != 0)
            fail_msg("seed %u: status %d: %s", seed, result.status, result.reason.message);
    }
    arena_free(&arena);
}

TEST(that_check_notices_steps_that_do_not_preserve) {
    Arena arena = {0};
    uint32_t noticed = 0;
    for (uint32_t seed = 1; seed <= 100; seed++) {
        RunResult result = run_mutant(&arena, &(MutateOptions){MODE_VALID, .steps = 20, .seed = seed});
        noticed += result.end != RUN_RETURNED || result.status != 0;
    }
    assert_true(noticed > 50);
    arena_free(&arena);
}

TEST(a_refusal_leaves_the_output_as_it_was) {
    Arena arena = {0};
    Buffer out = {0};
    Diagnostic diagnostic;
    buffer_puts(&out, "before");
    assert_false(mutate_text(&arena, SPAN("declare void @f()\n"), &(MutateOptions){.mode = MODE_VALID}, &out, NULL,
                             &diagnostic));
    assert_string_equal(buffer_string(&out), "before");
    buffer_free(&out);
    arena_free(&arena);
}

/* Expanding a name that is neither a rule nor drawn from the text fails an assertion. */
TEST(every_rule_of_the_grammar_expands_to_whole_tokens) {
    const Rule *const lists[] = {rules_of_code, rules_of_words, rules_of_metadata, rules_of_intrinsics};
    Arena arena = {0};
    Choice choice = choice_from_seed(1);
    Draft draft = {.choice = &choice, .scratch = &arena, .focus = NOWHERE};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (const Rule *rule = lists[list]; rule->name.length; rule++)
            for (size_t i = 0; i < rule->alternatives.length; i++) {
                arena_reset(&arena);
                Lexer lexer = lexer_start(grammar_expand(&draft, arena_printf(&arena, "$%s", rule->name.data)));
                int depth = 0;
                for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
                    depth += token_nesting(token);
                if (depth != 0)
                    fail_msg("$%s leaves a bracket open", rule->name.data);
            }
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_generated_case_passes_its_check_after_preserving_steps),
        cmocka_unit_test(that_check_notices_steps_that_do_not_preserve),
        cmocka_unit_test(a_refusal_leaves_the_output_as_it_was),
        cmocka_unit_test(every_rule_of_the_grammar_expands_to_whole_tokens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

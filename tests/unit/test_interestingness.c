/* The reducer, driven by a test that starts no process and whose cases are bare functions. */
#include "tests/unit/unit.h"

#include "campaign/reduce/reduce.h"
#include "harness/oracle/signature.h"

static const char original[] = "define i32 @f(i32 %a, i32 %b, i1 %c) {\n"
                               "entry:\n"
                               "  %sum = add i32 %a, %b\n"
                               "  br i1 %c, label %left, label %join\n"
                               "left:\n"
                               "  %product = mul i32 %sum, 7\n"
                               "  %quotient = udiv i32 %product, %b\n"
                               "  br label %join\n"
                               "join:\n"
                               "  %result = phi i32 [ %sum, %entry ], [ %quotient, %left ]\n"
                               "  %noise = xor i32 %result, 5\n"
                               "  ret i32 %noise\n"
                               "}\n";

static const Recipe no_commands = {.target = "test", .language = "llvm"};

/* A division is miscompiled. Without one, a multiplication is, which is another bug. */
static Outcome run(Interestingness *test, const Attempt *attempt) {
    (void)test;
    Outcome outcome = {0};
    if (span_find(attempt->text, " udiv ") || span_find(attempt->text, " mul "))
        outcome_sign(&outcome, FINDING_WRONG_RESULT, span_find(attempt->text, " udiv ") ? SPAN("licm") : SPAN("gvn"),
                     NULL, "");
    return outcome;
}

static bool admit_only_with_xor(Interestingness *test, Arena *arena, Module *candidate, Span *text) {
    (void)test, (void)arena, (void)candidate;
    return span_find(*text, " xor ");
}

static Span reduced(Arena *arena, Interestingness *test) {
    Reduction reduction = {&no_commands, .text = span_of(original)};
    assert_true(reduce_run(arena, test, &reduction, (ReduceBudget){0}, &(Diagnostic){0}));
    assert_true(reduction.progress.done);
    return reduction.text;
}

TEST(a_wrong_result_needs_no_main_and_keeps_its_own_signature) {
    Arena arena = {0};
    Interestingness test = {{.kind = FAILURE_ANY_KIND}, .run = run};
    Span text = reduced(&arena, &test);
    assert_string_equal(test.failure.signature, "wrong-result: licm");
    assert_non_null(span_find(text, " udiv "));
    assert_true(!span_find(text, " mul ") && !span_find(text, " phi ") && !span_find(text, " xor "));
    arena_free(&arena);
}

TEST(what_the_test_does_not_admit_is_never_kept) {
    Arena arena = {0};
    Interestingness test = {{.kind = FAILURE_ANY_KIND}, .run = run, .admit = admit_only_with_xor};
    Span text = reduced(&arena, &test);
    assert_true(span_find(text, " udiv ") && span_find(text, " xor ") && !span_find(text, " mul "));
    arena_free(&arena);
}

TEST(a_case_that_fails_in_another_way_is_refused) {
    Arena arena = {0};
    Interestingness test = {{FINDING_WRONG_RESULT, .signature = "wrong-result: gvn"}, .run = run};
    Reduction reduction = {&no_commands, .text = span_of(original)};
    Diagnostic diagnostic;
    assert_false(reduce_run(&arena, &test, &reduction, (ReduceBudget){0}, &diagnostic));
    assert_string_equal(diagnostic.message, "the case now fails in another way: wrong-result: licm");
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_result_needs_no_main_and_keeps_its_own_signature),
        cmocka_unit_test(what_the_test_does_not_admit_is_never_kept),
        cmocka_unit_test(a_case_that_fails_in_another_way_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The campaign directory: adding, folding and updating findings, and samples of dismissed failures. */
#include "campaign/store/store.h"
#include "tests/unit/unit.h"

#include <sys/stat.h>
#include <unistd.h>

static Arena arena;
static Store store;
static Diagnostic diagnostic;

static int open_store(void **state) {
    (void)state;
    return !store_open(&arena, &store, "store", &diagnostic);
}

static int remove_store(void **state) {
    (void)state;
    store_close(&store);
    arena_free(&arena);
    return !file_remove_tree("store");
}

static const char *path_in(const Finding *finding, const char *name) {
    return arena_printf(&arena, "%s/%s", finding->directory, name);
}

static const char *case_of(const Finding *finding) {
    Span text;
    assert_true(entry_read(&arena, path_in(finding, "case.ll"), 100, &text, &diagnostic));
    return text.data;
}

static Finding *add(const char *signature, const char *text, uint64_t count) {
    Finding *finding = ARENA_NEW(&arena, Finding);
    bool added = false;
    *finding = (Finding){.kind = FINDING_CRASH, .signature = signature, .count = count};
    assert_true(
        store_add_finding(&arena, &store, finding, &(FindingFile){"case.ll", span_of(text)}, 1, &added, &diagnostic));
    assert_true(added);
    return finding;
}

static void check_folded(uint64_t count, const char *duplicate_cases) {
    Findings findings = {0}, duplicates = {0};
    const char *cases = "";
    assert_true(findings_load(&arena, "store", &findings, &(Strings){0}, &diagnostic));
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items[0]->count, count);
    finding_duplicates(&arena, findings.items[0], &duplicates);
    for (uint32_t i = 0; i < duplicates.count; i++) {
        assert_true(finding_has_signature(findings.items[0], duplicates.items[i]->signature));
        cases = arena_printf(&arena, "%s%s", cases, case_of(duplicates.items[i]));
    }
    assert_string_equal(cases, duplicate_cases);
}

TEST(a_finding_whose_name_is_taken_gets_another) {
    const Finding *first = add("crash: a", "1", 1), *second = add("crash: a", "2", 1);
    assert_string_equal(case_of(first), "1");
    assert_string_equal(case_of(second), "2");
    assert_int_equal(finding_load(&arena, first->directory, &diagnostic)->count, 1);
}

TEST(folding_keeps_every_case_and_the_sum_of_the_counts) {
    Finding *a = add("crash: a", "A", 1), *b = add("crash: b", "B", 2), *c = add("crash: c", "C", 4);
    assert_true(finding_fold(&arena, b, c, &diagnostic));
    assert_true(finding_fold(&arena, a, b, &diagnostic));
    check_folded(7, "BC");
}

TEST(opening_finishes_a_fold_that_was_cut_off) {
    Finding *a = add("crash: a", "A", 1), *b = add("crash: b", "B", 2);
    finding_absorb(&arena, a, b);
    assert_true(finding_save(a, &diagnostic));
    assert_true(file_write(path_in(a, ".fold"), span_of(file_base_name(b->directory)), &diagnostic));
    store_close(&store);
    assert_int_equal(open_store(NULL), 0);
    check_folded(3, "B");
}

TEST(an_updated_file_keeps_its_mode) {
    struct stat status;
    const Finding *finding = add("crash: a", "old", 1);
    assert_int_equal(chmod(path_in(finding, "case.ll"), 0600), 0);
    assert_true(finding_update(finding, &(FindingFile){"case.ll", SPAN("new")}, 1, &diagnostic));
    assert_string_equal(case_of(finding), "new");
    assert_int_equal(stat(path_in(finding, "case.ll"), &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
}

static void dismiss(const char *reason, const char *text) {
    assert_true(store_add_dismissed(&arena, &store, reason, &(FindingFile){"case.ll", span_of(text)}, 1, &diagnostic));
}

TEST(a_reason_keeps_its_first_sample_and_the_reasons_are_bounded) {
    dismiss("../why\nnot", "first");
    dismiss("../why\nnot", "second");
    for (int i = 1; i < STORE_MOST_DISMISSED; i++)
        assert_int_equal(mkdir(arena_printf(&arena, "store/dismissed/%d", i), 0777), 0);
    dismiss("one too many", "third");
    DismissedList samples = store_list_dismissed(&arena, "store");
    assert_int_equal(samples.count, 1);
    assert_string_equal(samples.items[0].reason, "../why\nnot");
    assert_string_equal(case_of(&(Finding){.directory = samples.items[0].directory}), "first");
}

#define IN_A_STORE(test) cmocka_unit_test_setup_teardown(test, open_store, remove_store)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_STORE(a_finding_whose_name_is_taken_gets_another),
        IN_A_STORE(folding_keeps_every_case_and_the_sum_of_the_counts),
        IN_A_STORE(opening_finishes_a_fold_that_was_cut_off),
        IN_A_STORE(an_updated_file_keeps_its_mode),
        IN_A_STORE(a_reason_keeps_its_first_sample_and_the_reasons_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

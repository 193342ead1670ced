#include "tests/unit/unit.h"

#include "core/base/choice.h"
#include "core/base/file.h"
#include "core/base/hash.h"
#include "core/base/map.h"
#include "core/base/pattern.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The value is the one that xxHash publishes for empty input. */
TEST(names_are_xxh3_as_xxhsum_prints_it) {
    char name[HASH_NAME_SIZE];
    hash_name(SPAN(""), name);
    assert_string_equal(name, "2d06800538d394c2");
}

TEST(a_map_keeps_every_key_as_it_grows) {
    Arena arena = {0};
    Map map = {0};
    for (uintptr_t i = 1; i <= 5000; i++)
        *map_slot(&arena, &map, span_of(arena_printf(&arena, "key%zu", (size_t)i))) = (void *)i;
    for (uintptr_t i = 1; i <= 5000; i++)
        assert_ptr_equal(map_get(&map, span_of(arena_printf(&arena, "key%zu", (size_t)i))), (void *)i);
    assert_null(map_get(&map, SPAN("key0")));
    arena_free(&arena);
}

TEST(numbers_are_written_as_printf_writes_them) {
    static const int64_t numbers[] = {0, 9, 10, -1, 99999, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        Buffer text = {0};
        char expected[32];
        snprintf(expected, sizeof expected, "%lld", (long long)numbers[i]);
        buffer_signed(&text, numbers[i]);
        assert_string_equal(buffer_string(&text), expected);
        buffer_free(&text);
    }
}

TEST(a_number_that_overflows_is_refused) {
    uint64_t number;
    assert_true(span_to_number(SPAN("18446744073709551615"), &number));
    assert_true(number == UINT64_MAX);
    assert_false(span_to_number(SPAN("18446744073709551616"), &number));
    assert_false(span_to_number(SPAN("-1"), &number));
    assert_false(span_to_number(SPAN(""), &number));
}

TEST(skewed_choices_reach_both_ends_and_go_no_further) {
    Choice choice = choice_from_seed(1);
    uint32_t counts[101] = {0};
    for (int i = 0; i < 20000; i++) {
        uint32_t drawn = choice_skewed(&choice, 3, 100);
        assert_in_range(drawn, 3, 100);
        counts[drawn]++;
    }
    assert_true(counts[100] > 0 && counts[3] > 10 * counts[100]);
}

TEST(writing_through_a_symbolic_link_keeps_the_link) {
    Diagnostic diagnostic;
    Buffer text = {0};
    struct stat status;
    assert_true(file_write("target", SPAN("old"), &diagnostic));
    assert_int_equal(symlink("target", "link"), 0);
    assert_true(file_write("link", SPAN("new"), &diagnostic));
    assert_true(lstat("link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(file_read("target", 3, &text, &diagnostic));
    assert_string_equal(buffer_string(&text), "new");
    assert_false(file_read("target", 2, &text, &diagnostic));
    assert_non_null(strstr(diagnostic.message, "limit"));
    buffer_free(&text);
}

TEST(a_pattern_splits_only_outside_brackets_and_keeps_empty_alternatives) {
    static const char *const expected[] = {"-O[1|2]", "a$|b", "", "c d", ""};
    Span rest = SPAN("-O[1|2]|a$|b||c d|"), field;
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_true(pattern_next(&rest, '|', &field) && span_is(field, expected[i]));
    assert_false(pattern_next(&rest, '|', &field));
}

TEST(resolving_a_pattern_gives_every_combination_and_without_a_choice_the_first) {
    static const char *const combinations[] = {"mips-gnu", "mips-musl", "mipsel-gnu", "mipsel-musl"};
    Choice choice = choice_from_seed(1);
    Arena arena = {0};
    unsigned seen = 0;
    for (int round = 0; round < 100; round++) {
        const char *text = pattern_resolve(&arena, round ? &choice : NULL, SPAN("mips[|el]-[gnu|musl]"));
        size_t index = 0;
        while (index < COUNT_OF(combinations) && strcmp(text, combinations[index]) != 0)
            index++;
        assert_true(index < (round ? COUNT_OF(combinations) : 1));
        seen |= 1u << index;
    }
    assert_int_equal(seen, 0xf);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_xxh3_as_xxhsum_prints_it),
        cmocka_unit_test(a_map_keeps_every_key_as_it_grows),
        cmocka_unit_test(numbers_are_written_as_printf_writes_them),
        cmocka_unit_test(a_number_that_overflows_is_refused),
        cmocka_unit_test(skewed_choices_reach_both_ends_and_go_no_further),
        cmocka_unit_test(writing_through_a_symbolic_link_keeps_the_link),
        cmocka_unit_test(a_pattern_splits_only_outside_brackets_and_keeps_empty_alternatives),
        cmocka_unit_test(resolving_a_pattern_gives_every_combination_and_without_a_choice_the_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

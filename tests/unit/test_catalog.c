/* The tables of passes, back ends and tools, against each other and against LLVM. */
#include "tests/unit/unit.h"

#include "core/base/pattern.h"
#include "harness/catalog/alternatives.h"
#include "harness/catalog/emulators.h"
#include "harness/catalog/passes.h"
#include "harness/targets/target.h"

/* A misspelt row would never be drawn, and nothing else would say so. */
TEST(the_newest_llvm_knows_every_pass_that_can_be_drawn) {
    Arena arena = {0};
    Toolchain toolchain;
    assert_true(toolchain_open(&arena, NULL, (Strings){0}, &toolchain, &(Diagnostic){0}));
    if (toolchain.llvm_version != LLVM_NEWEST_TESTED) {
        arena_free(&arena);
        skip();
    }
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++)
        if (pass->weight && !toolchain_has(&toolchain.passes, span_of(pass->name)))
            fail_msg("opt has no pass %s", pass->name);
    arena_free(&arena);
}

TEST(every_name_and_title_of_a_pass_leads_to_its_own_row) {
    for (const Pass *pass = pass_table; pass < pass_table + pass_count; pass++) {
        assert_ptr_equal(pass_find(span_of(pass->name)), pass);
        if (pass->older_name)
            assert_ptr_equal(pass_find(span_of(pass->older_name)), pass);
        for (Span rest = span_or_empty(pass->titles), title; pattern_next(&rest, '|', &title);)
            assert_ptr_equal(pass_find(title), pass);
    }
    assert_true(span_is(pass_usual_name(SPAN("x86-isel")), "isel"));
    assert_true(span_is(pass_usual_name(SPAN("A Pass Of My Own")), "A Pass Of My Own"));
}

/* The first row whose prefix fits wins, so a row in the wrong place would be hidden by another. */
TEST(every_triple_of_a_back_end_leads_to_its_own_row) {
    Arena arena = {0};
    Choice choice = choice_from_seed(1);
    for (const BackEnd *back_end = back_end_table; back_end < back_end_table + back_end_count; back_end++)
        for (int count = 0; count < 40; count++)
            assert_ptr_equal(back_end_of_triple(alternatives_pick(&arena, &choice, back_end->triples, UINT32_MAX)),
                             back_end);
    for (const Emulator *emulator = emulator_table; emulator < emulator_table + emulator_count; emulator++) {
        assert_non_null(back_end_of_triple(emulator->triple));
        assert_int_equal(tool_find(emulator->program)->job, TOOL_EMULATOR);
    }
    arena_free(&arena);
}

TEST(an_alternative_for_a_later_llvm_is_not_picked) {
    Arena arena = {0};
    assert_string_equal(alternatives_pick(&arena, NULL, "-new[1|2] @19|-old", 18), "-old");
    assert_string_equal(alternatives_pick(&arena, NULL, "-new[1|2] @19|-old", 19), "-new1");
    assert_null(alternatives_pick(&arena, NULL, "-new @19", 18));
    arena_free(&arena);
}

TEST(a_tool_is_known_by_any_path_and_version_but_not_by_a_longer_name) {
    assert_string_equal(tool_find("/usr/bin/opt-22")->name, "opt");
    assert_string_equal(tool_find("gcc-16")->name, "gcc");
    assert_string_equal(tool_find("optimise")->name, "");
    assert_string_equal(tool_find("llvm-as-wrapper")->name, "");
    assert_string_equal(tool_guess("/tmp/opt-asan")->name, "opt");
    assert_true(tool_belongs_to_llvm("opt") && !tool_belongs_to_llvm("opt-22") && !tool_belongs_to_llvm("gcc"));
}

TEST(an_intrinsic_without_a_row_is_exotic_unless_it_has_a_portable_relative) {
    static const char *const portable[] = {"@llvm.vp.smax.v4i32", "@llvm.vp.reduce.fadd.v4f32",
                                           "@llvm.fptrunc.round.f16.f32", "@llvm.experimental.vector.reverse.v4i32"};
    static const char *const exotic[] = {"@llvm.x86.sse2.pause", "@llvm.coro.id", "@llvm.vp.sin.nxv4f32"};
    Arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(portable); index++) {
        Requirements requirements = module_requirements(&arena, span_of(portable[index]));
        assert_true(requirements.rare && !requirements.exotic);
    }
    for (size_t index = 0; index < COUNT_OF(exotic); index++)
        assert_true(module_requirements(&arena, span_of(exotic[index])).exotic);
    arena_free(&arena);
}

/* How many of 20,000 recipes of a built-in target for this case, or for any, have both words. */
static uint32_t recipes_with(const char *name, const char *input, const char *word, const char *other) {
    Arena arena = {0}, scratch = {0};
    Toolchain toolchain;
    Targets targets = {0};
    Choice choice = choice_from_seed(1);
    assert_true(toolchain_open(&arena, NULL, (Strings){0}, &toolchain, &(Diagnostic){0}));
    targets_built_in(&arena, &targets);
    uint32_t count = 0;
    for (int draw = 0; toolchain.llvm_version && draw < 20000; draw++, arena_reset(&scratch)) {
        const Recipe *recipe = target_build_recipe(&scratch, targets_find(targets, name), &toolchain, &choice,
                                                   (RecipeOptions){.input = span_of(input)});
        for (uint32_t index = 0; recipe && index < recipe->steps.count; index++)
            count +=
                step_has_word(&recipe->steps.items[index], word) && step_has_word(&recipe->steps.items[index], other);
    }
    arena_free(&scratch);
    arena_free(&arena);
    if (!toolchain.llvm_version)
        skip();
    return count;
}

TEST(the_knobs_that_llvms_help_hides_are_drawn) {
    assert_true(recipes_with("opt", "", "opt", "-ir-outlining-no-cost") > 0);
    assert_true(recipes_with("opt", "", "opt", "-skip-partial-inlining-cost-analysis") > 0);
}

TEST(no_option_is_forced_on_a_back_end_that_lacks_it) {
    assert_int_equal(recipes_with("llc", "", "-mtriple=s390x-unknown-linux-gnu", "-enable-shrink-wrap"), 0);
    assert_int_equal(recipes_with("llc", "", "-mtriple=riscv64-unknown-linux-gnu", "-fast-isel"), 0);
    assert_true(recipes_with("llc", "", "-mtriple=x86_64-unknown-linux-gnu", "-fast-isel") > 0);
    assert_true(back_end_lacks_option(back_end_of_triple("s390x"), "-enable-shrink-wrap"));
}

TEST(half_goes_to_i686_only_with_sse2) {
    const char *input = "declare { <4 x half>, ptr } @f()", *triple = "-mtriple=i686-unknown-linux-gnu";
    uint32_t all = recipes_with("llc", input, triple, triple);
    assert_true(all > 0);
    assert_int_equal(recipes_with("llc", input, triple, "-mattr=+sse2"), all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_llvm_knows_every_pass_that_can_be_drawn),
        cmocka_unit_test(every_name_and_title_of_a_pass_leads_to_its_own_row),
        cmocka_unit_test(every_triple_of_a_back_end_leads_to_its_own_row),
        cmocka_unit_test(an_alternative_for_a_later_llvm_is_not_picked),
        cmocka_unit_test(a_tool_is_known_by_any_path_and_version_but_not_by_a_longer_name),
        cmocka_unit_test(an_intrinsic_without_a_row_is_exotic_unless_it_has_a_portable_relative),
        cmocka_unit_test(the_knobs_that_llvms_help_hides_are_drawn),
        cmocka_unit_test(no_option_is_forced_on_a_back_end_that_lacks_it),
        cmocka_unit_test(half_goes_to_i686_only_with_sse2),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

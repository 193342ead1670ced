/* Recipes: drawing, saving and simplifying them. */
#include "tests/unit/unit.h"

#include "harness/recipe/json.h"
#include "harness/repro/script.h"
#include "harness/targets/target.h"

static const char saved[] =
    "{\"target\": \"exec\", \"language\": \"llvm\", \"triple\": \"arm\", \"steps\": ["
    "{\"role\": \"compile\", \"words\": [\"opt\", \"-x\", \"-passes=sroa,function(a,b),gvn<pre>\", \"{}\", \"-o\", "
    "\"opt.ll\"],"
    " \"optional\": [\"-x\", \"-passes=sroa,function(a,b),gvn<pre>\"]},"
    "{\"role\": \"reread\", \"words\": [\"llc\", \"-O2\", \"opt.ll\"], \"optional\": [\"-O2\"]},"
    "{\"role\": \"run\", \"words\": [\"./it's\"]}]}";

static Recipe *parse(Arena *arena, const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    Recipe *recipe = recipe_from_json(arena, json, &(Diagnostic){0});
    json_decref(json);
    return recipe;
}

static const char *command_of(Arena *arena, const Recipe *recipe) {
    Buffer text = {0};
    script_command(recipe, "f.ll", &text);
    return buffer_take(arena, &text).data;
}

TEST(simpler_recipes_drop_one_thing_each_and_keep_groups_whole) {
    static const char *const expected[] = {
        "opt -x '-passes=sroa,function(a,b),gvn<pre>' f.ll -o opt.ll",
        "opt -x '-passes=sroa,function(a,b),gvn<pre>' f.ll -o opt.ll && llc -O2 opt.ll",
        "llc -O2 f.ll && './it'\\''s'",
        "opt -x '-passes=function(a,b),gvn<pre>' f.ll -o opt.ll && llc -O2 opt.ll && './it'\\''s'",
        "opt -x '-passes=sroa,gvn<pre>' f.ll -o opt.ll && llc -O2 opt.ll && './it'\\''s'",
        "opt -x '-passes=sroa,function(a,b)' f.ll -o opt.ll && llc -O2 opt.ll && './it'\\''s'",
        "opt -x '-passes=sroa,function(a,b),gvn' f.ll -o opt.ll && llc -O2 opt.ll && './it'\\''s'",
        "opt '-passes=sroa,function(a,b),gvn<pre>' f.ll -o opt.ll && llc -O2 opt.ll && './it'\\''s'",
        "opt -x '-passes=sroa,function(a,b),gvn<pre>' f.ll -o opt.ll && llc opt.ll && './it'\\''s'",
    };
    Arena arena = {0};
    const Recipe *recipe = parse(&arena, saved);
    for (uint32_t index = 0; index < COUNT_OF(expected); index++)
        assert_string_equal(command_of(&arena, recipe_simpler(&arena, recipe, index)), expected[index]);
    assert_null(recipe_simpler(&arena, recipe, COUNT_OF(expected)));
    arena_free(&arena);
}

TEST(the_fallback_of_global_isel_goes_with_it_and_not_before) {
    Arena arena = {0};
    const Recipe *recipe =
        parse(&arena, "{\"target\": \"llc\", \"language\": \"llvm\", \"steps\": [{\"role\": \"compile\", "
                      "\"words\": [\"llc\", \"-O1\", \"-global-isel-abort=0\", \"-global-isel\", \"{}\"], "
                      "\"optional\": [\"-O1\", \"-global-isel\"]}]}");
    assert_string_equal(command_of(&arena, recipe_simpler(&arena, recipe, 0)),
                        "llc -global-isel-abort=0 -global-isel f.ll");
    assert_string_equal(command_of(&arena, recipe_simpler(&arena, recipe, 1)), "llc -O1 f.ll");
    arena_free(&arena);
}

TEST(a_damaged_recipe_is_refused) {
    static const char *const damaged[] = {
        "[]",
        "{\"target\": \"t\", \"language\": \"llvm\", \"steps\": []}",
        "{\"target\": \"t\", \"language\": \"llvm\", \"steps\": [{\"role\": \"compile\", \"words\": []}]}",
        "{\"target\": \"t\", \"language\": \"llvm\", \"steps\": [{\"role\": \"dance\", \"words\": [\"opt\"]}]}",
        ("{\"target\": \"t\", \"language\": \"llvm\", \"steps\": [{\"role\": \"run\", \"words\": [\"x\"]}], \"files\": "
         "{\"../out\": \"\"}}"),
    };
    Arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(damaged); index++)
        assert_null(parse(&arena, damaged[index]));
    arena_free(&arena);
}

static const Target *built_in(Arena *arena, const char *name, Toolchain *toolchain) {
    Targets targets = {0};
    targets_built_in(arena, &targets);
    assert_true(toolchain_open(arena, NULL, (Strings){0}, toolchain, &(Diagnostic){0}));
    if (!target_ready(targets_find(targets, name), toolchain, &(Diagnostic){0})) {
        arena_free(arena);
        skip();
    }
    return targets_find(targets, name);
}

TEST(a_pass_that_needs_a_triple_and_a_summary_has_them_however_it_is_drawn_or_simplified) {
    Arena arena = {0};
    Toolchain toolchain;
    const Target *target = built_in(&arena, "refine", &toolchain);
    Choice choice = choice_from_seed(1);
    int drawn = 0;
    for (int count = 0; count < 1000; count++) {
        const Recipe *whole = target_build_recipe(&arena, target, &toolchain, &choice, (RecipeOptions){0});
        uint32_t index = 0;
        for (const Recipe *each = whole; each; each = recipe_simpler(&arena, whole, index++)) {
            const char *command = command_of(&arena, each);
            bool prepares = strstr(command, "codegenprepare"),
                 needs_triple = prepares || strstr(command, "typepromotion");
            assert_true(!needs_triple || strstr(command, "-mtriple="));
            assert_true(!prepares || strstr(command, "require<profile-summary>"));
            drawn += needs_triple;
        }
    }
    assert_true(drawn > 0);
    arena_free(&arena);
}

TEST(a_case_that_runs_never_has_its_float_sums_reordered) {
    Arena arena = {0};
    Toolchain toolchain;
    const Target *target = built_in(&arena, "exec", &toolchain);
    Choice choice = choice_from_seed(1);
    int forced = 0;
    for (int count = 0; count < 1000; count++) {
        const char *command =
            command_of(&arena, target_build_recipe(&arena, target, &toolchain, &choice, (RecipeOptions){0}));
        if (strstr(command, "-force-vector-width")) {
            assert_non_null(strstr(command, "-hints-allow-reordering=false"));
            forced++;
        }
    }
    assert_true(forced > 0);
    arena_free(&arena);
}

TEST(drawn_recipes_survive_saving) {
    Arena arena = {0};
    Toolchain toolchain;
    const Target *target = built_in(&arena, "cross", &toolchain);
    Choice choice = choice_from_seed(1);
    for (int count = 0; count < 100; count++) {
        const Recipe *drawn = target_build_recipe(&arena, target, &toolchain, &choice, (RecipeOptions){0});
        json_t *json = recipe_to_json(drawn);
        const Recipe *read = recipe_from_json(&arena, json, &(Diagnostic){0});
        json_decref(json);
        assert_string_equal(command_of(&arena, read), command_of(&arena, drawn));
        assert_string_equal(read->files.items[0].text, drawn->files.items[0].text);
        assert_int_equal(read->without, drawn->without);
        assert_int_equal(recipe_has_unusual_options(read), recipe_has_unusual_options(drawn));
    }
    arena_free(&arena);
}

TEST(a_case_keeps_its_own_triple_and_its_own_intrinsics) {
    Arena arena = {0};
    Toolchain toolchain;
    const Target *target = built_in(&arena, "llc", &toolchain);
    Choice choice = choice_from_seed(1);
    for (int count = 0; count < 50; count++) {
        RecipeOptions options = {.input = SPAN("target triple = \"aarch64-apple-ios\"")};
        assert_string_equal(target_build_recipe(&arena, target, &toolchain, &choice, options)->triple,
                            "aarch64-apple-ios");
        options.input = SPAN("declare void @llvm.x86.sse2.pause()");
        assert_null(target_build_recipe(&arena, target, &toolchain, &choice, options));
    }
    arena_free(&arena);
}

TEST(rare_operations_go_only_to_back_ends_that_promise_them) {
    Arena arena = {0};
    Toolchain toolchain;
    const Target *target = built_in(&arena, "llc", &toolchain);
    Choice choice = choice_from_seed(1);
    RecipeOptions atomic = {.input = SPAN("%a = atomicrmw add ptr %p, i32 1 seq_cst")},
                  scalable = {.input = SPAN("<vscale x 4 x i32>")};
    for (int count = 0; count < 300; count++) {
        const char *command = command_of(&arena, target_build_recipe(&arena, target, &toolchain, &choice, atomic));
        assert_true(!strstr(command, "=avr") && !strstr(command, "=nvptx") && !strstr(command, "=amdgcn"));
        command = command_of(&arena, target_build_recipe(&arena, target, &toolchain, &choice, scalable));
        assert_true(strstr(command, "+sve") || strstr(command, ",+v") || strstr(command, "-mcpu="));
        assert_true(strstr(command, "=aarch64") || strstr(command, "=arm64") || strstr(command, "=riscv"));
    }
    static const char *const unpromised[] = {"<vscale x 3 x i32>",         "<vscale x 4 x i7>",
                                             "@llvm.vector.histogram.add", "%a = frem <vscale x 4 x float>",
                                             "@llvm.sin.nxv4f32",          "store <vscale x 4 x i1> %a"};
    for (size_t index = 0; index < COUNT_OF(unpromised); index++)
        assert_null(target_build_recipe(&arena, target, &toolchain, &choice,
                                        (RecipeOptions){.input = span_of(unpromised[index])}));
    arena_free(&arena);
}

TEST(attributes_and_conventions_go_only_to_back_ends_that_have_them_all) {
    static const struct {
        const char *input, *architectures; /* NULL if llc may not be given it */
    } cases[] = {
        {"define void @f() shadowcallstack {", " riscv32 riscv64 "},
        {"define void @f() \"zero-call-used-regs\"=\"all\" { call tailcc void @g(x86_fp80 %a)", " x86_64 "},
        {"define void @f() strictfp \"backchain\" {", " s390x "},
        {"define void @f(x86_fp80 %a) shadowcallstack {", NULL},
        {"define void @f() strictfp { %a = fadd float 0.0, 0.0", NULL},
        {"define void @f(<vscale x 4 x float> %a) strictfp {", NULL},
    };
    Arena arena = {0};
    Toolchain toolchain;
    const Target *target = built_in(&arena, "llc", &toolchain);
    Choice choice = choice_from_seed(1);
    for (size_t index = 0; index < 50 * COUNT_OF(cases); index++) {
        const char *input = cases[index / 50].input, *architectures = cases[index / 50].architectures;
        const Recipe *recipe =
            target_build_recipe(&arena, target, &toolchain, &choice, (RecipeOptions){.input = span_of(input)});
        if (architectures ? !recipe || !span_is_listed(span_before(span_of(recipe->triple), "-"), architectures)
                          : recipe != NULL)
            fail_msg("%s went to %s", input, recipe ? recipe->triple : "nothing");
    }
    arena_free(&arena);
}

/* A flag, a parameter or a processor that LLVM refuses would waste every case that it was drawn for. */
TEST(llvm_takes_every_command_that_is_drawn) {
    static const char *const names[] = {"opt", "llc"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        Arena arena = {0};
        Toolchain toolchain;
        const Target *target = built_in(&arena, names[index], &toolchain);
        Runner *runner = runner_open(&toolchain, (RunnerOptions){0}, &(Diagnostic){0});
        Choice choice = choice_from_seed(1);
        for (int count = 0; count < 100; count++) {
            const Recipe *recipe = target_build_recipe(&arena, target, &toolchain, &choice, (RecipeOptions){0});
            Outcome outcome = runner_run(runner, recipe, SPAN("define i32 @main() {\n  ret i32 0\n}\n"), LAUNCH_FRESH);
            if (outcome.verdict != VERDICT_PASSED || outcome.log.length)
                fail_msg("%s\n%.*s", command_of(&arena, recipe), SPAN_ARGS(outcome.log));
        }
        runner_close(runner);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(simpler_recipes_drop_one_thing_each_and_keep_groups_whole),
        cmocka_unit_test(the_fallback_of_global_isel_goes_with_it_and_not_before),
        cmocka_unit_test(a_damaged_recipe_is_refused),
        cmocka_unit_test(drawn_recipes_survive_saving),
        cmocka_unit_test(a_pass_that_needs_a_triple_and_a_summary_has_them_however_it_is_drawn_or_simplified),
        cmocka_unit_test(a_case_that_runs_never_has_its_float_sums_reordered),
        cmocka_unit_test(a_case_keeps_its_own_triple_and_its_own_intrinsics),
        cmocka_unit_test(rare_operations_go_only_to_back_ends_that_promise_them),
        cmocka_unit_test(attributes_and_conventions_go_only_to_back_ends_that_have_them_all),
        cmocka_unit_test(llvm_takes_every_command_that_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

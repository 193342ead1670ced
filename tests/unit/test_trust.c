/* What a stored recipe may say without approval. tests/campaign/test_sharing.py has what it may not. */
#include "tests/unit/unit.h"

#include "harness/recipe/json.h"
#include "harness/trust/trust.h"

enum { DRAWS_FOR_A_UNIT_OF_WEIGHT = 150, FEWEST_DRAWS = 20, DRAWS_FOR_ONE_SIMPLIFIED = 10 };

static const Recipe *stored(Arena *arena, const Recipe *recipe) {
    json_t *json = recipe_to_json(recipe);
    recipe = recipe_from_json(arena, json, &(Diagnostic){0});
    json_decref(json);
    return recipe;
}

static void assert_trusted(Arena *arena, const Toolchain *toolchain, const Recipe *recipe) {
    Diagnostic diagnostic;
    if (!trust_recipe(toolchain, stored(arena, recipe), &diagnostic))
        fail_msg("harness/trust/harmless.c refuses a recipe of the target %s: %s", recipe->target, diagnostic.message);
}

/* Takes one path through the simpler recipes, to its end. */
static void assert_trusted_as_it_shrinks(Arena *arena, const Toolchain *toolchain, const Recipe *recipe,
                                         Choice *choice) {
    for (uint32_t count = 1; count;) {
        const Recipe *simpler;
        for (count = 0; (simpler = recipe_simpler(arena, recipe, count)); count++)
            assert_trusted(arena, toolchain, simpler);
        recipe = count ? recipe_simpler(arena, recipe, choice_below(choice, count)) : recipe;
    }
}

TEST(what_the_built_in_targets_draw_and_the_reducer_leaves_needs_no_approval) {
    Arena arena = {0}, scratch = {0};
    Toolchain toolchain;
    Targets targets = {0};
    Choice choice = choice_from_seed(1);
    assert_true(toolchain_open(&arena, NULL, (Strings){0}, &toolchain, &(Diagnostic){0}));
    targets_built_in(&arena, &targets);
    uint32_t drawn = 0;
    for (uint32_t index = 0; index < targets.count; index++) {
        const Target *target = targets.items[index];
        for (uint32_t draw = 0; draw < FEWEST_DRAWS + target->weight * DRAWS_FOR_A_UNIT_OF_WEIGHT; draw++) {
            const Recipe *recipe =
                target_build_recipe(&scratch, target, &toolchain, &choice, (RecipeOptions){.invalid = draw == 1});
            drawn += recipe != NULL;
            if (recipe)
                assert_trusted(&scratch, &toolchain, recipe);
            if (recipe && draw % (DRAWS_FOR_ONE_SIMPLIFIED * (target->weight + 1)) == 0)
                assert_trusted_as_it_shrinks(&scratch, &toolchain, recipe, &choice);
            arena_reset(&scratch);
        }
    }
    assert_true(drawn > 1000);
    arena_free(&scratch);
    arena_free(&arena);
}

TEST(a_variant_of_a_stored_recipe_is_judged_by_what_was_stored) {
    Arena arena = {0};
    Toolchain toolchain = {0};
    Choice choice = choice_from_seed(1);
    const Target *target = target_from_command(&arena, "own-compiler {}", &(Diagnostic){0});
    const Recipe *drawn = target_build_recipe(&arena, target, &toolchain, &choice, (RecipeOptions){0});
    assert_true(trust_recipe(&toolchain, drawn, &(Diagnostic){0}));
    const Recipe *variant = recipe_with_word(&arena, stored(&arena, drawn), 0, "-opt-bisect-limit=1");
    assert_false(trust_recipe(&toolchain, variant, &(Diagnostic){0}));
    toolchain.approvals = &(Approvals){.arena = &arena};
    approvals_add_targets(&toolchain, (Targets){&target, 1, 1});
    assert_true(trust_recipe(&toolchain, variant, &(Diagnostic){0}));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_built_in_targets_draw_and_the_reducer_leaves_needs_no_approval),
        cmocka_unit_test(a_variant_of_a_stored_recipe_is_judged_by_what_was_stored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

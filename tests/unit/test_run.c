/* What the generator relies on in the interpreter, and the command line cannot show. */
#include "tests/unit/unit.h"

#include "core/emit/emit.h"
#include "core/interpreter/portable/interpreter.h"
#include "core/text/text.h"
#include "gen/gen.h"

static const char hopeful[] = "@words = global [4 x i32] zeroinitializer\n"
                              "define i32 @main() {\n"
                              "entry:\n"
                              "  br label %loop\n"
                              "loop:\n"
                              "  %i = phi i8 [ 120, %entry ], [ %next, %loop ]\n"
                              "  %next = add nuw nsw i8 %i, 4\n"
                              "  %halved = lshr exact i8 %i, 2\n"
                              "  %eighth = lshr exact i8 %i, 3\n"
                              "  %lanes = shl nuw nsw <2 x i8> <i8 1, i8 -1>, <i8 1, i8 1>\n"
                              "  %inside = getelementptr inbounds i32, ptr @words, i32 4\n"
                              "  %outside = getelementptr inbounds i32, ptr @words, i32 5\n"
                              "  %infinite = fdiv nnan ninf float 1.0, 0.0\n"
                              "  %unknown = add nsw i32 undef, 1\n"
                              "  %more = icmp ult i8 %next, 140\n"
                              "  br i1 %more, label %loop, label %done\n"
                              "done:\n"
                              "  ret i32 0\n"
                              "}\n";

static uint32_t flags_of(const Module *module, const char *name) {
    FOR_BLOCKS (block, module->functions.items[0])
        FOR_INSTRUCTIONS (instruction, block)
            if (span_is(instruction->value.name, name))
                return instruction->flags;
    fail_msg("there is no %%%s", name);
    return 0;
}

TEST(only_the_flags_that_break_are_cleared) {
    Arena arena = {0};
    Module *module = text_read(&arena, span_of(hopeful), &(Diagnostic){0});
    assert_int_equal(run_module(&arena, module, (RunOptions){0}).end, RUN_UNDEFINED);
    assert_int_equal(flags_of(module, "next"), FLAG_NUW | FLAG_NSW);

    assert_int_equal(run_module(&arena, module, (RunOptions){.clear_broken_flags = true}).end, RUN_RETURNED);
    assert_int_equal(flags_of(module, "next"), FLAG_NUW);
    assert_int_equal(flags_of(module, "halved"), FLAG_EXACT);
    assert_int_equal(flags_of(module, "eighth"), 0);
    assert_int_equal(flags_of(module, "lanes"), FLAG_NSW);
    assert_int_equal(flags_of(module, "inside"), FLAG_INBOUNDS);
    assert_int_equal(flags_of(module, "outside"), 0);
    assert_int_equal(flags_of(module, "infinite"), FLAG_NNAN);
    assert_int_equal(flags_of(module, "unknown"), 0);
    assert_int_equal(run_module(&arena, module, (RunOptions){0}).end, RUN_RETURNED);
    arena_free(&arena);
}

TEST(every_language_names_real_features) {
    const Language *language;
    for (size_t i = 0; (language = language_at(i)); i++) {
        FeatureSet set = 0;
        assert_true(!language->features || features_parse(language->features, &set, &(Diagnostic){0}));
        assert_false(set & FEATURE_BIT(FEATURE_FUNCLETS));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_flags_that_break_are_cleared),
        cmocka_unit_test(every_language_names_real_features),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

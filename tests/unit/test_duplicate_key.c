/* Which reduced findings are taken for one fault. */
#include "tests/unit/unit.h"

#include "campaign/triage/duplicate_key.h"

#define FREXP "%a = call { half, i32 } @llvm.frexp.f16.i32(half %x)\n"
#define WIDE_FREXP "%a = call { double, i32 } @llvm.frexp.f64.i32(double %x)\n"
#define STRICT_SUM "%b = call half @llvm.experimental.constrained.fadd.f16(half %x, half %x)\n"
#define FLOOR "%a = call half @llvm.floor.f16(half %x)\n"

static bool match(DuplicateKey a, DuplicateKey b) { return duplicate_keys_match(&a, &b); }

static DuplicateKey key_in_isel(const char *triple, const char *signature, const char *text) {
    const char *tool = "llc";
    Step step = {.role = STEP_COMPILE, .words = {&tool, 1, 1}};
    Recipe recipe = {.triple = triple, .steps = {&step, 1, 1}};
    FindingKind kind = signature[0] == 'h' ? FINDING_HANG : FINDING_CRASH;
    return duplicate_key_of(kind, signature, "isel", &(Reduction){.recipe = &recipe, .text = span_of(text)});
}

TEST(an_intrinsic_that_is_badly_expanded_is_one_fault_on_every_machine) {
    DuplicateKey first = key_in_isel("aarch64", "crash: isel (aarch64): cannot select srl", FREXP);
    assert_true(match(first, key_in_isel("i686", "crash: isel (x86): cannot select zero_extend", WIDE_FREXP)));
    assert_true(match(first, key_in_isel("i686", "crash: isel (x86): cannot select srl", FREXP STRICT_SUM)));
    assert_false(match(first, key_in_isel("i686", "crash: isel (x86): cannot select srl", FLOOR)));
    assert_true(
        match(key_in_isel("mips", "hang: isel (mips)", FREXP), key_in_isel("i686", "hang: isel (x86)", WIDE_FREXP)));
}

TEST(other_crashes_on_one_intrinsic_are_one_fault_only_on_one_machine) {
    DuplicateKey first = key_in_isel("riscv64", "crash: isel (riscv): legalising types", FREXP);
    assert_true(match(first, key_in_isel("riscv64", "crash: isel (riscv): combining", WIDE_FREXP)));
    assert_false(match(first, key_in_isel("wasm32", "crash: isel (webassembly): legalising types", FREXP)));
}

static DuplicateKey key_under(const char *option, const char *triple, FindingKind kind, const char *text) {
    const char *words[] = {"llc", option};
    Step step = {.role = STEP_COMPILE, .words = {words, 2, 2}, .optional = {&option, 1, 1}};
    Recipe recipe = {.triple = triple, .steps = {&step, 1, 1}};
    return duplicate_key_of(kind, "any", "asm-printer", &(Reduction){.recipe = &recipe, .text = span_of(text)});
}

TEST(an_option_that_fails_on_an_empty_function_is_one_fault) {
    const char *empty = "define internal void @f() {\n  ret void\n}\n";
    const char *longer = "define internal fastcc void @g() {\n  br label %a\na:\n  ret void\n}\n";
    const char *marked = "define internal void @f() \"backchain\" {\n  ret void\n}\n";
    DuplicateKey first = key_under("-enable-ipra", "riscv64", FINDING_CRASH, empty);
    assert_true(match(first, key_under("-enable-ipra", "armv7a", FINDING_MEMORY, longer)));
    assert_false(match(first, key_under("-enable-ipra", "riscv64", FINDING_CRASH, marked)));
    assert_false(match(first, key_under("-global-isel", "riscv64", FINDING_CRASH, empty)));
    assert_false(match(key_under("-O0", "avr", FINDING_CRASH, empty), key_under("-O0", "m68k", FINDING_CRASH, empty)));
}

static DuplicateKey key_for(const char *tool, FindingKind kind, const char *signature, const char *text) {
    Step step = {.role = STEP_COMPILE, .words = {&tool, 1, 1}};
    Recipe recipe = {.steps = {&step, 1, 1}};
    return duplicate_key_of(kind, signature, signature, &(Reduction){.recipe = &recipe, .text = span_of(text)});
}

TEST(one_case_is_two_bugs_in_two_passes_of_opt_or_at_two_assertions) {
    assert_false(match(key_for("opt", FINDING_CRASH, "slsr", FREXP), key_for("opt", FINDING_CRASH, "gvn", FREXP)));
    assert_true(match(key_for("llc", FINDING_CRASH, "greedy", ""), key_for("llc", FINDING_CRASH, "basic", "")));
    assert_false(
        match(key_for("llc", FINDING_CRASH, "x at a.cpp:1", ""), key_for("llc", FINDING_CRASH, "x at a.cpp:2", "")));
}

TEST(a_pass_that_trusts_the_index_of_a_lane_has_one_bug_however_it_then_fails) {
#define LANE(type, index)                                                                                              \
    "define " type " @f(<2 x " type "> %v) {\n%r = extractelement <2 x " type "> %v, i32 " index "\nret " type " %"    \
    "r\n}"
    DuplicateKey first = key_for("opt", FINDING_CRASH, "scalarizer", LANE("i8", "2"));
    assert_true(match(first, key_for("opt", FINDING_VERIFIER, "scalarizer", LANE("float", "-1"))));
    assert_false(match(first, key_for("opt", FINDING_CRASH, "scalarizer", LANE("i8", "1"))));
    assert_false(match(first, key_for("opt", FINDING_CRASH, "sroa", LANE("i8", "2"))));
    assert_false(match(key_for("opt", FINDING_CRASH, "instcombine", LANE("i8", "2")),
                       key_for("opt", FINDING_CRASH, "instcombine", LANE("float", "3"))));
}

TEST(a_class_that_overflows_the_stack_is_one_bug_in_any_pass) {
    DuplicateKey first = key_for("opt", FINDING_CRASH, "crash: indvars: by a stack overflow in llvm::A::f", "a");
    assert_true(match(first, key_for("llc", FINDING_CRASH, "crash: lsr: by a stack overflow in llvm::A::g (2)", "b")));
    assert_false(match(first, key_for("opt", FINDING_CRASH, "crash: indvars: by a stack overflow in llvm::B::f", "a")));
    assert_false(match(key_for("opt", FINDING_CRASH, "crash: gvn: by a stack overflow in llvm::f", "a"),
                       key_for("opt", FINDING_CRASH, "crash: gvn: by a stack overflow in llvm::g", "a")));
}

TEST(crashes_of_one_function_of_the_verifier_are_one_bug_only_on_one_kind_of_metadata) {
    DuplicateKey first = key_for("llvm-as", FINDING_CRASH, "in f", "ret void, !callee_type !{null}");
    assert_true(match(first, key_for("llvm-as", FINDING_CRASH, "in f (2)", "ret void, !dbg !1, !callee_type !2")));
    assert_false(match(first, key_for("llvm-as", FINDING_CRASH, "in f (2)", "ret void, !annotation !{null}")));
    assert_false(match(first, key_for("llvm-as", FINDING_CRASH, "in g", "ret void, !callee_type !2")));
    assert_true(match(key_for("llvm-as", FINDING_CRASH, "in f", "!0 = !{i32 1, !\"CG Profile\", i32 1}"),
                      key_for("llvm-as", FINDING_CRASH, "in g", "!0 = !{i32 1, !\"CG Profile\", null}")));
}

TEST(what_the_upgrade_of_an_intrinsic_damages_is_one_bug_but_a_call_that_carries_metadata_is_not) {
#define RETIRED "define void @f() { call void @llvm.x86.sse2.pshuf.d()"
    DuplicateKey first = key_for("llvm-as", FINDING_CRASH, "upgrading an intrinsic", RETIRED);
    DuplicateKey hog = key_for("llvm-as", FINDING_MEMORY, "memory: llvm-as", RETIRED ", !dbg !1");
    assert_true(match(first, hog) && hog.is_early);
    assert_false(match(first, key_for("llvm-as", FINDING_CRASH, "in f", RETIRED ", !alloc_token !{null}")));
}

static bool crashes_of_parser_match(const char *one, const char *other) {
    return match(key_for("llvm-as", FINDING_CRASH, "in f", one), key_for("llvm-as", FINDING_CRASH, "in g", other));
}

TEST(every_use_of_the_address_of_a_retired_intrinsic_is_one_bug) {
    const char *stored = "@g = global ptr @llvm.x86.sse2.pshuf.d, !associated !{}";
    assert_true(crashes_of_parser_match(stored, "define void @f() personality ptr @llvm.arm.rbit !a !{} {"));
    assert_false(crashes_of_parser_match(stored, RETIRED ", !associated !{}"));
    assert_false(crashes_of_parser_match(stored, "@g = global ptr @llvm.trap, !associated !{}"));
}

TEST(a_bound_that_is_no_integer_is_one_bug_for_each_kind_of_subrange) {
    const char *odd = "!0 = !DISubrange(count: 4, stride: ptr null)";
    assert_true(crashes_of_parser_match(odd, "!a = !{!DISubrange(count: !DIFile(), lowerBound: <2 x i8> undef)}"));
    assert_false(crashes_of_parser_match(odd, "!0 = !DISubrangeType(stride: ptr null)"));
    assert_false(crashes_of_parser_match(odd, "!0 = !DISubrange(count: i32 4, stride: null, lowerBound: !{})"));
    assert_false(crashes_of_parser_match(odd, "!0 = !DISubrange(count: -1, upperBound: !1)"));
}

static DuplicateKey key_of_miscompile(const char *pass, const char *text) {
    return key_for("opt", FINDING_WRONG_RESULT, pass, text);
}

TEST(miscompiles_of_one_pass_are_one_bug_only_with_much_the_same_operations) {
    DuplicateKey first = key_of_miscompile("wrong-result: gvn: with srem", "srem add");
    assert_true(match(first, key_of_miscompile("wrong-result: gvn (2)", "phi srem shl add")));
    assert_false(match(first, key_of_miscompile("wrong-result: gvn (2)", "urem add")));
    assert_false(match(first, key_of_miscompile("wrong-result: gvn (2)", "srem shl sub @llvm.abs.i8")));
    assert_false(match(first, key_of_miscompile("wrong-result: licm", "srem add")));
}

TEST(a_pass_that_leaves_an_endless_loop_has_one_bug_whatever_follows_the_loop) {
    const char *leaves = "wrong-result: indvars: different calls: it leaves an endless loop";
    DuplicateKey first = key_of_miscompile(leaves, "phi");
    assert_true(match(first, key_of_miscompile(leaves, "unreachable")));
    assert_false(match(first, key_of_miscompile("wrong-result: indvars: different calls", "unreachable")));
    assert_false(
        match(first, key_of_miscompile("wrong-result: licm: different calls: it leaves an endless loop", "phi")));
}

TEST(one_wrong_value_may_show_as_a_result_in_memory_or_in_a_call_but_poison_is_another_matter) {
    DuplicateKey first = key_of_miscompile("wrong-result: irce: different value", "phi");
    assert_true(match(first, key_of_miscompile("wrong-result: irce: different memory", "phi store")));
    assert_true(match(first, key_of_miscompile("wrong-result: irce: never ends", "phi")));
    assert_false(match(first, key_of_miscompile("wrong-result: irce: different memory", "phi udiv")));
    assert_false(match(first, key_of_miscompile("wrong-result: irce: more poison", "phi")));
}

/* Of a pass that keeps `promising` in place of `plain`, and adds `more`. */
static DuplicateKey key_of_kept(const char *pass, const char *cause, const char *promising, const char *plain,
                                const char *more) {
    const char *tool = "opt", *start = "declare i8 @llvm.smax.i8(i8, i8)\ndeclare i8 @llvm.umin.i8(i8, i8)\n"
                                       "define i8 @f(i8 %x) {\nentry:\n";
    Arena arena = {0};
    Step step = {.role = STEP_COMPILE, .words = {&tool, 1, 1}};
    Reduction reduction = {
        &(Recipe){.steps = {&step, 1, 1}},
        .text = span_of(arena_printf(&arena, "%s%%a = %s\n%%b = %s\nret i8 %%b\n}", start, promising, plain))};
    reduction.outcome.log =
        span_of(arena_printf(&arena,
                             "@f:\n  more poison: %s\n  poison: %%a = %s    ; in @f, block %%entry\n"
                             "\nAfter opt:\n\n%s%%a = %s\n%s\nret i8 %%a\n}",
                             cause, promising, start, promising, more));
    DuplicateKey key = duplicate_key_of(
        FINDING_WRONG_RESULT, arena_printf(&arena, "wrong-result: %s: more poison: %s", pass, cause), pass, &reduction);
    arena_free(&arena);
    return key;
}

TEST(a_pass_that_forgets_to_drop_one_kind_of_promise_has_one_bug_whatever_the_operation) {
#define NSW "nsw on add", "add nsw i8 %x, 1", "add i8 %x, 1"
#define EXACT "exact on lshr", "lshr exact i8 %x, 1", "lshr i8 %x, 1"
#define RANGE(name)                                                                                                    \
    "range on " name, "call range(i8 0, 2) i8 @llvm." name ".i8(i8 %x, i8 1)", "call i8 @llvm." name ".i8(i8 %x, i8 1)"
    assert_true(match(key_of_kept("gvn-hoist", NSW, ""), key_of_kept("gvn-hoist", EXACT, "")));
    assert_true(match(key_of_kept("gvn-hoist", RANGE("smax"), ""), key_of_kept("gvn-hoist", RANGE("umin"), "")));
    assert_false(match(key_of_kept("gvn-hoist", NSW, ""), key_of_kept("gvn-hoist", RANGE("smax"), "")));
    assert_false(match(key_of_kept("gvn-hoist", NSW, ""), key_of_kept("gvn-hoist", EXACT, "%c = xor i8 %x, 1")));
    assert_false(match(key_of_kept("gvn-hoist", NSW, ""), key_of_kept("gvn-sink", EXACT, "")));
    assert_false(match(key_of_kept("instcombine", NSW, ""), key_of_kept("instcombine", EXACT, "")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_intrinsic_that_is_badly_expanded_is_one_fault_on_every_machine),
        cmocka_unit_test(other_crashes_on_one_intrinsic_are_one_fault_only_on_one_machine),
        cmocka_unit_test(an_option_that_fails_on_an_empty_function_is_one_fault),
        cmocka_unit_test(one_case_is_two_bugs_in_two_passes_of_opt_or_at_two_assertions),
        cmocka_unit_test(a_pass_that_trusts_the_index_of_a_lane_has_one_bug_however_it_then_fails),
        cmocka_unit_test(a_class_that_overflows_the_stack_is_one_bug_in_any_pass),
        cmocka_unit_test(crashes_of_one_function_of_the_verifier_are_one_bug_only_on_one_kind_of_metadata),
        cmocka_unit_test(what_the_upgrade_of_an_intrinsic_damages_is_one_bug_but_a_call_that_carries_metadata_is_not),
        cmocka_unit_test(every_use_of_the_address_of_a_retired_intrinsic_is_one_bug),
        cmocka_unit_test(a_bound_that_is_no_integer_is_one_bug_for_each_kind_of_subrange),
        cmocka_unit_test(miscompiles_of_one_pass_are_one_bug_only_with_much_the_same_operations),
        cmocka_unit_test(a_pass_that_leaves_an_endless_loop_has_one_bug_whatever_follows_the_loop),
        cmocka_unit_test(one_wrong_value_may_show_as_a_result_in_memory_or_in_a_call_but_poison_is_another_matter),
        cmocka_unit_test(a_pass_that_forgets_to_drop_one_kind_of_promise_has_one_bug_whatever_the_operation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Verdicts and signatures, from logs in the forms that the compilers print. */
#include "tests/unit/unit.h"

#include "harness/oracle/oracle.h"
#include "harness/oracle/signature.h"

#define DUMP "PLEASE submit a bug report\nStack dump:\n0.\tProgram arguments: tool case.ll\n"
#define IN_LLC(pass)                                                                                                   \
    DUMP "1.\tRunning pass 'Function Pass Manager' on module 'case.ll'.\n2.\tRunning pass '" pass "' on function "     \
         "'@f'\n"
#define IN_OPT(pass)                                                                                                   \
    DUMP "1.\tRunning pass \"function(sroa," pass ")\" on module \"case.ll\"\n2.\tRunning pass \"" pass                \
         "\" on function \"f\"\n"
#define CALLER "5  llvm-as 0x0000550000001234\n"
#define HANDLER                                                                                                        \
    "1  libLLVM.so 0x00007f0000001070 llvm::sys::RunSignalHandlers() + 80\n2  libLLVM.so 0x00007f0000002a8b\n3  "      \
    "libc.so.6  0x00007f1000000050\n"

static const ProcessResult aborted = {.end = PROCESS_SIGNALLED, .code = SIGABRT}, failed = {.code = 1};

static Outcome judge_as(StepRole role, const char *tool, const char *triple, ProcessResult result, const char *log) {
    Step step = {.role = role, .words = {&tool, 1, 1}};
    Recipe recipe = {.target = "test", .language = "llvm", .triple = triple, .steps = {&step, 1, 1}};
    Outcome outcome = {0};
    oracle_judge(&(Evidence){.recipe = &recipe, .step = &step, .result = result, .log = span_of(log)}, &outcome);
    return outcome;
}

static void expect(const char *tool, const char *triple, const char *log, const char *signature) {
    Outcome outcome = judge_as(STEP_COMPILE, tool, triple, aborted, log);
    assert_string_equal(outcome.signature, signature);
    assert_int_equal(outcome.verdict, VERDICT_FINDING);
    assert_false(outcome.provisional);
}

TEST(a_shared_pass_has_one_signature_on_every_triple) {
    expect("llc", "x86_64-linux", IN_LLC("Loop Strength Reduction"), "crash: loop-reduce");
    expect("llc", "riscv32", IN_LLC("Loop Strength Reduction"), "crash: loop-reduce");
    expect("opt", "aarch64", IN_OPT("loop(loop-reduce)"), "crash: loop-reduce");
}

TEST(instruction_selection_is_signed_by_family) {
    expect("llc", "armv7a-linux", IN_LLC("ARM Instruction Selection"), "crash: isel (arm)");
    expect("llc", "thumbv6m-eabi", IN_LLC("ARM Instruction Selection"), "crash: isel (arm)");
    expect("llc", "i686-linux", IN_LLC("X86 DAG->DAG Instruction Selection"), "crash: isel (x86)");
}

TEST(the_shared_stages_of_selection_have_no_family) {
    expect("llc", "mips",
           IN_LLC("MIPS Instruction Selection") HANDLER
           "4  libLLVM.so 0x00007f0000003111 llvm::SelectionDAGBuilder::visit() + 9\n",
           "crash: isel: building the DAG in llvm::SelectionDAGBuilder::visit");
    expect("llc", "mips",
           IN_LLC("MIPS Instruction Selection") HANDLER
           "4  libLLVM.so 0x00007f0000003111 llvm::SelectionDAG::Legalize() + 9\n",
           "crash: isel (mips): legalising operations in llvm::SelectionDAG::Legalize");
}

TEST(parameters_and_class_names_do_not_split_a_pass) {
    expect("opt", NULL, IN_OPT("gvn<no-pre;memdep>"), "crash: gvn");
    expect("opt", NULL,
           "Instruction does not dominate all uses!\n  %a = add i32 %b, 1\nLLVM ERROR: Broken function found after "
           "pass \"IndVarSimplifyPass\", compilation aborted!\n",
           "verifier: indvars: Instruction does not dominate all uses");
}

TEST(the_machine_verifier_blames_the_pass_before_it) {
    expect("llc", "mips",
           "# After Register Coalescer\n*** Bad machine code: Virtual register %12 is dead ***\nLLVM ERROR: Found 2 "
           "machine code errors.\n" IN_LLC("Verify generated machine code"),
           "verifier: register-coalescer: Virtual register _ is dead");
}

TEST(a_fault_of_the_cost_model_is_one_finding_whichever_pass_asked) {
#define IN_COST_MODEL HANDLER "4  libLLVM.so 0x00007f0000003111 llvm::EVT::getExtendedVectorVT(llvm::EVT) + 9\n" CALLER
    expect("opt", "x86_64-linux", IN_OPT("vector-combine") IN_COST_MODEL, "crash: cost model");
    expect("opt", "riscv64", IN_OPT("loop(loop-rotate)") IN_COST_MODEL, "crash: cost model");
    expect("llc", "mips", IN_LLC("MIPS Instruction Selection") IN_COST_MODEL, "crash: isel (mips)");
}

TEST(a_phi_that_lost_a_predecessor_has_one_signature_by_either_message) {
#define BROKEN "\nLLVM ERROR: Broken function found after pass \"lnicm\", compilation aborted!\n"
    const char *signature =
        "verifier: lnicm: PHINode should have one entry for each predecessor of its parent basic block";
    expect("opt", NULL, "PHI node entries do not match predecessors!" BROKEN, signature);
    expect("opt", NULL, "PHINode should have one entry for each predecessor of its parent basic block!" BROKEN,
           signature);
}

TEST(a_dump_that_breaks_off_names_no_pass) {
    const char *log = DUMP "1.\tRunning pass \"function(Fatal glibc error: (end & (pagesize - 1)) == 0)\n";
    assert_null(strstr(judge_as(STEP_COMPILE, "opt", NULL, aborted, log).signature, "pagesize"));
}

TEST(a_crash_among_several_loop_passes_awaits_blame) {
    assert_true(judge_as(STEP_COMPILE, "opt", NULL, aborted, IN_OPT("loop(indvars,loop-deletion)")).provisional);
}

TEST(a_crash_outside_any_pass_goes_by_its_top_frame) {
    expect("llvm-as", NULL,
           DUMP HANDLER "4  libLLVM.so 0x00007f0000003111 llvm::LLParser::parsePHI(llvm::Instruction*&) + 9\n" CALLER,
           "crash: llvm-as: in llvm::LLParser::parsePHI");
}

static Outcome crash_with_stack(const char *backtrace) {
    const char *tool = "opt";
    Step step = {.role = STEP_COMPILE, .words = {&tool, 1, 1}};
    Recipe recipe = {.target = "test", .language = "llvm", .steps = {&step, 1, 1}};
    Outcome outcome = {0};
    oracle_judge(&(Evidence){&recipe, &step, aborted, SPAN(IN_OPT("consthoist")), .backtrace = span_of(backtrace)},
                 &outcome);
    return outcome;
}

TEST(a_silent_crash_goes_by_the_first_frame_outside_the_ir_classes) {
#define HOISTING(offset) "#2 0x100 in llvm::ConstantHoistingPass::rebase(llvm::Use&) const (opt+" offset ")\n"
    Outcome first = crash_with_stack("#0 0x10 in llvm::Value::getName() const (opt+0x14)\n" HOISTING("0x120"));
    Outcome same = crash_with_stack(
        "#0 0x20 (opt+0x28)\n#1 0x30 in decltype(auto) llvm::cast<llvm::A, llvm::B>(llvm::B*) (opt+0x31)\n" HOISTING(
            "0x120"));
    Outcome other = crash_with_stack(HOISTING("0x180"));
    assert_string_equal(first.signature, "crash: consthoist: in llvm::ConstantHoistingPass::rebase");
    assert_string_equal(first.bucket, "crash: consthoist");
    assert_string_equal(other.signature, first.signature);
    assert_true(first.site == same.site && first.site != other.site);
    assert_string_equal(
        crash_with_stack("#0 0x20 in \"Cannot do this or that\" (opt+0x28)\n" HOISTING("0x120")).signature,
        "crash: consthoist: under llvm::ConstantHoistingPass::rebase");
}

TEST(a_stored_signature_names_its_failure_after_the_source_has_moved) {
    Outcome now = judge_as(STEP_COMPILE, "llc", NULL, aborted, "llc: /b/A.cpp:120: void f(): Assertion `x' failed.\n");
    assert_true(signature_names("crash: llc: Assertion `x' failed in f at A.cpp:100 (2)", &now));
    assert_true(signature_names("crash: llc: failed", &now));
    assert_false(signature_names("crash: llc: Assertion `y' failed in f at A.cpp:120", &now));
    assert_false(signature_names("crash: llc: Assertion `x' failed in g at A.cpp:100", &now));
    assert_false(signature_names("crash: llc: Assertion `x' failed in f at B.cpp:120", &now));
}

TEST(heap_corruption_does_not_go_by_where_it_is_noticed) {
    expect("llvm-as", NULL,
           "free(): invalid size\n" DUMP HANDLER "4  libLLVM.so 0x00007f0000003111 llvm::Type::get() + 9\n",
           "crash: llvm-as: corrupted memory");
}

TEST(mistyped_retired_intrinsics_are_one_fault) {
    expect("llvm-as", NULL,
           DUMP HANDLER "4  libLLVM.so 0x00007f0000003111 llvm::CallInst::init() + 9\n"
                        "5  libLLVM.so 0x00007f0000003222 llvm::UpgradeIntrinsicCall() + 9\n",
           "crash: llvm-as: upgrading an intrinsic");
    expect("llvm-as", NULL,
           DUMP HANDLER "4  libLLVM.so 0x00007f0000003111 llvm::MDString::getString() const + 9\n"
                        "5  libLLVM.so 0x00007f0000003222 llvm::UpgradeNVVMAnnotations(llvm::Module&) + 9\n",
           "crash: llvm-as: in llvm::UpgradeNVVMAnnotations");
}

TEST(refusals_are_not_findings) {
    static const char *const logs[][2] = {
        {"aarch64", "LLVM ERROR: unable to legalize instruction: %1:_(s77) = G_PHI\n" IN_LLC("Legalizer")},
        {"x86_64",
         "LLVM ERROR: Cannot select: intrinsic %llvm.aarch64.hint\n" IN_LLC("X86 DAG->DAG Instruction Selection")},
        {"x86_64", "LLVM ERROR: Cannot select: 0x5a70: v4f16 = fneg 0x5a00\n" DUMP},
        {"x86_64", "LLVM ERROR: Cannot select: 0x5a70: bf16,ch = strict_fadd 0x5a00\n" DUMP},
        {"x86_64", "LLVM ERROR: Cannot select: 0x5a70: f32 = bf16_to_fp 0x5a00\n" DUMP},
        {"x86_64", "LLVM ERROR: Cannot select: 0x5a70: f32,ch = load<(load (s16)), anyext from f16> 0x5a00\n" DUMP},
        {"x86_64", "LLVM ERROR: Cannot select: 0x5a70: i32 = lrint ConstantFP:f16<APFloat(0)>\n" DUMP},
        {"x86_64", "LLVM ERROR: Cannot select: 0x5a70: i32 = lrint undef:bf16\n" DUMP},
        {"msp430",
         "LLVM ERROR: Cannot select: t3: i16 = bswap t2\n" IN_LLC("MSP430 DAG->DAG Pattern Instruction Selection")},
        {"x86_64", "LLVM ERROR: unsupported GC: mine\n" DUMP},
    };
    for (size_t index = 0; index < COUNT_OF(logs); index++)
        assert_int_equal(judge_as(STEP_COMPILE, "llc", logs[index][0], aborted, logs[index][1]).verdict,
                         VERDICT_UNSUPPORTED);
}

TEST(an_address_that_happens_to_spell_f16_does_not_excuse_a_failure_to_select) {
    expect("llc", "aarch64",
           "LLVM ERROR: Cannot select: 0x55f16abf64a0: i32 = setcc 0x556e8abf1650, 0x556e8abff160\n" IN_LLC(
               "AArch64 Instruction Selection"),
           "crash: isel (aarch64): cannot select setcc");
}

TEST(a_copy_that_the_back_end_asked_of_itself_is_no_refusal) {
    expect("llc", "x86_64-linux",
           "LLVM ERROR: Cannot emit physreg copy instruction\n" IN_LLC("Post-RA pseudo instruction expansion pass"),
           "crash: post-ra-pseudos (x86): Cannot emit physreg copy instruction");
}

TEST(a_full_disk_or_an_unknown_flag_is_not_the_compilers_fault) {
    assert_int_equal(judge_as(STEP_COMPILE, "llc", NULL, aborted,
                              "LLVM ERROR: IO failure on output stream: No space left on device\n")
                         .verdict,
                     VERDICT_CANNOT_RUN);
    assert_int_equal(judge_as(STEP_COMPILE, "opt", NULL, failed, "opt: unknown pass name 'new'\n").verdict,
                     VERDICT_CANNOT_RUN);
}

TEST(words_quoted_from_the_case_are_not_the_compilers) {
    const char *log = "llvm-as: case.ll:1:1: error: expected top-level entity\nLLVM ERROR: oops Stack dump:\n^\n";
    assert_int_equal(judge_as(STEP_COMPILE, "llvm-as", NULL, failed, log).verdict, VERDICT_REJECTED);
}

TEST(the_parser_must_reject_the_invalid_and_accept_its_own_output) {
    assert_int_equal(judge_as(STEP_REJECT, "llvm-as", NULL, failed, "error: bad\n").verdict, VERDICT_PASSED);
    assert_string_equal(judge_as(STEP_REJECT, "llvm-as", NULL, (ProcessResult){0}, "").signature,
                        "accepts-invalid: llvm-as");
    assert_string_equal(
        judge_as(STEP_REREAD, "llvm-as", "x86_64", failed, "llvm-as: printed.ll:3:7: error: expected type\n").signature,
        "rejects-valid: llvm-as: expected type");
}

TEST(gcc_names_its_pass) {
    const char *log = "case.c:3:1: error: missing PHI def\nduring GIMPLE pass: pre\ncase.c:3:1: internal compiler "
                      "error: verify_ssa failed\n";
    assert_string_equal(judge_as(STEP_COMPILE, "gcc", NULL, failed, log).signature,
                        "verifier: gcc pre: missing PHI def");
}

TEST(a_wrong_result_is_not_blamed_on_an_emulator_or_a_linker) {
    ProcessResult illegal = {.end = PROCESS_SIGNALLED, .code = SIGILL};
    assert_int_equal(judge_as(STEP_RUN, "qemu-arm", NULL, (ProcessResult){.code = 42}, "").kind, FINDING_WRONG_RESULT);
    assert_int_equal(judge_as(STEP_RUN, "qemu-arm", NULL, illegal, "qemu: uncaught target signal 4\n").verdict,
                     VERDICT_UNSUPPORTED);
    assert_int_equal(judge_as(STEP_RUN, "qemu-arm", NULL, failed, "qemu-arm: unable to find CPU model\n").verdict,
                     VERDICT_UNSUPPORTED);
    ProcessResult faulted = {.end = PROCESS_SIGNALLED, .code = SIGSEGV};
    assert_int_equal(judge_as(STEP_RUN, "qemu-arm", NULL, faulted, "qemu: uncaught target signal 11\n").verdict,
                     VERDICT_FINDING);
    assert_int_equal(
        judge_as(STEP_RUN, "qemu-arm", NULL, faulted, "qemu-arm: translate.c:2: f: Assertion `x' failed.\n").verdict,
        VERDICT_UNSUPPORTED);
    assert_int_equal(judge_as(STEP_LINK, "ld.lld", NULL, failed, "ld.lld: error: undefined symbol: fmodf\n").verdict,
                     VERDICT_UNSUPPORTED);
}

TEST(words_count_only_where_their_rule_looks_for_them) {
    assert_int_equal(judge_as(STEP_COMPILE, "cc", NULL, failed, "error: call to free(): not in kernels\n").verdict,
                     VERDICT_REJECTED);
    assert_string_equal(judge_as(STEP_COMPILE, "cc", NULL, failed,
                                 "internal compiler error: in verify_dominators, at a.cc:1\n0x1 tree_check_failed\n")
                            .signature,
                        "crash: cc: in verify_dominators at a.cc:1");
    expect("llc", NULL, "LLVM ERROR: Lost a value\nLLVM ERROR: unsupported\n" DUMP, "crash: llc: Lost a value");
    assert_int_equal(
        judge_as(STEP_RUN, "qemu-arm", NULL, aborted, "Bail out!\nqemu: uncaught target signal 6\n").verdict,
        VERDICT_UNSUPPORTED);
    assert_int_equal(judge_as(STEP_PRINT, "mlir-runner", NULL, (ProcessResult){0}, " 0\r\n").verdict, VERDICT_PASSED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shared_pass_has_one_signature_on_every_triple),
        cmocka_unit_test(instruction_selection_is_signed_by_family),
        cmocka_unit_test(the_shared_stages_of_selection_have_no_family),
        cmocka_unit_test(parameters_and_class_names_do_not_split_a_pass),
        cmocka_unit_test(the_machine_verifier_blames_the_pass_before_it),
        cmocka_unit_test(a_fault_of_the_cost_model_is_one_finding_whichever_pass_asked),
        cmocka_unit_test(a_phi_that_lost_a_predecessor_has_one_signature_by_either_message),
        cmocka_unit_test(a_dump_that_breaks_off_names_no_pass),
        cmocka_unit_test(a_crash_among_several_loop_passes_awaits_blame),
        cmocka_unit_test(a_crash_outside_any_pass_goes_by_its_top_frame),
        cmocka_unit_test(a_silent_crash_goes_by_the_first_frame_outside_the_ir_classes),
        cmocka_unit_test(a_stored_signature_names_its_failure_after_the_source_has_moved),
        cmocka_unit_test(heap_corruption_does_not_go_by_where_it_is_noticed),
        cmocka_unit_test(mistyped_retired_intrinsics_are_one_fault),
        cmocka_unit_test(refusals_are_not_findings),
        cmocka_unit_test(an_address_that_happens_to_spell_f16_does_not_excuse_a_failure_to_select),
        cmocka_unit_test(a_copy_that_the_back_end_asked_of_itself_is_no_refusal),
        cmocka_unit_test(a_full_disk_or_an_unknown_flag_is_not_the_compilers_fault),
        cmocka_unit_test(words_quoted_from_the_case_are_not_the_compilers),
        cmocka_unit_test(the_parser_must_reject_the_invalid_and_accept_its_own_output),
        cmocka_unit_test(gcc_names_its_pass),
        cmocka_unit_test(a_wrong_result_is_not_blamed_on_an_emulator_or_a_linker),
        cmocka_unit_test(words_count_only_where_their_rule_looks_for_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

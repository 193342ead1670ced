/* fuzz-roundtrip: LLVM must read back the text and bitcode that it writes, and agree with our verifier about SSA. */
#include "core/base/hash.h"
#include "core/text/text.h"
#include "harness/libfuzzer/guard.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>

/* How LLVM's verifier opens its complaints about the rules that ours checks too. */
static const char *const ssa_complaints[] = {
    "PHINode should have one entry for each predecessor",     "PHI node entries do not match predecessors",
    "PHI node has multiple entries for the same basic block", "PHI nodes not grouped at top",
    "Only PHI nodes may reference their own value",           "Instruction does not dominate all uses",
    "Entry block to function must not have predecessors",
};

static uint64_t hash_value(uint64_t hash, LLVMValueRef value) {
    Span name;
    name.data = LLVMGetValueName2(value, &name.length);
    return hash_pair(hash_pair(hash, LLVMGetTypeKind(LLVMTypeOf(value))), hash_bytes(name));
}

static uint64_t hash_instruction(uint64_t hash, LLVMValueRef instruction) {
    hash = hash_pair(hash_value(hash, instruction), LLVMGetInstructionOpcode(instruction));
    hash = hash_pair(hash, (uint64_t)LLVMGetNumOperands(instruction));
    for (unsigned i = 0; LLVMIsAPHINode(instruction) && i < LLVMCountIncoming(instruction); i++) {
        hash = hash_value(hash, LLVMGetIncomingValue(instruction, i));
        hash = hash_value(hash, LLVMBasicBlockAsValue(LLVMGetIncomingBlock(instruction, i)));
    }
    return hash;
}

/* Only the code is compared. The printed text may rightly differ, in the order of uses, metadata and declarations. */
static uint64_t hash_code(LLVMModuleRef module) {
    uint64_t hash = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                hash = hash_instruction(hash, at);
    return hash;
}

static void forget_message(InputRun *input_run) {
    LLVMDisposeMessage(input_run->message);
    input_run->message = NULL;
}

static void through_text(InputRun *input_run, uint64_t expected) {
    char *printed = LLVMPrintModuleToString(input_run->module);
    LLVMModuleRef copy;
    forget_message(input_run);
    input_run->contexts[1] = llvm_new_context();
    InputEnd end = llvm_parse(input_run->contexts[1], span_of(printed), &copy, &input_run->message);
    LLVMDisposeMessage(printed);
    if (end != INPUT_VALID)
        guard_fail("LLVM rejects the text that it printed", input_run->message);
    if (hash_code(copy) != expected)
        guard_fail("printing and parsing changed the code", NULL);
}

static void through_bitcode(InputRun *input_run, uint64_t expected) {
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(input_run->module);
    LLVMModuleRef copy;
    input_run->contexts[2] = llvm_new_context();
    bool failed = LLVMParseBitcodeInContext2(input_run->contexts[2], bitcode, &copy);
    LLVMDisposeMemoryBuffer(bitcode);
    forget_message(input_run);
    if (failed || LLVMVerifyModule(copy, LLVMReturnStatusAction, &input_run->message))
        guard_fail("LLVM rejects the bitcode that it wrote", input_run->message);
    if (hash_code(copy) != expected)
        guard_fail("writing and reading bitcode changed the code", NULL);
}

static bool is_about_ssa(const char *message) {
    for (size_t i = 0; i < COUNT_OF(ssa_complaints); i++)
        if (span_starts_with(span_of(message), ssa_complaints[i]))
            return true;
    return false;
}

static void compare_verifiers(const InputRun *input_run) {
    static Arena arena;
    arena_reset(&arena);
    Fault fault;
    const Module *module = text_read(&arena, input_run->text, &fault.diagnostic);
    if (!module)
        return;
    bool accepted = verify_module(module, &fault);
    if (input_run->end == INPUT_VALID && !accepted)
        guard_fail("LLVM accepts a module that phistress's verifier rejects", fault.diagnostic.message);
    if (input_run->end == INPUT_VERIFIER_ERROR && accepted && !module_count_frozen(module) &&
        is_about_ssa(input_run->message))
        guard_fail("LLVM rejects SSA that phistress's verifier accepts", input_run->message);
}

static void check(InputRun *input_run) {
    if (input_run->end != INPUT_PARSE_ERROR)
        compare_verifiers(input_run);
    if (input_run->end != INPUT_VALID)
        return;
    uint64_t expected = hash_code(input_run->module);
    through_text(input_run, expected);
    through_bitcode(input_run, expected);
}

const Harness harness = {.counters = 1 << 15, .milliseconds = 100, .examine = check};

/* fuzz-roundtrip: LLVM must read back the text and bitcode that it writes, and agree with our verifier about SSA. */
#include "base/hash.h"
#include "harness/fuzzers/guard.h"
#include "text/text.h"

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

static void forget_message(Trial *trial) {
    LLVMDisposeMessage(trial->message);
    trial->message = NULL;
}

static void through_text(Trial *trial, uint64_t expected) {
    char *printed = LLVMPrintModuleToString(trial->module);
    LLVMModuleRef copy;
    forget_message(trial);
    trial->contexts[1] = trial_new_context();
    InputEnd end = trial_parse(trial->contexts[1], span_of(printed), &copy, &trial->message);
    LLVMDisposeMessage(printed);
    if (end != INPUT_VALID)
        guard_fail("LLVM rejects the text that it printed", trial->message);
    if (hash_code(copy) != expected)
        guard_fail("printing and parsing changed the code", NULL);
}

static void through_bitcode(Trial *trial, uint64_t expected) {
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(trial->module);
    LLVMModuleRef copy;
    trial->contexts[2] = trial_new_context();
    bool failed = LLVMParseBitcodeInContext2(trial->contexts[2], bitcode, &copy);
    LLVMDisposeMemoryBuffer(bitcode);
    forget_message(trial);
    if (failed || LLVMVerifyModule(copy, LLVMReturnStatusAction, &trial->message))
        guard_fail("LLVM rejects the bitcode that it wrote", trial->message);
    if (hash_code(copy) != expected)
        guard_fail("writing and reading bitcode changed the code", NULL);
}

static bool is_about_ssa(const char *message) {
    for (size_t i = 0; i < COUNT_OF(ssa_complaints); i++)
        if (span_starts_with(span_of(message), ssa_complaints[i]))
            return true;
    return false;
}

static void compare_verifiers(const Trial *trial) {
    static Arena arena;
    arena_reset(&arena);
    Fault fault;
    const Module *module = text_read(&arena, trial->text, &fault.diagnostic);
    if (!module)
        return;
    bool accepted = verify_module(module, &fault);
    if (trial->end == INPUT_VALID && !accepted)
        guard_fail("LLVM accepts a module that phistress's verifier rejects", fault.diagnostic.message);
    if (trial->end == INPUT_VERIFIER_ERROR && accepted && !module_count_frozen(module) && is_about_ssa(trial->message))
        guard_fail("LLVM rejects SSA that phistress's verifier accepts", trial->message);
}

static void check(Trial *trial) {
    if (trial->end != INPUT_PARSE_ERROR)
        compare_verifiers(trial);
    if (trial->end != INPUT_VALID)
        return;
    uint64_t expected = hash_code(trial->module);
    through_text(trial, expected);
    through_bitcode(trial, expected);
}

const Harness harness = {.counters = 1 << 15, .milliseconds = 100, .examine = check};

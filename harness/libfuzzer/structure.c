/* Feedback for libFuzzer where breakpoint coverage is not available: LLVM's message, and which kinds of instruction use
 * which.
 */
#include "core/base/hash.h"
#include "harness/libfuzzer/feedback.h"

#include <ctype.h>

typedef void Report(uint64_t feature);

enum { OPERANDS_SEEN = 4 };

static uint64_t magnitude(unsigned count) { return count ? 32 - (uint64_t)__builtin_clz(count) : 0; }

/* The first words, which stop short of any name or number from the input. */
static uint64_t message_feature(const char *message) {
    const char *error = strstr(message, "error: "), *start = error ? error + strlen("error: ") : message, *end = start;
    while (isalpha((unsigned char)*end) || *end == ' ')
        end++;
    return hash_bytes((Span){start, (size_t)(end - start)});
}

static uint64_t origin_of(LLVMValueRef value) {
    if (!value)
        return 0;
    return hash_pair(LLVMGetValueKind(value), LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0);
}

static void report_instruction(LLVMValueRef instruction, Report *report) {
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    unsigned count = (unsigned)LLVMGetNumOperands(instruction);
    report(hash_pair(hash_pair(opcode, LLVMGetTypeKind(LLVMTypeOf(instruction))), magnitude(count)));
    for (unsigned i = 0; i < count && i < OPERANDS_SEEN; i++)
        report(hash_pair(opcode, origin_of(LLVMGetOperand(instruction, i))));
    LLVMValueRef callee = opcode == LLVMCall ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    if (callee)
        report(hash_pair(LLVMGetIntrinsicID(callee), 0));
}

static void report_block(LLVMBasicBlockRef block, Report *report) {
    unsigned phis = 0, fan_in = 0;
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at)) {
        report_instruction(at, report);
        if (LLVMIsAPHINode(at)) {
            phis++;
            fan_in = LLVMCountIncoming(at);
        }
    }
    report(hash_pair(hash_pair(magnitude(phis), magnitude(fan_in)), origin_of(LLVMGetBasicBlockTerminator(block))));
}

void structure_features(const InputRun *input_run, Report *report) {
    report(hash_pair(input_run->end, message_feature(input_run->message ? input_run->message : "")));
    if (input_run->end != INPUT_VALID)
        return;
    for (LLVMValueRef function = LLVMGetFirstFunction(input_run->module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block; block = LLVMGetNextBasicBlock(block))
            report_block(block, report);
}

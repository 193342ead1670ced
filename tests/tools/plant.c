/* Preloaded into a harness, it plants a fault in LLVM's C API for each module that has a function of a certain name. */
#include <dlfcn.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* llvm::report_fatal_error(const char *, bool), which aborts if it is given true and otherwise exits. */
void report_fatal_error(const char *message, _Bool aborts) __asm__("_ZN4llvm18report_fatal_errorEPKcb");

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static LLVMValueRef planted(LLVMModuleRef module, const char *name) { return LLVMGetNamedFunction(module, name); }

static void overrun(size_t size) {
    for (volatile char *at = malloc(size);; at++)
        *at = 1;
}

static void leak(int count, size_t size) {
    static void *volatile last;
    while (count--)
        last = malloc(size);
    (void)last;
}

/* glibc finds the broken size while it holds its lock. */
static void damage_heap(void) {
    enum { BEYOND_CACHES = 4000 };
    size_t *volatile freed = malloc(BEYOND_CACHES), *volatile kept = malloc(BEYOND_CACHES);
    free(freed);
    freed[-1] = freed[0] = freed[1] = 1; // NOLINT(clang-analyzer-unix.Malloc)
    free(realloc(kept, 2 * BEYOND_CACHES));
    free(malloc(3 * BEYOND_CACHES));
}

LLVMBool LLVMVerifyModule(LLVMModuleRef module, LLVMVerifierFailureAction action, char **message) {
    if (planted(module, "plant.segv"))
        LLVMTypeOf(LLVMGetFirstInstruction(NULL));
    if (planted(module, "plant.trap"))
        raise(SIGTRAP);
    if (planted(module, "plant.free")) {
        char *text = LLVMPrintModuleToString(module);
        LLVMDisposeMessage(text);
        LLVMDisposeMessage(text);
    }
    if (planted(module, "plant.overrun"))
        overrun(1 << 15);
    if (planted(module, "plant.leak"))
        leak(300 << 10, 1 << 10);
    if (planted(module, "plant.damage"))
        atexit(damage_heap);
    while (planted(module, "plant.spin"))
        continue;
    if (planted(module, "plant.accept"))
        return 0;
    if (planted(module, "plant.reject")) {
        *message = LLVMCreateMessage("Instruction does not dominate all uses!");
        return 1;
    }
    return REAL(LLVMVerifyModule)(module, action, message);
}

LLVMErrorRef LLVMRunPasses(LLVMModuleRef module, const char *passes, LLVMTargetMachineRef back_end,
                           LLVMPassBuilderOptionsRef options) {
    LLVMErrorRef error = REAL(LLVMRunPasses)(module, passes, back_end, options);
    if (planted(module, "plant.internal"))
        report_fatal_error("Unable to widen vector store", 1);
    if (planted(module, "plant.refusal"))
        report_fatal_error("Unsupported calling convention", 1);
    if (planted(module, "plant.usage"))
        report_fatal_error("Big-endian code is off", 0);
    if (planted(module, "plant.pass"))
        LLVMAppendBasicBlockInContext(LLVMGetModuleContext(module), planted(module, "plant.pass"), "unfinished");
    if (planted(module, "plant.poison") && strstr(passes, "gvn")) {
        LLVMValueRef last = LLVMGetLastInstruction(LLVMGetLastBasicBlock(planted(module, "plant.poison")));
        LLVMSetOperand(last, 0, LLVMGetPoison(LLVMTypeOf(LLVMGetOperand(last, 0))));
    }
    return error;
}

char *LLVMPrintModuleToString(LLVMModuleRef module) {
    return planted(module, "plant.print") ? LLVMCreateMessage("nonsense") : REAL(LLVMPrintModuleToString)(module);
}

LLVMMemoryBufferRef LLVMWriteBitcodeToMemoryBuffer(LLVMModuleRef module) {
    if (planted(module, "plant.bitcode"))
        LLVMDeleteFunction(planted(module, "plant.bitcode"));
    return REAL(LLVMWriteBitcodeToMemoryBuffer)(module);
}

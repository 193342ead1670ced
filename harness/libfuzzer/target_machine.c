#include "harness/libfuzzer/target_machine.h"

#include "harness/libfuzzer/guard.h"

#include <llvm-c/Target.h>

static const char *const targets[] = {
    "x86_64-linux-gnu",
    "x86_64-linux-gnu +avx2,+bmi2",
    "x86_64-linux-gnu +avx512f,+avx512vl,+avx512bw",
    "i686-linux-gnu +sse2",
    "aarch64-linux-gnu",
    "aarch64-linux-gnu +sve2",
    "armv7-linux-gnueabihf +neon",
    "thumbv7m-none-eabi",
    "riscv32-linux-gnu +m,+a,+f,+d,+c",
    "riscv64-linux-gnu +m,+a,+f,+d,+c,+v",
    "powerpc64le-linux-gnu",
    "s390x-linux-gnu",
    "mips64el-linux-gnuabi64",
    "loongarch64-linux-gnu +d",
    "wasm32-unknown-unknown",
    "hexagon-unknown-linux-musl",
};

static void draw_target(Choice *choice, Buffer *out) { buffer_puts(out, CHOICE_OF(choice, targets)); }

const Setting setting_target = {"target", "PHISTRESS_TARGET", "", draw_target};

void target_machine_register_all(void) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmParsers();
    LLVMInitializeAllAsmPrinters();
}

static void set_triple(LLVMModuleRef module, Span wanted) {
    static Buffer name;
    name.length = 0;
    buffer_append(&name, wanted.length ? wanted : span_of(LLVMGetTarget(module)));
    char *triple = name.length ? LLVMNormalizeTargetTriple(buffer_string(&name)) : LLVMGetDefaultTargetTriple();
    LLVMSetTarget(module, triple);
    LLVMDisposeMessage(triple);
}

bool target_machine_create(InputRun *input_run, LLVMCodeGenOptLevel level) {
    static Buffer storage;
    const char *setting = setting_value(&setting_target, input_run->text, &storage);
    size_t length = strcspn(setting, " ");
    set_triple(input_run->module, (Span){setting, length});
    const char *triple = LLVMGetTarget(input_run->module), *features = setting + length + strspn(setting + length, " ");
    LLVMTargetRef target;
    if (!LLVMGetTargetFromTriple(triple, &target, NULL))
        input_run->machine =
            LLVMCreateTargetMachine(target, triple, "", features, level, LLVMRelocDefault, LLVMCodeModelDefault);
    if (!input_run->machine) {
        guard_note("this LLVM has no back end for the target");
        input_run->end = INPUT_PARSE_ERROR;
        return false;
    }
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(input_run->machine);
    LLVMSetModuleDataLayout(input_run->module, layout);
    LLVMDisposeTargetData(layout);
    return true;
}

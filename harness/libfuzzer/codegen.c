/* fuzz-codegen: a back end, from a valid module to an object file in memory. */
#include "harness/libfuzzer/guard.h"
#include "harness/libfuzzer/target_machine.h"

static void draw_level(Choice *choice, Span input, Buffer *out) {
    (void)input;
    buffer_unsigned(out, choice_below(choice, 4));
}

static const Setting setting_level = {"level", "PHISTRESS_LEVEL", "2", draw_level};

static void compile(InputRun *input_run) {
    static Buffer storage;
    uint64_t level;
    if (input_run->end != INPUT_VALID)
        return;
    if (!span_to_number(span_of(setting_value(&setting_level, input_run->text, &storage)), &level) ||
        level > LLVMCodeGenLevelAggressive) {
        guard_note("the level must be 0, 1, 2 or 3");
        input_run->end = INPUT_PARSE_ERROR;
        return;
    }
    if (!target_machine_create(input_run, (LLVMCodeGenOptLevel)level))
        return;
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(input_run->machine, input_run->module, LLVMObjectFile, &message, &object))
        guard_note(message);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(object);
}

const Harness harness = {.diet = DIET_VALID,
                         .counters = 1 << 17,
                         .milliseconds = 3000,
                         .settings = {&setting_level, &setting_target},
                         .tool = "llc",
                         .start = target_machine_register_all,
                         .examine = compile};

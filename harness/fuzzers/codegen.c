/* fuzz-codegen: a back end, from a valid module to an object file in memory. */
#include "harness/fuzzers/guard.h"
#include "harness/fuzzers/machine.h"

static void draw_level(Choice *choice, Buffer *out) { buffer_unsigned(out, choice_below(choice, 4)); }

static const Setting setting_level = {"level", "PHISTRESS_LEVEL", "2", draw_level};

static void compile(Trial *trial) {
    static Buffer storage;
    uint64_t level;
    if (trial->end != INPUT_VALID)
        return;
    if (!span_to_number(span_of(setting_value(&setting_level, trial->text, &storage)), &level) ||
        level > LLVMCodeGenLevelAggressive) {
        guard_note("the level must be 0, 1, 2 or 3");
        trial->end = INPUT_PARSE_ERROR;
        return;
    }
    if (!machine_create(trial, (LLVMCodeGenOptLevel)level))
        return;
    char *message = NULL;
    LLVMMemoryBufferRef object = NULL;
    if (LLVMTargetMachineEmitToMemoryBuffer(trial->machine, trial->module, LLVMObjectFile, &message, &object))
        guard_note(message);
    LLVMDisposeMessage(message);
    LLVMDisposeMemoryBuffer(object);
}

const Harness harness = {.wants_valid_input = true,
                         .counters = 1 << 17,
                         .milliseconds = 3000,
                         .settings = {&setting_level, &setting_target},
                         .start = machine_register_targets,
                         .examine = compile};

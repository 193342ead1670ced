#include "harness/libfuzzer/harness.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/IRReader.h>
#include <stdlib.h>

static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) { (void)diagnostic, (void)context; }

LLVMContextRef llvm_new_context(void) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, ignore_diagnostic, NULL);
    return context;
}

InputEnd llvm_parse(LLVMContextRef context, Span text, LLVMModuleRef *module, char **message) {
    /* The C API would hand these to the bitcode reader, which llvm-as does not. */
    if (span_starts_with(text, "BC\xC0\xDE") || span_starts_with(text, "\xDE\xC0\x17\x0B")) {
        *message = LLVMCreateMessage("bitcode is not assembly");
        return INPUT_PARSE_ERROR;
    }
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text.data, text.length, "input");
    if (LLVMParseIRInContext(context, buffer, module, message))
        return INPUT_PARSE_ERROR;
    return LLVMVerifyModule(*module, LLVMReturnStatusAction, message) ? INPUT_VERIFIER_ERROR : INPUT_VALID;
}

void input_run_release(InputRun *input_run) {
    InputRun owned = *input_run;
    *input_run = (InputRun){.end = owned.end};
    LLVMDisposeMessage(owned.message);
    for (size_t i = 0; i < COUNT_OF(owned.contexts); i++)
        if (owned.contexts[i])
            LLVMContextDispose(owned.contexts[i]);
    if (owned.machine)
        LLVMDisposeTargetMachine(owned.machine);
}

static Span value_in(const Setting *setting, Span line) {
    Span name, value = span_slice(line, 1, line.length);
    span_next_field(&value, ':', &name);
    return line.length > 1 && span_is(span_trim(name), setting->name) ? span_trim(value) : (Span){0};
}

Span setting_line(const Setting *setting, Span text) {
    for (Span line; span_starts_with(text, ";") && span_next_field(&text, '\n', &line);)
        if (value_in(setting, line).length)
            return (Span){line.data, line.length + (text.length > 0)};
    return (Span){0};
}

const char *setting_value(const Setting *setting, Span text, Buffer *storage) {
    const char *forced = getenv(setting->variable);
    if (forced && *forced)
        return forced;
    Span line = setting_line(setting, text);
    if (!line.length)
        return setting->fallback;
    storage->length = 0;
    buffer_append(storage, value_in(setting, line));
    return buffer_string(storage);
}

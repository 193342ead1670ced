#include "harness/libfuzzer/target_machine.h"

#include "harness/catalog/alternatives.h"
#include "harness/catalog/back_ends.h"
#include "harness/libfuzzer/guard.h"

#include <llvm-c/Analysis.h>

#include <llvm-c/Target.h>

enum { PROCESSOR_PERCENT = 75 };

/* An input goes on changing after its target is drawn, so only back ends that take nearly anything are drawn. */
static const BackEnd *draw_back_end(Choice *choice, Requirements requirements) {
    const BackEnd *chosen = NULL;
    uint32_t total = 0;
    requirements.rare = true;
    for (const BackEnd *each = back_end_table; each < back_end_table + back_end_count; each++)
        if (each->weight && back_end_takes(each, &requirements) && LLVMGetTargetFromName(each->name) &&
            choice_below(choice, total += each->weight) < each->weight)
            chosen = each;
    return chosen;
}

/* Of llc's "-mcpu=a -mattr=+b", " a +b". */
static void write_option_values(const char *options, Buffer *out) {
    for (Span rest = span_or_empty(options), word; span_next_field(&rest, ' ', &word);)
        buffer_printf(out, " %.*s", SPAN_ARGS(span_slice(word, span_before(word, "=").length + 1, word.length)));
}

static void draw_target(Choice *choice, Span input, Buffer *out) {
    Arena arena = {0};
    Requirements requirements = module_requirements(&arena, input);
    const BackEnd *back_end = draw_back_end(choice, requirements);
    if (back_end) {
        const char *processors = requirements.scalable ? back_end->scalable : back_end->processors;
        buffer_puts(out, alternatives_pick(&arena, choice, back_end->triples, LLVM_VERSION_MAJOR));
        write_option_values(alternatives_pick(&arena, choice, back_end->flags, LLVM_VERSION_MAJOR), out);
        if (requirements.scalable || choice_percent(choice, PROCESSOR_PERCENT))
            write_option_values(alternatives_pick(&arena, choice, processors, LLVM_VERSION_MAJOR), out);
    }
    arena_free(&arena);
}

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

/* `words` are what follows the triple in the setting. */
static LLVMTargetMachineRef create(const char *triple, Span words, LLVMCodeGenOptLevel level) {
    static Buffer processor, features;
    processor.length = features.length = 0;
    for (Span word; span_next_field(&words, ' ', &word);) {
        Buffer *list = span_starts_with(word, "+") || span_starts_with(word, "-") ? &features : &processor;
        buffer_printf(list, "%s%.*s", list->length && word.length ? "," : "", SPAN_ARGS(word));
    }
    LLVMTargetRef target;
    if (LLVMGetTargetFromTriple(triple, &target, NULL))
        return NULL;
    return LLVMCreateTargetMachine(target, triple, buffer_string(&processor), buffer_string(&features), level,
                                   LLVMRelocDefault, LLVMCodeModelDefault);
}

bool target_machine_create(InputRun *input_run, LLVMCodeGenOptLevel level) {
    static Buffer storage;
    Span setting = span_of(setting_value(&setting_target, input_run->text, &storage)), triple = SPAN("");
    span_next_field(&setting, ' ', &triple);
    set_triple(input_run->module, triple);
    input_run->machine = create(LLVMGetTarget(input_run->module), setting, level);
    if (!input_run->machine) {
        guard_note("this LLVM has no back end for the target");
        input_run->end = INPUT_PARSE_ERROR;
        return false;
    }
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(input_run->machine);
    LLVMSetModuleDataLayout(input_run->module, layout);
    LLVMDisposeTargetData(layout);
    /* Some of the verifier's rules depend on the target, and breaking one of those must not be blamed on a pass. */
    if (LLVMVerifyModule(input_run->module, LLVMReturnStatusAction, NULL))
        input_run->end = INPUT_VERIFIER_ERROR;
    return input_run->end == INPUT_VALID;
}

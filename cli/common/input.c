#include "cli/common/input.h"

#include "cli/common/command.h"

bool input_load(Arena *arena, const char *path, Source *source) {
    Diagnostic diagnostic;
    if (source_load(arena, path, source, &diagnostic))
        return true;
    command_report(source->bytes.data ? path : NULL, &diagnostic);
    return false;
}

Module *input_read(Arena *arena, const char *path, const Source *source) {
    Diagnostic diagnostic;
    Module *module = source_read(arena, source, &diagnostic);
    if (!module)
        command_report(path, &diagnostic);
    return module;
}

Module *input_module(Arena *arena, const char *path) {
    Source source;
    return input_load(arena, path, &source) ? input_read(arena, path, &source) : NULL;
}

void input_note_frozen(const char *path, const Module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        const Function *function = module->functions.items[i];
        if (!function->frozen)
            continue;
        Diagnostic note;
        diagnostic_fail_at(&note, function->frozen->line, "@%.*s is frozen: %s", SPAN_ARGS(function->value.name),
                           function->frozen->message);
        command_report(path, &note);
    }
}

void input_report_fault(const char *path, const Fault *fault) {
    Diagnostic report;
    diagnostic_fail_at(&report, text_fault_line(fault), "in @%.*s: %s", SPAN_ARGS(fault->function->value.name),
                       fault->diagnostic.message);
    command_report(path, &report);
}

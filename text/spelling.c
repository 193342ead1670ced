#include "text/spelling.h"

#include "text/lexer.h"
#include "text/text.h"

Span text_spelling(const Instruction *instruction) {
    return instruction->spelling ? spelling_text(instruction->spelling) : (Span){0};
}

uint32_t text_fault_line(const Fault *fault) {
    if (fault->diagnostic.line || !fault->function)
        return fault->diagnostic.line;
    const Spelling *spelling = fault->at ? fault->at->spelling : NULL;
    Span source = fault->function->module->source;
    if (!spelling || (uintptr_t)spelling->start - (uintptr_t)source.data >= source.length)
        return fault->function->line;
    return text_line_at(source, spelling_name(spelling).data);
}

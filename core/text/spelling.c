#include "core/text/spelling.h"

#include "core/text/lexer.h"
#include "core/text/text.h"

Span text_spelling(const Instruction *instruction) {
    return instruction->spelling ? spelling_text(instruction->spelling) : (Span){0};
}

void text_spell(Instruction *instruction, const char *format) {
    Arena *arena = instruction->block->function->module->arena;
    size_t size = sizeof(Spelling) + instruction->operands.count * sizeof(Hole);
    Spelling *spelling = (Spelling *)ARENA_ARRAY(arena, uint64_t, size / sizeof(uint64_t) + 1);
    *spelling = (Spelling){
        .start = arena_printf(arena, "  %s\n", format), .before = 2, .text = (uint32_t)strlen(format), .after = 1};
    for (const char *at = format; (at = strchr(at, '$')); at++, spelling->hole_count++)
        spelling->holes[spelling->hole_count] = (Hole){(uint32_t)(at - format), 1, spelling->hole_count & INT32_MAX, 0};
    instruction->spelling = spelling;
    instruction->opaque = true;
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

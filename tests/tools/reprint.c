/* Reads a file and writes it again without the writer's shortcut of copying it, for tests/core/test_text.py.
 *
 *     reprint edited FILE     every function is written piece by piece, from its spellings
 *     reprint model FILE      whatever is not opaque is written from its fields alone
 *     reprint shifted FILE    arguments and entry blocks lose or gain names, so that the numbers after them move
 *     reprint opaque FILE     lists the instructions that are opaque or of unknown type */
#include "core/ir/builder.h"
#include "core/text/load.h"
#include "core/text/text.h"

#include <stdio.h>

static void forget_text(Value *value) {
    Constant *constant = as_constant(value);
    if (!constant || value->kind >= CONSTANT_ASM ||
        (value->kind == CONSTANT_EXPRESSION && constant->expression->opaque))
        return;
    value->name = (Span){0};
    for (uint64_t i = 0; value->kind == CONSTANT_AGGREGATE && i < value->type->count; i++)
        forget_text(constant->elements[i]);
    for (uint32_t i = 0; value->kind == CONSTANT_EXPRESSION && i < constant->expression->operands.count; i++)
        forget_text(instruction_operand(constant->expression, i));
}

static void forget_spellings(Function *function) {
    function->spelling = NULL;
    FOR_BLOCKS (block, function) {
        block->spelling = NULL;
        FOR_INSTRUCTIONS (instruction, block) {
            instruction->spelling = instruction->opaque ? instruction->spelling : NULL;
            for (uint32_t i = 0; i < instruction->operands.count; i++)
                forget_text(instruction_operand(instruction, i));
        }
    }
}

static void shift_numbers(Function *function) {
    for (uint32_t i = 0; i < function->arguments.count; i++)
        function->arguments.items[i]->name = (Span){0};
    function->first->name = function->first->name.length ? (Span){0} : SPAN("start");
}

static void list_opaque(const Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (instruction->opaque || span_is(instruction->value.type->name, "?"))
                printf("%s: %.*s\n", instruction->opaque ? "opaque" : "unknown type",
                       SPAN_ARGS(text_spelling(instruction)));
}

static int reprint(Arena *arena, const char *mode, const char *path) {
    Source source;
    Diagnostic diagnostic;
    Module *module = source_load(arena, path, &source, &diagnostic) ? source_read(arena, &source, &diagnostic) : NULL;
    if (!module) {
        fprintf(stderr, "%s:%u: %s\n", path, diagnostic.line, diagnostic.message);
        return 2;
    }
    for (uint32_t i = 0; i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        function->edited = function->first != NULL;
        if (function->first && strcmp(mode, "model") == 0)
            forget_spellings(function);
        if (function->first && strcmp(mode, "shifted") == 0)
            shift_numbers(function);
        if (strcmp(mode, "opaque") == 0)
            list_opaque(function);
    }
    for (uint32_t i = 0; strcmp(mode, "model") == 0 && i < module->globals.count; i++) {
        Global *global = module->globals.items[i];
        forget_text(global->initializer);
        global->source = global->initializer ? (Span){0} : global->source;
    }
    Buffer out = {0};
    if (strcmp(mode, "opaque") != 0)
        text_write(module, &out);
    bool written = !out.length || fwrite(out.data, out.length, 1, stdout) == 1;
    buffer_free(&out);
    return !written;
}

int main(int count, char **arguments) {
    Arena arena = {0};
    int status = count == 3 ? reprint(&arena, arguments[1], arguments[2]) : 2;
    arena_free(&arena);
    return status;
}

#include "core/text/backport/atomics.h"

#include "core/ir/builder.h"
#include "core/text/text.h"
#include "core/text/upgrade/rewrite.h"

/* A wider vector stays as it is, or one line could become millions. */
enum { MOST_LANES = 256 };

/* The text of the scalar instruction, for text_spell; NULL if this one is not elementwise. */
static const char *lane_format(Arena *arena, const Instruction *atomic) {
    Rewrite words = rewrite_start(arena, text_spelling(atomic));
    uint32_t at = 1 + word_at(&words, 1, "volatile");
    if (!word_at(&words, at, "elementwise"))
        return NULL;
    uint32_t ordering = after_value(&words, after_type(&words, after_item(&words, at) + 1));
    Span rest = range_text(&words, (Range){ordering, after_item(&words, ordering)});
    Buffer format = {0};
    buffer_printf(&format, "%.*s %.*s ", SPAN_ARGS(range_text(&words, (Range){0, at})),
                  SPAN_ARGS(token_at(&words, at + 1).text));
    text_write_type(instruction_operand(atomic, 0)->type, &format);
    buffer_puts(&format, " $, ");
    text_write_type(atomic->value.type->element, &format);
    buffer_printf(&format, " $ %.*s", SPAN_ARGS(rest));
    Span text = buffer_take(arena, &format);
    size_t holes = 0;
    for (size_t i = 0; i < text.length; i++)
        holes += text.data[i] == '$';
    return holes == 2 ? text.data : NULL;
}

/* The instruction itself becomes the last insertelement, so its uses stay. */
static void split(Instruction *atomic, const char *format) {
    Builder builder = builder_before(atomic);
    Module *module = builder_module(&builder);
    Type *vector = atomic->value.type, *index_type = type_int(&module->types, 32);
    Value *whole = constant_poison(module, vector);
    for (uint32_t lane = 0; lane < vector->count; lane++) {
        Value *operands[] = {build_element_pointer(&builder, vector->element, instruction_operand(atomic, 0),
                                                   constant_int(module, index_type, lane)),
                             NULL};
        operands[1] = build_extract(&builder, instruction_operand(atomic, 1), lane);
        Instruction *scalar = build(&builder, OP_ATOMICRMW, vector->element, operands, 2);
        text_spell(scalar, format);
        whole = build_insert(&builder, whole, &scalar->value, lane);
    }
    Instruction *last = as_instruction(whole);
    instruction_remove(last);
    atomic->op = last->op;
    atomic->operands = last->operands;
    atomic->opaque = false;
    atomic->flags = atomic->alignment = 0;
    atomic->trailer = (Span){0};
    instruction_changed(atomic);
}

static void split_in_function(Arena *arena, Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block) {
            const Type *type = each->value.type;
            bool splits = each->op == OP_ATOMICRMW && type->kind == TYPE_VECTOR && !type->scalable && type->count &&
                          type->count <= MOST_LANES && instruction_operand(each, 1)->type == type;
            const char *format = splits ? lane_format(arena, each) : NULL;
            if (format)
                split(each, format);
        }
}

Span split_elementwise_atomics(Arena *arena, Span text) {
    Module *module = span_find(text, "elementwise") ? text_read(arena, text, &(Diagnostic){0}) : NULL;
    if (!module)
        return text;
    for (uint32_t i = 0; i < module->functions.count; i++)
        split_in_function(arena, module->functions.items[i]);
    Buffer out = {0};
    text_write(module, &out);
    return buffer_take(arena, &out);
}

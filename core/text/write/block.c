/* Writing a function's blocks. Each label and instruction is copied from its spelling if that is still true, and
 * otherwise written from the IR. */
#include "core/text/lexer.h"
#include "core/text/name_table.h"
#include "core/text/write/writer.h"

enum { PREDECESSORS_COLUMN = 50 };

static void write_value_over(Writer *writer, Span written, const Value *value) {
    bool quoted = value && written.length > 1 && written.data[1] == '"';
    if (quoted && value_is_local(value))
        write_name_over(writer, written, '%', local_name(writer, value));
    else if (quoted && value->kind < CONSTANT_INT && written.data[0] == '@' &&
             span_equal(token_name(&writer->scratch, (Token){TOKEN_GLOBAL, written}), value->name))
        buffer_append(writer->out, written);
    else
        write_value(writer, value);
}

static void fill_hole(Writer *writer, const Instruction *instruction, Hole hole, Span written) {
    const Value *value = NULL;
    const Block *block = NULL;
    if (instruction->op == OP_PHI) {
        const PhiEntry *entry = &instruction->order->entries.items[hole.index];
        value = entry->edge ? phi_incoming(instruction, entry->edge) : entry->value;
        block = entry->edge ? entry->edge->from : entry->from;
    } else if (hole.is_label && hole.index < instruction->successors.count) {
        block = instruction->successors.items[hole.index]->to;
    } else if (!hole.is_label && hole.index < instruction->operands.count) {
        value = instruction_operand(instruction, hole.index);
    }
    if (hole.is_label)
        write_name_over(writer, written, '%', block ? writer->names.blocks[block->id] : (Span){0});
    else
        write_value_over(writer, written, value);
}

static void write_spelled_operation(Writer *writer, const Instruction *instruction) {
    const Spelling *spelling = instruction->spelling;
    Span text = spelling_text(spelling);
    if (instruction->op == OP_PHI) {
        const PhiOrder *order = phi_order(instruction);
        if (!order || 2 * (size_t)order->entries.count != spelling->hole_count) {
            buffer_append(writer->out, span_slice(text, 0, spelling->phi_prefix));
            write_phi_entries(writer, instruction);
            return;
        }
    }
    size_t done = 0;
    for (uint32_t i = 0; i < spelling->hole_count; i++) {
        Hole hole = spelling->holes[i];
        write_source(writer, span_slice(text, done, hole.start));
        done = hole.start + hole.length;
        fill_hole(writer, instruction, hole, span_slice(text, hole.start, done));
        if (done < text.length && name_is_plain((Span){(char[]){'x', text.data[done]}, 2}))
            PUT(writer, " ");
    }
    write_source(writer, span_slice(text, done, text.length));
}

/* Writes the comments and indentation before an item. Items that shared a line need a space between them, wherever they
 * have been moved. */
static void write_before(Writer *writer, const Spelling *spelling) {
    const Buffer *out = writer->out;
    if (!spelling->before && name_is_plain((Span){(char[]){'x', out->data[out->length - 1]}, 2}))
        PUT(writer, " ");
    buffer_append(writer->out, spelling_before(spelling));
}

static void write_result(Writer *writer, const Instruction *instruction) {
    const Spelling *spelling = instruction->spelling;
    if (instruction->value.type->kind == TYPE_VOID)
        return;
    Span name = writer->names.values[instruction->value.id];
    if (spelling && spelling->name) {
        write_name_over(writer, spelling_name(spelling), '%', name);
        buffer_append(writer->out, spelling_equals(spelling));
    } else if (!spelling || !name_is_number(name)) {
        write_value(writer, &instruction->value);
        PUT(writer, " = ");
    }
}

static void write_use_count(Writer *writer, const Value *value) {
    PUT(writer, "\t\t; <");
    text_write_type(value->type, writer->out);
    PUT(writer, "> [#uses=");
    buffer_unsigned(writer->out, writer->use_counts[value->id]);
    PUT(writer, "]");
}

static bool says(Span written, Span name) {
    return written.length == name.length + 1 && written.data[0] == '%' &&
           names_equal(written.data + 1, name.data, name.length);
}

static bool hole_is_as_read(const Writer *writer, const Instruction *instruction, Hole hole, const char *text) {
    Span written = {text + hole.start, hole.length};
    if (hole.is_label)
        return hole.index < instruction->successors.count &&
               says(written, writer->names.blocks[instruction->successors.items[hole.index]->to->id]);
    const Value *value = hole.index < instruction->operands.count ? instruction_operand(instruction, hole.index) : NULL;
    if (value && value_is_local(value))
        return says(written, local_name(writer, value));
    return value && value->name.data == written.data && value->kind != CONSTANT_BLOCK_ADDRESS;
}

/* Whether a phi's entries are unchanged. The PhiOrder that the reader made holds each entry's value and block as they
 * were read. */
static bool entries_are_as_read(const Instruction *phi) {
    const PhiOrder *order = phi_order(phi);
    if (!order || order != phi->spelling->order)
        return false;
    for (uint32_t i = 0; i < order->entries.count; i++) {
        const PhiEntry *entry = &order->entries.items[i];
        const Value *value = entry->value;
        if (!entry->edge || entry->edge->from != entry->from || phi_incoming(phi, entry->edge) != value ||
            !block_name_is_in_place(entry->from))
            return false;
        if (as_instruction(value) ? !value_name_is_in_place(as_instruction(value))
                                  : !as_constant(value) || !value->name.length || value->kind == CONSTANT_BLOCK_ADDRESS)
            return false;
    }
    return true;
}

/* Most instructions of an edited function are untouched, and can be copied in one piece. */
static bool is_as_read(const Writer *writer, const Instruction *instruction) {
    const Spelling *spelling = instruction->spelling;
    Span text = spelling_text(spelling);
    if (instruction->trailer.data != text.data + text.length || instruction->trailer.length != spelling->trailer)
        return false;
    if (instruction->value.type->kind != TYPE_VOID &&
        !says(spelling_name(spelling), writer->names.values[instruction->value.id]))
        return false;
    if (instruction->op == OP_PHI)
        return spelling->before && entries_are_as_read(instruction);
    for (uint32_t i = 0; i < spelling->hole_count; i++)
        if (!hole_is_as_read(writer, instruction, spelling->holes[i], text.data))
            return false;
    return spelling->before;
}

static void write_instruction(Writer *writer, const Instruction *instruction) {
    const Spelling *spelling = instruction->spelling;
    bool spelled = spelling && (!instruction->outdated || instruction->opaque);
    if (spelled && is_as_read(writer, instruction)) {
        Span after = spelling_after(spelling);
        write_source(writer, (Span){spelling->start, (size_t)(after.data - spelling->start) + after.length});
        return;
    }
    if (spelling) {
        write_before(writer, spelling);
    } else {
        write_line_break(writer);
        buffer_append(writer->out, instruction->op == OP_DEBUG_RECORD ? SPAN("    ") : SPAN("  "));
    }
    write_result(writer, instruction);
    (spelled ? write_spelled_operation : write_operation)(writer, instruction);
    buffer_append(writer->out, instruction->trailer);
    if (instruction->op == OP_DEBUG_RECORD && !instruction->opaque)
        PUT(writer, ")");
    if (writer->use_counts && !spelling && instruction->value.type->kind != TYPE_VOID)
        write_use_count(writer, &instruction->value);
    buffer_append(writer->out, spelling ? spelling_after(spelling) : SPAN("\n"));
}

static void write_predecessors(Writer *writer, const Block *block, size_t line_start) {
    do
        PUT(writer, " ");
    while (writer->out->length - line_start < PREDECESSORS_COLUMN);
    buffer_puts(writer->out, block->predecessors.count ? "; preds = " : "; No predecessors!");
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        for (uint32_t repeat = 0; repeat < edge->count; repeat++) {
            if (i + repeat)
                PUT(writer, ", ");
            write_block_name(writer, edge->from);
        }
    }
}

/* Before LLVM 9 a label could not be a number, so the legacy dialect leaves such a block to be counted. */
static void write_new_label(Writer *writer, const Block *block, Span name) {
    write_line_break(writer);
    if (block->previous)
        PUT(writer, "\n");
    else if (name_is_number(name))
        return;
    size_t line_start = writer->out->length;
    bool counted = writer->module->dialect == DIALECT_LEGACY && name_is_number(name);
    if (counted)
        PUT(writer, "; <label>:");
    buffer_append(writer->out, name);
    if (!counted)
        PUT(writer, ":");
    if (writer->use_counts && block->previous)
        write_predecessors(writer, block, line_start);
    PUT(writer, "\n");
}

static void write_label(Writer *writer, const Block *block) {
    const Spelling *spelling = block->spelling;
    Span name = writer->names.blocks[block->id];
    if (spelling && spelling->name) {
        write_before(writer, spelling);
        write_name_over(writer, spelling_name(spelling), ':', name);
        buffer_append(writer->out, spelling_after(spelling));
    } else if (!spelling || !name_is_number(name)) {
        write_new_label(writer, block, name);
    }
}

static uint32_t *count_uses(Arena *arena, const Function *function) {
    uint32_t *counts = ARENA_ARRAY(arena, uint32_t, function->value_count);
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++) {
                const Value *operand = instruction_operand(user, i);
                if (as_instruction(operand))
                    counts[operand->id] += user->op == OP_PHI ? block->predecessors.items[i]->count : 1;
            }
    return counts;
}

void write_blocks(Writer *writer) {
    const Function *function = writer->function;
    bool commented = writer->module->dialect == DIALECT_LEGACY && !function->spelling;
    writer->use_counts = commented ? count_uses(&writer->scratch, function) : NULL;
    FOR_BLOCKS (block, function) {
        write_label(writer, block);
        FOR_INSTRUCTIONS (instruction, block)
            write_instruction(writer, instruction);
    }
}

/* What the parts of the .ll writer share. Private to core/text/. */
#pragma once

#include "core/text/spelling.h"
#include "core/text/text.h"
#include "core/text/write/names.h"

typedef struct {
    Buffer *out;
    const Module *module;
    const Function *function; /* the one being written */
    Names names;              /* of that function */
    Arena scratch;            /* reset after each function */
    Arena lasting;
    bool edited;          /* some function is edited or removed */
    Names *address_names; /* by function id, of those whose blocks a blockaddress names */
    uint32_t *use_counts; /* by value id, when the comments of the legacy dialect are wanted */
} Writer;

#define PUT(writer, literal) buffer_append((writer)->out, SPAN(literal))

/* Empty for a value that is not in the function. */
static inline Span local_name(const Writer *writer, const Value *value) {
    return writer->function && value->id < writer->function->value_count ? writer->names.values[value->id] : (Span){0};
}

/* Appends text that was read, with the layout's patches applied. */
void write_source(Writer *writer, Span text);

void write_value(Writer *writer, const Value *value);
void write_typed_value(Writer *writer, const Value *value);
void write_typed_values(Writer *writer, Value *const *values, uint64_t count);
void write_block_name(Writer *writer, const Block *block);

/* From the opcode on, without the trailer. An instruction in no block is written as a constant expression. */
void write_operation(Writer *writer, const Instruction *instruction);
void write_phi_entries(Writer *writer, const Instruction *phi);

/* The blocks of writer->function. */
void write_blocks(Writer *writer);

/* Appends a spelling's name, or `name` if that is no longer what it says. */
void write_name_over(Writer *writer, Span written, char sigil, Span name);

static inline void write_line_break(Writer *writer) {
    if (writer->out->length && writer->out->data[writer->out->length - 1] != '\n')
        PUT(writer, "\n");
}

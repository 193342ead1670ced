/* Reading the instructions that touch memory or compute addresses. */
#include "core/text/read/reader.h"

static void read_alignment(Reader *reader) {
    uint64_t alignment = expect_number(reader, UINT64_MAX);
    reader->draft.fields.alignment = (uint32_t)alignment;
    reader->draft.fields.opaque |= alignment > UINT32_MAX;
}

static void read_optional_alignment(Reader *reader) {
    if (!accept_operand_comma(reader))
        return;
    expect_word(reader, "align");
    read_alignment(reader);
}

void read_alloca(Reader *reader) {
    Instruction *slot = &reader->draft.fields;
    Attributes modifiers = read_attributes(reader, at_type);
    slot->traits = modifiers.traits;
    slot->access_type = read_type(reader);
    uint32_t space = 0;
    while (accept_operand_comma(reader)) {
        if (accept_word(reader, "align"))
            read_alignment(reader);
        else if (accept_word(reader, "addrspace"))
            space = read_address_space(reader);
        else
            read_typed_operand(reader);
    }
    slot->opaque |= modifiers.text.length || space;
    slot->value.type = pointer_to(reader, slot->access_type, space);
}

static void make_atomic(Reader *reader) {
    reader->draft.fields.opaque = true;
    reader->draft.fields.traits |= TRAIT_ATOMIC;
}

static void read_optional_atomic(Reader *reader) {
    if (!accept_word(reader, "atomic"))
        return;
    make_atomic(reader);
    reader->draft.fields.flags |= read_flags(reader, OP_LOAD);
}

/* Returns how many orderings there are. */
static unsigned read_orderings(Reader *reader) {
    unsigned count = 0;
    while (reader->draft.fields.traits & TRAIT_ATOMIC && reader->token.kind == TOKEN_WORD && !at_instruction(reader)) {
        if (accept_word(reader, "syncscope")) {
            skip_group(reader);
            continue;
        }
        count += !token_is_word(reader->token, "singlethread");
        advance(reader);
    }
    read_optional_alignment(reader);
    return count;
}

/* Reads "T, P %p", or before LLVM 3.7 "T* %p". Returns the accessed type T, and stores the pointer type P. */
static Type *read_accessed(Reader *reader, Type **pointer) {
    Type *type = read_type(reader);
    if (accept(reader, ',')) {
        *pointer = read_typed_operand(reader);
        return type;
    }
    reader->saw_old_syntax = true;
    read_operand(reader, *pointer = type);
    type = type_scalar(type);
    if (type->kind == TYPE_POINTER && type->element)
        return type->element;
    reader->draft.fields.opaque = true; /* old syntax among opaque pointers: only its own text can be written back */
    return reader->unknown;
}

void read_load(Reader *reader) {
    Type *pointer;
    read_optional_atomic(reader);
    reader->draft.fields.value.type = read_accessed(reader, &pointer);
    read_orderings(reader);
}

void read_store(Reader *reader) {
    read_optional_atomic(reader);
    read_typed_operand(reader);
    expect(reader, ',');
    read_typed_operand(reader);
    read_orderings(reader);
}

/* Before LLVM 3.5 a cmpxchg had one ordering and gave only the value. */
void read_atomic(Reader *reader) {
    Instruction *access = &reader->draft.fields;
    TypeTable *types = &reader->module->types;
    make_atomic(reader);
    if (access->op != OP_FENCE) {
        if (span_find(read_attributes(reader, at_type).text, "volatile"))
            access->flags |= FLAG_VOLATILE;
        read_typed_operand(reader);
        for (int values = access->op == OP_CMPXCHG ? 2 : 1; values > 0; values--) {
            expect(reader, ',');
            access->value.type = read_typed_operand(reader);
        }
    }
    if (read_orderings(reader) > 1 && access->op == OP_CMPXCHG)
        access->value.type = type_struct(types, (Type *[]){access->value.type, type_int(types, 1)}, 2);
}

void read_element_pointer(Reader *reader) {
    PendingInstruction *draft = &reader->draft;
    Type *shape, *member = draft->fields.access_type = read_accessed(reader, &shape);
    Type *pointer = type_scalar(shape);
    while (accept_operand_comma(reader)) {
        Type *index_type = read_typed_operand(reader);
        const Value *index = VECTOR_LAST(draft->operands);
        Wide field = 0;
        shape = index_type->kind == TYPE_VECTOR ? index_type : shape;
        if (index->kind == CONSTANT_AGGREGATE && index_type->count)
            index = as_constant(index)->elements[0];
        value_as_int(index, &field);
        if (member && draft->operands.count > 2)
            member = type_member(member, (uint64_t)field);
    }
    if (pointer->element && member && member != reader->unknown)
        pointer = pointer_to(reader, member, pointer->address_space);
    draft->fields.value.type = type_shaped_like(&reader->module->types, pointer, shape);
}

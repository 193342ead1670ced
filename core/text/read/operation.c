/* Reading an instruction from its opcode up to its attachments. Calls, phis and memory have files of their own. */
#include "core/text/read/reader.h"

typedef void OperationReader(Reader *reader);

Value *read_operand(Reader *reader, Type *type) {
    const char *start = reader->token.text.data;
    Value *value = read_value(reader, type);
    add_hole(reader, start, reader->draft.operands.count, false);
    VECTOR_PUSH(&reader->lasting, reader->draft.operands, value);
    return value;
}

Type *read_typed_operand(Reader *reader) {
    Type *type = read_type(reader);
    read_operand(reader, type);
    return type;
}

void read_label(Reader *reader) {
    expect_word(reader, "label");
    const char *start = reader->token.text.data;
    VECTOR_PUSH(&reader->lasting, reader->draft.labels, use_label(reader));
    add_hole(reader, start, reader->draft.labels.count - 1, true);
}

void read_label_list(Reader *reader) {
    expect(reader, '[');
    for (bool first = true; list_continues(reader, ']', first); first = false)
        read_label(reader);
}

bool accept_operand_comma(Reader *reader) {
    if (!token_is(reader->token, ','))
        return false;
    const char *next = reader->lexer.next;
    bool plainly_not_metadata = reader->lexer.end - next > 1 && next[0] == ' ' && next[1] >= 'A';
    return (plainly_not_metadata || peek(reader).kind != TOKEN_METADATA) && accept(reader, ',');
}

bool at_instruction(const Reader *reader) { return opcode_of(reader, reader->token) != WORD_OTHER; }

static Instruction *fields(Reader *reader) { return &reader->draft.fields; }

static Type *read_typed_operands(Reader *reader, uint32_t count) {
    Type *first = read_typed_operand(reader);
    while (--count) {
        expect(reader, ',');
        read_typed_operand(reader);
    }
    return first;
}

static void read_nothing(Reader *reader) { (void)reader; }
static void read_one_operand(Reader *reader) { read_typed_operand(reader); }
static void read_unary(Reader *reader) { fields(reader)->value.type = read_typed_operand(reader); }

static void read_return(Reader *reader) {
    Type *type = read_type(reader);
    if (type->kind == TYPE_VOID)
        return;
    read_operand(reader, type);
    while (accept_operand_comma(reader)) {
        read_typed_operand(reader);
        fields(reader)->opaque = reader->saw_old_syntax = true;
    }
}

static void read_branch(Reader *reader) {
    if (!token_is_word(reader->token, "label")) {
        read_typed_operand(reader);
        expect(reader, ',');
        read_label(reader);
        expect(reader, ',');
    }
    read_label(reader);
}

static void read_switch(Reader *reader) {
    read_typed_operand(reader);
    expect(reader, ',');
    read_label(reader);
    expect(reader, '[');
    while (!reader->failed && !accept(reader, ']')) {
        read_typed_operand(reader);
        expect(reader, ',');
        read_label(reader);
    }
}

static void read_indirect_branch(Reader *reader) {
    read_typed_operand(reader);
    expect(reader, ',');
    read_label_list(reader);
}

static Type *read_parent_pad(Reader *reader, const char *preposition) {
    expect_word(reader, preposition);
    Type *token = type_plain(&reader->module->types, TYPE_TOKEN);
    read_operand(reader, token);
    return token;
}

static void read_unwind(Reader *reader) {
    expect_word(reader, "unwind");
    if (accept_word(reader, "to"))
        expect_word(reader, "caller");
    else
        read_label(reader);
}

static void read_catchswitch(Reader *reader) {
    fields(reader)->value.type = read_parent_pad(reader, "within");
    read_label_list(reader);
    read_unwind(reader);
}

static void read_catchret(Reader *reader) {
    read_parent_pad(reader, "from");
    expect_word(reader, "to");
    read_label(reader);
}

static void read_cleanupret(Reader *reader) {
    read_parent_pad(reader, "from");
    read_unwind(reader);
}

static void read_funclet_pad(Reader *reader) {
    fields(reader)->value.type = read_parent_pad(reader, "within");
    expect(reader, '[');
    for (bool first = true; list_continues(reader, ']', first); first = false)
        read_typed_operand(reader);
}

/* Before LLVM 3.7 each landingpad named the personality. */
static void read_landingpad(Reader *reader) {
    fields(reader)->value.type = read_type(reader);
    if (accept_word(reader, "personality")) {
        Type *type = read_type(reader);
        reader->in_constant = reader->saw_old_syntax = true;
        reader->function->personality = read_value(reader, type);
        reader->in_constant = false;
    }
    fields(reader)->opaque = !accept_word(reader, "cleanup");
    while (accept_word(reader, "catch") || accept_word(reader, "filter")) {
        read_typed_operand(reader);
        fields(reader)->opaque = true;
    }
}

static Type *read_pair(Reader *reader) {
    Type *type = read_typed_operand(reader);
    expect(reader, ',');
    read_operand(reader, type);
    return type;
}

/* Before LLVM 2.6, add, sub and mul served for floats too. */
static void read_binary(Reader *reader) {
    Instruction *binary = fields(reader);
    const Type *scalar = type_scalar(binary->value.type = read_pair(reader));
    bool is_float = type_is_float(scalar) || (scalar->kind == TYPE_OTHER && span_find(scalar->name, "fp"));
    if (is_float && binary->op >= OP_ADD && binary->op <= OP_MUL) {
        binary->op = binary->op - OP_ADD + OP_FADD;
        binary->opaque = reader->saw_old_syntax = true;
    }
}

static void read_compare(Reader *reader) {
    TypeTable *types = &reader->module->types;
    fields(reader)->predicate = read_predicate(reader, fields(reader)->op);
    fields(reader)->value.type = type_shaped_like(types, type_int(types, 1), read_pair(reader));
}

static void read_cast(Reader *reader) {
    read_typed_operand(reader);
    expect_word(reader, "to");
    fields(reader)->value.type = read_type(reader);
}

static void read_va_arg(Reader *reader) {
    read_typed_operand(reader);
    expect(reader, ',');
    fields(reader)->value.type = read_type(reader);
}

static void read_select(Reader *reader) {
    read_typed_operand(reader);
    expect(reader, ',');
    fields(reader)->value.type = read_typed_operands(reader, 2);
}

static void read_extractelement(Reader *reader) {
    Type *vector = read_typed_operands(reader, 2);
    fields(reader)->value.type = vector->kind == TYPE_VECTOR ? vector->element : reader->unknown;
}

static void read_insertelement(Reader *reader) { fields(reader)->value.type = read_typed_operands(reader, 3); }

static void read_shufflevector(Reader *reader) {
    Type *vector = read_typed_operands(reader, 2);
    expect(reader, ',');
    fields(reader)->value.type =
        type_shaped_like(&reader->module->types, type_scalar(vector), read_typed_operand(reader));
}

static void read_member_access(Reader *reader) {
    Type *whole = read_typed_operands(reader, fields(reader)->op == OP_INSERTVALUE ? 2 : 1), *member = whole;
    expect(reader, ',');
    do {
        Wide index = 0;
        if (reader->token.kind != TOKEN_INTEGER)
            reader_expected(reader, "an index");
        value_as_int(read_operand(reader, type_int(&reader->module->types, 32)), &index);
        member = type_member(member, (uint64_t)index);
        member = member ? member : reader->unknown;
    } while (accept_operand_comma(reader));
    fields(reader)->value.type = fields(reader)->op == OP_INSERTVALUE ? whole : member;
}

static OperationReader *operation_reader(Op op) {
    static OperationReader *const by_op[OP_COUNT] = {
        [OP_RET] = read_return,
        [OP_BR] = read_branch,
        [OP_SWITCH] = read_switch,
        [OP_INDIRECTBR] = read_indirect_branch,
        [OP_INVOKE] = read_call,
        [OP_CALLBR] = read_call,
        [OP_CALL] = read_call,
        [OP_RESUME] = read_one_operand,
        [OP_CATCHSWITCH] = read_catchswitch,
        [OP_CATCHRET] = read_catchret,
        [OP_CLEANUPRET] = read_cleanupret,
        [OP_UNREACHABLE] = read_nothing,
        [OP_FNEG] = read_unary,
        [OP_FREEZE] = read_unary,
        [OP_ALLOCA] = read_alloca,
        [OP_LOAD] = read_load,
        [OP_STORE] = read_store,
        [OP_FENCE] = read_atomic,
        [OP_CMPXCHG] = read_atomic,
        [OP_ATOMICRMW] = read_atomic,
        [OP_VA_ARG] = read_va_arg,
        [OP_GETELEMENTPTR] = read_element_pointer,
        [OP_PHI] = read_phi,
        [OP_SELECT] = read_select,
        [OP_EXTRACTELEMENT] = read_extractelement,
        [OP_INSERTELEMENT] = read_insertelement,
        [OP_SHUFFLEVECTOR] = read_shufflevector,
        [OP_EXTRACTVALUE] = read_member_access,
        [OP_INSERTVALUE] = read_member_access,
        [OP_LANDINGPAD] = read_landingpad,
        [OP_CATCHPAD] = read_funclet_pad,
        [OP_CLEANUPPAD] = read_funclet_pad,
    };
    static OperationReader *const by_class[CLASS_OTHER + 1] = {
        [CLASS_INT_BINARY] = read_binary,
        [CLASS_FLOAT_BINARY] = read_binary,
        [CLASS_COMPARE] = read_compare,
        [CLASS_CAST] = read_cast,
    };
    return by_op[op] ? by_op[op] : by_class[op_table[op].class];
}

/* The instructions that LLVM 2 had and later versions dropped. */
static void read_old_operation(Reader *reader, unsigned word) {
    advance(reader);
    fields(reader)->op = word == WORD_UNWIND ? OP_UNREACHABLE : word == WORD_GETRESULT ? OP_EXTRACTVALUE : OP_UNKNOWN;
    if (word == WORD_MALLOC)
        read_alloca(reader);
    else if (word == WORD_FREE)
        read_one_operand(reader);
    else if (word == WORD_GETRESULT)
        read_member_access(reader);
    fields(reader)->opaque = reader->saw_old_syntax = true;
}

void read_operation(Reader *reader) {
    Instruction *instruction = fields(reader);
    unsigned opcode = opcode_of(reader, reader->token);
    if (opcode >= WORD_TAIL && opcode <= WORD_VOLATILE) {
        instruction->flags = opcode == WORD_TAIL       ? FLAG_TAIL
                             : opcode == WORD_MUSTTAIL ? FLAG_MUSTTAIL
                             : opcode == WORD_VOLATILE ? FLAG_VOLATILE
                                                       : 0;
        instruction->opaque = opcode >= WORD_NOTAIL;
        reader->saw_old_syntax |= opcode == WORD_VOLATILE;
        advance(reader);
        opcode = opcode_of(reader, reader->token);
    }
    if (opcode >= WORD_UNWIND && opcode <= WORD_GETRESULT) {
        read_old_operation(reader, opcode);
    } else if (opcode < OP_COUNT) {
        advance(reader);
        instruction->op = (Op)opcode;
        instruction->flags |= read_flags(reader, instruction->op);
        operation_reader(instruction->op)(reader);
    } else {
        reader_expected(reader, "an instruction");
    }
}

/* Reading operands: locals, globals and constants. */
#include "core/text/read/reader.h"

/* A splat of more lanes stays text, since its elements would take far more memory than it does. */
enum { WIDEST_SPLAT = 256 };

typedef Value *WordReader(Reader *reader, Type *type, Span word);

static Value *text_constant(Reader *reader, Type *type) {
    return &constant_new(reader->module, CONSTANT_TEXT, type)->value;
}

static Value *read_typed_value(Reader *reader) {
    Type *type = read_type(reader);
    return read_value(reader, type);
}

static Value *read_boolean(Reader *reader, Type *type, Span word) {
    if (!type_is_bool(type) && type->kind != TYPE_OTHER)
        reader_reject(reader, word.data, "%.*s is given for a value that is not an i1", SPAN_ARGS(word));
    return type_is_bool(type) ? constant_bits(reader->module, type, word.data[0] == 't') : text_constant(reader, type);
}

static Value *read_zero(Reader *reader, Type *type, Span word) {
    if (span_is(word, "null") && type->kind != TYPE_POINTER && type->kind != TYPE_OTHER)
        reader_reject(reader, word.data, "null is given for a value that is not a pointer");
    return constant_zero(reader->module, type);
}

static Value *read_undefined(Reader *reader, Type *type, Span word) {
    return (word.data[0] == 'u' ? constant_undef : constant_poison)(reader->module, type);
}

static Value *read_string(Reader *reader, Type *type, Span word) {
    (void)word;
    Span bytes = token_name(&reader->scratch, expect_token(reader, TOKEN_STRING, "a string"));
    if (type->kind != TYPE_ARRAY || type->count != bytes.length || type->element != type_int(&reader->module->types, 8))
        return text_constant(reader, type);
    if (!reader->bytes)
        reader->bytes = ARENA_ARRAY(&reader->lasting, Value *, UINT8_MAX + 1);
    Constant *string = constant_new(reader->module, CONSTANT_AGGREGATE, type);
    string->elements = ARENA_ARRAY(reader->arena, Value *, bytes.length);
    for (size_t i = 0; i < bytes.length; i++) {
        Value **byte = &reader->bytes[(uint8_t)bytes.data[i]];
        if (!*byte)
            *byte = constant_bits(reader->module, type->element, (uint8_t)bytes.data[i]);
        string->elements[i] = *byte;
    }
    return &string->value;
}

static Value *read_splat(Reader *reader, Type *type, Span word) {
    (void)word;
    expect(reader, '(');
    Value *lane = read_typed_value(reader);
    expect(reader, ')');
    if (type->kind != TYPE_VECTOR || type->scalable || type->count > WIDEST_SPLAT ||
        !types_compatible(lane->type, type->element))
        return text_constant(reader, type);
    Value *lanes[WIDEST_SPLAT];
    for (uint64_t i = 0; i < type->count; i++)
        lanes[i] = lane;
    return constant_aggregate(reader->module, type, lanes);
}

static Value *read_asm(Reader *reader, Type *type, Span word) {
    (void)word;
    while (reader->token.kind == TOKEN_WORD)
        advance(reader);
    expect_token(reader, TOKEN_STRING, "a string");
    expect(reader, ',');
    expect_token(reader, TOKEN_STRING, "a string");
    return &constant_new(reader->module, CONSTANT_ASM, type)->value;
}

/* A constant that is a keyword followed by a global or a bracketed group. It stays text. */
static Value *read_wrapper(Reader *reader, Type *type, Span word) {
    (void)word;
    skip_group(reader);
    return text_constant(reader, type);
}

static WordReader *word_reader(Span word) {
    static const struct {
        Span word;
        WordReader *read;
    } table[] = {
        {SPAN_INIT("undef"), read_undefined}, {SPAN_INIT("poison"), read_undefined},
        {SPAN_INIT("null"), read_zero},       {SPAN_INIT("zeroinitializer"), read_zero},
        {SPAN_INIT("true"), read_boolean},    {SPAN_INIT("false"), read_boolean},
        {SPAN_INIT("none"), read_zero},       {SPAN_INIT("c"), read_string},
        {SPAN_INIT("splat"), read_splat},     {SPAN_INIT("asm"), read_asm},
        {SPAN_INIT("no_cfi"), read_wrapper},  {SPAN_INIT("dso_local_equivalent"), read_wrapper},
        {SPAN_INIT("ptrauth"), read_wrapper},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (is_keyword(word, table[i].word))
            return table[i].read;
    return NULL;
}

bool at_value(const Reader *reader) {
    Token token = reader->token;
    if (token_is_word(token, "zext") || token_is_word(token, "sext"))
        return token_is(peek(reader), '('); /* otherwise they are LLVM 2.0's attributes */
    return token.kind == TOKEN_WORD &&
           (word_reader(token.text) || opcode_of(reader, token) < OP_COUNT || token_is_word(token, "blockaddress"));
}

static Value *read_aggregate(Reader *reader, Type *type) {
    const char *start = reader->token.text.data;
    TypeKind kind = *start == '[' ? TYPE_ARRAY : *start == '<' ? TYPE_VECTOR : TYPE_STRUCT;
    advance(reader);
    bool packed = kind == TYPE_VECTOR && accept(reader, '{');
    kind = packed ? TYPE_STRUCT : kind;
    Values elements = {0};
    bool fits = type->kind == kind && !type->scalable;
    while (list_continues(reader,
                          (char)(kind == TYPE_ARRAY    ? ']'
                                 : kind == TYPE_VECTOR ? '>'
                                                       : '}'),
                          !elements.count)) {
        Value *element = read_typed_value(reader);
        fits =
            fits && elements.count < type->count && types_compatible(element->type, type_member(type, elements.count));
        VECTOR_PUSH(&reader->scratch, elements, element);
    }
    if (packed)
        expect(reader, '>');
    if (fits && elements.count == type->count)
        return constant_aggregate(reader->module, type, elements.items);
    if (type->kind != TYPE_OTHER)
        reader_reject(reader, start, "an aggregate constant does not match its type");
    return text_constant(reader, type);
}

uint32_t read_flags(Reader *reader, Op op) {
    uint32_t flags = 0, allowed = op_table[op].flags;
    while (allowed && reader->token.kind == TOKEN_WORD && !at_int_type(reader)) {
        uint32_t found = allowed & FLAG_NNAN && span_is(reader->token.text, "fast") ? FLAGS_FAST_MATH : 0;
        for (uint32_t rest = allowed; rest && !found; rest &= rest - 1)
            if (flag_keywords[__builtin_ctz(rest)].data[0] == reader->token.text.data[0] &&
                span_equal(flag_keywords[__builtin_ctz(rest)], reader->token.text))
                found = rest & -rest;
        if (!found)
            break;
        flags |= found;
        advance(reader);
    }
    return flags;
}

Predicate read_predicate(Reader *reader, Op op) {
    Predicate first = op == OP_ICMP ? ICMP_EQ : FCMP_FALSE, end = op == OP_ICMP ? PREDICATE_COUNT : ICMP_EQ;
    for (Predicate each = first; each < end; each++)
        if (is_keyword(reader->token.text, predicate_keywords[each])) {
            advance(reader);
            return each;
        }
    reader_expected(reader, "a predicate");
    return first;
}

static void skip_range(Reader *reader, Instruction *fields) {
    if (!accept_word(reader, "inrange"))
        return;
    fields->opaque = true;
    if (token_is(reader->token, '('))
        skip_group(reader);
}

static Value *read_expression_operand(Reader *reader, Instruction *fields, bool first) {
    if (reader->token.kind == TOKEN_INTEGER)
        return read_value(reader, type_int(&reader->module->types, 32));
    skip_range(reader, fields);
    Type *type = read_type(reader);
    if (first && fields->op == OP_GETELEMENTPTR) {
        bool is_old = !accept(reader, ',');
        Type *pointee = type_scalar(type)->element;
        reader->saw_old_syntax |= is_old;
        fields->access_type = !is_old ? type : pointee ? pointee : reader->unknown;
        type = is_old ? type : read_type(reader);
    }
    return read_value(reader, type);
}

static bool has_enough_operands(Op op, uint32_t count) {
    switch (op_table[op].class) {
    case CLASS_CAST: return count == 1;
    case CLASS_INT_BINARY:
    case CLASS_FLOAT_BINARY:
    case CLASS_COMPARE: return count == 2;
    default: break;
    }
    if (op == OP_SELECT || op == OP_INSERTELEMENT || op == OP_SHUFFLEVECTOR)
        return count == 3;
    return (op == OP_GETELEMENTPTR && count >= 1) || (op == OP_FNEG && count == 1) ||
           (op == OP_EXTRACTELEMENT && count == 2) || (op == OP_EXTRACTVALUE && count >= 2) ||
           (op == OP_INSERTVALUE && count >= 3);
}

static Value *read_expression(Reader *reader, Op op, Type *type) {
    Instruction fields = {.op = op, .flags = read_flags(reader, op)};
    if (op_table[op].class == CLASS_COMPARE)
        fields.predicate = read_predicate(reader, op);
    skip_range(reader, &fields);
    expect(reader, '(');
    Values operands = {0};
    do
        VECTOR_PUSH(&reader->scratch, operands, read_expression_operand(reader, &fields, !operands.count));
    while (accept(reader, ','));
    if (accept_word(reader, "to")) {
        Type *target = read_type(reader);
        type = type == reader->unknown ? target : type;
    }
    expect(reader, ')');
    if (!has_enough_operands(op, operands.count))
        return text_constant(reader, type);
    Instruction *expression = instruction_new(reader->module, NULL, op, type, operands.items, operands.count);
    expression->flags = fields.flags;
    expression->predicate = fields.predicate;
    expression->access_type = fields.access_type;
    expression->opaque = fields.opaque;
    return constant_expression(reader->module, expression);
}

static Value *read_constant(Reader *reader, Type *type) {
    Token token = reader->token;
    if (token.kind == TOKEN_INTEGER || token.kind == TOKEN_FLOAT)
        return read_number(reader, type);
    if (token_nesting(token) > 0 && !token_is(token, '('))
        return read_aggregate(reader, type);
    if (token_is_word(token, "blockaddress")) {
        Constant *address = constant_new(reader->module, CONSTANT_TEXT, type);
        read_block_address(reader, address);
        return &address->value;
    }
    WordReader *read = token.kind == TOKEN_WORD ? word_reader(token.text) : NULL;
    unsigned opcode = read ? WORD_OTHER : opcode_of(reader, token);
    if (!read && opcode >= OP_COUNT) {
        reader_expected(reader, "a value");
        return text_constant(reader, type);
    }
    advance(reader);
    return read ? read(reader, type, token.text) : read_expression(reader, (Op)opcode, type);
}

/* A global that is not declared, or not with this type, stays text. */
static Value *read_symbol(Reader *reader, Type *type) {
    Token token = reader->token;
    Value *symbol = module_find(reader->module, token_name(&reader->scratch, token));
    if (type->kind != TYPE_POINTER && type->kind != TYPE_OTHER)
        reader_reject(reader, token.text.data, "a global is given for a value that is not a pointer");
    advance(reader);
    if (symbol && types_compatible(symbol->type, type))
        return symbol;
    Value *text = text_constant(reader, type);
    text->name = token.text;
    return text;
}

static Value *read_nonlocal(Reader *reader, Type *type) {
    Token token = reader->token;
    if (token.kind == TOKEN_GLOBAL)
        return read_symbol(reader, type);
    bool in_constant = reader->in_constant;
    reader->in_constant = true;
    Value *constant = reader_descend(reader) ? read_constant(reader, type) : text_constant(reader, type);
    reader->depth--;
    reader->in_constant = in_constant;
    constant->name = read_since(reader, token.text.data);
    return constant;
}

Value *read_value(Reader *reader, Type *type) {
    return reader->token.kind == TOKEN_LOCAL && reader->function && !reader->in_constant ? use_value(reader, type)
                                                                                         : read_nonlocal(reader, type);
}

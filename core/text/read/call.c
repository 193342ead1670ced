/* Reading calls, invokes, callbrs and debug records. */
#include "core/text/read/reader.h"

static void read_metadata(Reader *reader);

static void read_metadata_list(Reader *reader, char close) {
    for (bool first = true; list_continues(reader, close, first); first = false)
        read_metadata(reader);
}

static void read_wrapped_value(Reader *reader) {
    PendingInstruction *draft = &reader->draft;
    Type *type = read_type(reader);
    if (type->kind == TYPE_METADATA) {
        read_metadata(reader);
        return;
    }
    const char *start = reader->token.text.data;
    VECTOR_PUSH(&reader->lasting, draft->wrapped, read_value(reader, type));
    VECTOR_PUSH(&reader->lasting, draft->wrapped_holes, draft->holes.count);
    add_hole(reader, start, 0, false);
}

static void read_metadata(Reader *reader) {
    Token token = reader->token;
    if (!reader_descend(reader) || accept_word(reader, "null")) {
        /* The operand holds no value. */
    } else if (accept(reader, '!')) {
        if (accept(reader, '{'))
            read_metadata_list(reader, '}');
        else
            expect_token(reader, TOKEN_STRING, "metadata");
    } else if (token.kind == TOKEN_METADATA) {
        advance(reader);
        if (span_is(token.text, "!DIArgList") && accept(reader, '('))
            read_metadata_list(reader, ')');
        else if (token_is(reader->token, '('))
            skip_group(reader);
    } else {
        read_wrapped_value(reader);
    }
    reader->depth--;
}

static void append_wrapped_operands(Reader *reader) {
    PendingInstruction *draft = &reader->draft;
    for (uint32_t i = 0; i < draft->wrapped.count; i++) {
        draft->holes.items[draft->wrapped_holes.items[i]].index = draft->operands.count & INT32_MAX;
        VECTOR_PUSH(&reader->lasting, draft->operands, draft->wrapped.items[i]);
    }
}

const char *read_debug_record(Reader *reader) {
    PendingInstruction *draft = &reader->draft;
    bool is_value = span_is(reader->token.text, "#dbg_value");
    advance(reader);
    expect(reader, '(');
    bool starts_plain = at_type(reader);
    read_metadata(reader);
    const char *rest = reader->previous_end;
    while (accept(reader, ','))
        read_metadata(reader);
    expect(reader, ')');
    append_wrapped_operands(reader);
    draft->fields.op = OP_DEBUG_RECORD;
    draft->fields.opaque = !is_value || !starts_plain || draft->operands.count != 1 ||
                           draft->start + draft->holes.items[0].start + draft->holes.items[0].length != rest;
    return draft->fields.opaque ? NULL : rest;
}

static void note_attributes(Reader *reader, Attributes attributes) {
    reader->draft.fields.opaque |= attributes.text.length > 0;
    reader->draft.fields.traits |= attributes.traits;
}

static Type *read_argument(Reader *reader) {
    Type *type = read_type(reader);
    if (type->kind != TYPE_METADATA) {
        note_attributes(reader, read_attributes(reader, at_value));
        read_operand(reader, type);
        if (reader->token.kind == TOKEN_WORD) /* where LLVM 2.0 put them */
            note_attributes(reader, read_attributes(reader, at_value));
        return type;
    }
    const char *start = reader->token.text.data;
    read_metadata(reader);
    Constant *metadata = constant_new(reader->module, CONSTANT_TEXT, type);
    metadata->value.name = read_since(reader, start);
    VECTOR_PUSH(&reader->lasting, reader->draft.operands, &metadata->value);
    note_attributes(reader, (Attributes){metadata->value.name, TRAIT_METADATA, 0});
    return type;
}

static void read_bundles(Reader *reader) {
    note_attributes(reader, (Attributes){reader->token.text, TRAIT_BUNDLES, 0});
    advance(reader);
    for (bool first = true; list_continues(reader, ']', first); first = false) {
        if (span_is(expect_token(reader, TOKEN_STRING, "a bundle's tag").text, "\"convergencectrl\""))
            reader->draft.fields.traits |= TRAIT_CONVERGENT;
        expect(reader, '(');
        for (bool first_value = true; list_continues(reader, ')', first_value); first_value = false)
            read_argument(reader);
    }
}

/* In "call R (A)* f", LLVM 3.6 reads the callee's type and later versions read the result's. */
static Type *written_signature(Reader *reader, Type *written, const Value *callee) {
    if (written->kind == TYPE_FUNCTION)
        return written;
    if (written->kind != TYPE_POINTER || !written->element || written->element->kind != TYPE_FUNCTION)
        return NULL;
    const Type *pointee = callee->type->element;
    bool is_old = pointee ? pointee->element != written : reader->saw_old_syntax;
    reader->saw_old_syntax |= is_old;
    return is_old ? written->element : NULL;
}

/* LLVM 2.0 had attributes named zext and sext. Unlike the instructions, they have no type after them. */
static bool ends_call(const Reader *reader) {
    if (!token_is_word(reader->token, "zext") && !token_is_word(reader->token, "sext"))
        return at_instruction(reader) || token_is_word(reader->token, "to");
    Lexer ahead = reader->lexer;
    Token next = lexer_next(&ahead);
    return opcode_of(reader, next) == WORD_OTHER && !token_is_word(next, "to") && !token_is(next, ',') &&
           !token_is(lexer_next(&ahead), '=');
}

static void read_arguments(Reader *reader, Type *written) {
    Instruction *call = &reader->draft.fields;
    VECTOR(Type *) types = {0};
    expect(reader, '(');
    for (bool first = true; list_continues(reader, ')', first); first = false) {
        if (accept(reader, '.'))
            call->opaque = true;
        else
            VECTOR_PUSH(&reader->scratch, types, read_argument(reader));
    }
    call->argument_count = types.count;
    call->access_type = written_signature(reader, written, reader->draft.operands.items[0]);
    if (!call->access_type)
        call->access_type = type_function(&reader->module->types, written, types.items, types.count);
    call->value.type = call->access_type->element;
}

/* Current LLVM needs no declaration for an intrinsic. One is made that is never printed. */
static Function *declare_intrinsic(Reader *reader, Span name, Type *signature) {
    Function *function = module_add_function(reader->module, name, signature);
    function->value.type = pointer_to(reader, signature, 0);
    Pending *pending = ARENA_NEW(&reader->lasting, Pending);
    pending->original = ARENA_NEW(reader->arena, Original);
    *pending->original = (Original){.symbol = &function->value, .type = signature};
    VECTOR_PUSH(&reader->lasting, reader->functions, pending);
    return function;
}

static Function *settle_callee(Reader *reader) {
    Value **callee = &reader->draft.operands.items[0];
    Type *signature = reader->draft.fields.access_type;
    if ((*callee)->kind == CONSTANT_TEXT && span_starts_with((*callee)->name, "@llvm.") && !reader->failed)
        *callee = &declare_intrinsic(reader, span_slice((*callee)->name, 1, (*callee)->name.length), signature)->value;
    if (as_constant(*callee) && (*callee)->type == reader->unknown)
        (*callee)->type = pointer_to(reader, signature, 0);
    return as_function(*callee);
}

/* Turns the draft into a debug record, whose only operands are the values inside its metadata. */
static void become_debug_record(Reader *reader) {
    PendingInstruction *draft = &reader->draft;
    for (uint32_t i = 0; i < draft->wrapped.count; i++) {
        draft->holes.items[i] = draft->holes.items[draft->wrapped_holes.items[i]];
        draft->wrapped_holes.items[i] = i;
    }
    draft->holes.count = draft->wrapped.count;
    draft->operands.count = 0;
    draft->fields = (Instruction){.value = draft->fields.value, .op = OP_DEBUG_RECORD, .opaque = true};
}

static bool has_only_metadata_arguments(const PendingInstruction *draft) {
    for (uint32_t i = 1; i < draft->operands.count; i++)
        if (value_is_local(draft->operands.items[i]))
            return false;
    return draft->fields.traits & TRAIT_METADATA;
}

void read_call(Reader *reader) {
    Instruction *call = &reader->draft.fields;
    Attributes before = read_attributes(reader, at_type);
    Type *written = read_type(reader);
    read_operand(reader, reader->unknown);
    read_arguments(reader, written);
    note_attributes(reader, read_attributes(reader, ends_call));
    if (token_is(reader->token, '['))
        read_bundles(reader);
    const Function *callee = settle_callee(reader);
    Span convention = callee ? text_calling_convention(callee->linkage) : (Span){0};
    call->opaque |= !span_equal(before.text, convention);
    call->traits |= before.traits | (callee ? callee->traits : 0);
    if (call->op == OP_CALL && callee && callee->intrinsic == INTRINSIC_DEBUG && call_only_describes(call) &&
        has_only_metadata_arguments(&reader->draft))
        become_debug_record(reader);
    append_wrapped_operands(reader);
    if (call->op != OP_INVOKE && call->op != OP_CALLBR)
        return;
    expect_word(reader, "to");
    read_label(reader);
    if (call->op == OP_CALLBR) {
        read_label_list(reader);
        return;
    }
    expect_word(reader, "unwind");
    read_label(reader);
}

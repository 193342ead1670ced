/* Reading a function's body into blocks and instructions, or freezing it. */
#include "core/text/read/reader.h"

/* For sizing the name table in advance: a body has about one name for this many bytes. */
enum { BYTES_PER_NAME = 64, MOST_NAMES_RESERVED = 1 << 16 };

static uint32_t distance(const char *start, const char *end) { return (uint32_t)(end - start); }

static void define_arguments(Reader *reader, const Pending *pending) {
    const Function *function = reader->function;
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        Value *argument = function->arguments.items[i];
        Token name = pending->parameter_names[i];
        if (argument->type->kind == TYPE_VOID || argument->type->kind == TYPE_FUNCTION)
            reader_reject(reader, function->source.data, "a parameter cannot have a void or function type");
        define_local(reader, name, name.text.data, &argument->name)->value = argument;
    }
}

static Block *start_block(Reader *reader, Pending *pending, const char **cursor) {
    Function *function = reader->function;
    Token label = reader->token.kind == TOKEN_LABEL ? reader->token : (Token){TOKEN_END, {*cursor, 0}};
    Span name;
    Local *local = define_local(reader, label, reader->token.text.data, &name);
    if (local->value)
        reader_reject(reader, local->mention, "a block is used as a value");
    if (!local->block || reader->failed)
        local->block = reader_take(reader, sizeof(Block));
    Block *block = local->block;
    block->id = function->block_count++;
    block->name = name;
    block->function = function;
    block->previous = function->last;
    *(function->last ? &function->last->next : &function->first) = block;
    function->last = block;
    VECTOR_PUSH(&reader->lasting, pending->block_numbers, reader->next_number - 1);
    block->spelling = reader_take(reader, sizeof(Spelling));
    block->spelling->start = *cursor;
    if (label.kind == TOKEN_LABEL) {
        advance(reader);
        block->spelling->before = distance(*cursor, label.text.data);
        block->spelling->name = (uint32_t)label.text.length;
        block->spelling->after = rest_of_line(reader);
        *cursor = reader->previous_end + block->spelling->after;
    }
    return block;
}

/* Reads one instruction into reader->draft, and returns its spelling. */
static Spelling *read_draft(Reader *reader, const char *cursor, Token name) {
    PendingInstruction *draft = &reader->draft;
    draft->fields = reader->blank;
    draft->operands.count = draft->labels.count = draft->holes.count = draft->entries.count = 0;
    draft->wrapped.count = draft->wrapped_holes.count = draft->phi_prefix = 0;
    draft->start = reader->token.text.data;
    const char *rest = NULL;
    if (reader->token.kind == TOKEN_HASH && span_starts_with(reader->token.text, "#dbg_"))
        rest = read_debug_record(reader);
    else
        read_operation(reader);
    const char *end = rest ? rest : reader->previous_end;
    while (!rest && accept(reader, ','))
        skip_attachment(reader);
    if (reader->failed)
        return NULL;
    draft->fields.trailer = (Span){end, distance(end, reader->previous_end) - (rest != NULL)};
    Spelling *spelling = reader_take(reader, sizeof *spelling + draft->holes.count * sizeof(Hole));
    *spelling = (Spelling){.start = cursor,
                           .before = distance(cursor, name.text.data),
                           .name = (uint32_t)name.text.length,
                           .equals = distance(name.text.data + name.text.length, draft->start),
                           .text = distance(draft->start, end),
                           .trailer = distance(end, reader->previous_end),
                           .after = rest_of_line(reader),
                           .phi_prefix = draft->phi_prefix,
                           .hole_count = draft->holes.count};
    for (uint32_t i = 0; i < draft->holes.count; i++)
        spelling->holes[i] = draft->holes.items[i];
    return spelling;
}

/* Defines the result's name and returns the memory for the instruction. If it was used before this definition, those
 * uses already point to that memory. */
static Instruction *define_result(Reader *reader, Token name, size_t extra) {
    Value *result = &reader->draft.fields.value;
    Local *local = NULL;
    if (result->type->kind != TYPE_VOID)
        local = define_local(reader, name, name.text.data, &result->name);
    else if (name.kind != TOKEN_END)
        reader_reject(reader, name.text.data, "an instruction with no result has a name");
    if (local && local->block)
        reader_reject(reader, local->mention, "a value is used as a block");
    if (local && local->value && !types_compatible(local->value->type, result->type))
        reader_reject(reader, local->mention, "a value is used with another type than it is defined with");
    if (reader->failed)
        return NULL;
    bool was_used = local && local->value;
    Instruction *instruction =
        was_used ? (Instruction *)local->value : reader_take(reader, sizeof *instruction + extra);
    if (was_used && result->type == reader->unknown)
        result->type = local->value->type;
    *instruction = reader->draft.fields;
    instruction->operands.items = !was_used ? (Value **)(instruction + 1) : extra ? reader_take(reader, extra) : NULL;
    if (local)
        local->value = &instruction->value;
    return instruction;
}

/* Makes a terminator's edges. They are all made at once, so if a label repeats, its edge is the newest one into that
 * block. */
static void add_edges(Reader *reader, Instruction *terminator) {
    Blocks labels = reader->draft.labels;
    terminator->successors = (Edges){reader_take(reader, labels.count * sizeof(Edge *)), labels.count, labels.count};
    for (uint32_t i = 0; i < labels.count; i++) {
        Block *to = labels.items[i];
        if (!to->predecessors.count || VECTOR_LAST(to->predecessors)->from != terminator->block) {
            Edge *edge = reader_take(reader, sizeof(Edge));
            *edge = (Edge){.from = terminator->block, .to = to, .slot = to->predecessors.count};
            VECTOR_PUSH(reader->arena, to->predecessors, edge);
        }
        terminator->successors.items[i] = VECTOR_LAST(to->predecessors);
        terminator->successors.items[i]->count++;
    }
}

static void add_entries(Reader *reader, Instruction *phi) {
    if (phi->previous && phi->previous->op != OP_PHI)
        reader_reject(reader, spelling_name(phi->spelling).data, "a phi follows a non-phi in its block");
    uint32_t count = reader->draft.entries.count;
    phi->order = reader_take(reader, sizeof *phi->order + count * sizeof(PhiEntry));
    phi->spelling->order = phi->order;
    phi->order->entries.items = (PhiEntry *)(phi->order + 1);
    phi->order->entries.count = phi->order->entries.capacity = count;
    for (uint32_t i = 0; i < count; i++)
        phi->order->entries.items[i] = reader->draft.entries.items[i];
}

static void read_instruction(Reader *reader, Block *block, const char **cursor) {
    Token name = {TOKEN_END, {reader->token.text.data, 0}};
    if (reader->token.kind == TOKEN_LOCAL || names_result(reader)) {
        name = reader->token;
        advance(reader);
        expect(reader, '=');
    }
    Spelling *spelling = read_draft(reader, *cursor, name);
    Values operands = reader->draft.operands;
    Instruction *instruction = spelling ? define_result(reader, name, operands.count * sizeof(Value *)) : NULL;
    if (!instruction)
        return;
    *cursor = reader->previous_end + spelling->after;
    instruction->value.id = reader->function->value_count++;
    instruction->spelling = spelling;
    instruction->operands.count = instruction->operands.capacity = operands.count;
    for (uint32_t i = 0; i < operands.count; i++)
        instruction->operands.items[i] = operands.items[i];
    instruction_insert(instruction, block, NULL);
    if (instruction->op == OP_PHI)
        add_entries(reader, instruction);
    else if (reader->draft.labels.count)
        add_edges(reader, instruction);
}

static bool at_body_end(const Reader *reader) {
    Token token = reader->token;
    return token_is(token, '}') || token.kind == TOKEN_END || token_is_word(token, "end") ||
           token_is_word(token, "uselistorder");
}

static void read_blocks(Reader *reader, Pending *pending) {
    Function *function = reader->function;
    const char *cursor = pending->body + function->spelling->after;
    if (at_body_end(reader))
        reader_reject(reader, reader->token.text.data, "a function has no blocks");
    while (!at_body_end(reader)) {
        Block *block = start_block(reader, pending, &cursor);
        while (!reader->failed && !block_terminator(block)) {
            if (reader->token.kind == TOKEN_LABEL || at_body_end(reader))
                reader_reject(reader, reader->previous_end, "a block does not end in a terminator");
            read_instruction(reader, block, &cursor);
        }
    }
    while (token_is_word(reader->token, "uselistorder"))
        skip_use_list_order(reader);
    if (!accept_word(reader, "end"))
        expect(reader, '}');
    if (reader->token.kind != TOKEN_END)
        reader_expected(reader, "the end of the function");
    pending->original->ending = read_since(reader, cursor);
}

/* Gives up on modelling the function. Its text is still scanned for blockaddress and uselistorder, which an edit of
 * another function can make wrong. */
static void freeze(Reader *reader, const Pending *pending) {
    Function *function = reader->function;
    function->frozen = ARENA_NEW(reader->arena, Diagnostic);
    *function->frozen = reader->failure;
    function->frozen->line = function->line - 1 + text_line_at(function->source, reader->failure_at);
    function->invalid = reader->invalid;
    function->first = function->last = NULL;
    function->value_count = function->arguments.count;
    function->block_count = 0;
    reader_seek(reader, pending->body, function->source.data + function->source.length);
    reader->skips_locals = true;
    while (reader->token.kind != TOKEN_END)
        (token_is_word(reader->token, "uselistorder") ? skip_use_list_order : skip_group)(reader);
    reader->skips_locals = false;
}

void read_body(Reader *reader, Pending *pending) {
    Function *function = reader->function = as_function(pending->original->symbol);
    size_t names = function->source.length / BYTES_PER_NAME;
    reader->named = reader->far_numbered = (NameTable){0};
    reader->numbered = (__typeof__(reader->numbered)){0};
    reader->scratch_pool = (Pool){0};
    reader->forward = (__typeof__(reader->forward)){0};
    reader->next_number = 0;
    reader->saw_quoted_name = false;
    name_table_reserve(&reader->scratch, &reader->named, names < MOST_NAMES_RESERVED ? names : MOST_NAMES_RESERVED);
    reader_seek(reader, pending->body, function->source.data + function->source.length);
    function->spelling->after = rest_of_line(reader);
    /* Only the last of its namesakes can be found, so a comparison would pair this one with that. */
    if (function->value.name.length && module_find(reader->module, function->value.name) != &function->value)
        reader_reject(reader, function->source.data, "its name is declared again further down");
    if (function->intrinsic)
        reader_reject(reader, function->source.data, "an intrinsic cannot be defined");
    define_arguments(reader, pending);
    read_blocks(reader, pending);
    check_locals_defined(reader);
    if (!reader->failed)
        connect_phis(reader);
    if (reader->failed)
        freeze(reader, pending);
    function->edited = false;
    pending->original->has_quoted_names = reader->saw_quoted_name;
    pending->original->operand = function->personality;
    pending->original->value_count = function->value_count;
    pending->original->block_count = function->block_count;
    reader->function = NULL;
    arena_reset(&reader->scratch);
}

/* Writing an instruction or a constant expression from its fields. */
#include "core/text/write/writer.h"

typedef void OperandWriter(Writer *writer, const Instruction *instruction);

static bool is_legacy(const Writer *writer) { return writer->module->dialect == DIALECT_LEGACY; }

static void write_operands(Writer *writer, const Instruction *instruction) {
    write_typed_values(writer, instruction->operands.items, instruction->operands.count);
}

static void write_label(Writer *writer, const Instruction *terminator, uint32_t index) {
    PUT(writer, "label ");
    if (index < terminator->successors.count)
        write_block_name(writer, terminator->successors.items[index]->to);
}

static void write_labels(Writer *writer, const Instruction *terminator, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        if (i > first)
            PUT(writer, ", ");
        write_label(writer, terminator, i);
    }
}

static void write_label_list(Writer *writer, const Instruction *terminator, uint32_t first, uint32_t end) {
    PUT(writer, " [");
    write_labels(writer, terminator, first, end);
    PUT(writer, "]");
}

static void write_return(Writer *writer, const Instruction *instruction) {
    if (!instruction->operands.count)
        PUT(writer, "void");
    write_operands(writer, instruction);
}

static void write_branch(Writer *writer, const Instruction *branch) {
    write_operands(writer, branch);
    if (branch->operands.count)
        PUT(writer, ", ");
    write_labels(writer, branch, 0, branch->successors.count);
}

static void write_switch(Writer *writer, const Instruction *dispatch) {
    write_typed_value(writer, instruction_operand(dispatch, 0));
    PUT(writer, ", ");
    write_label(writer, dispatch, 0);
    PUT(writer, " [");
    for (uint32_t i = 1; i < dispatch->operands.count; i++) {
        PUT(writer, "\n    ");
        write_typed_value(writer, instruction_operand(dispatch, i));
        PUT(writer, ", ");
        write_label(writer, dispatch, i);
    }
    PUT(writer, "\n  ]");
}

static void write_indirect_branch(Writer *writer, const Instruction *branch) {
    write_operands(writer, branch);
    PUT(writer, ",");
    write_label_list(writer, branch, 0, branch->successors.count);
}

static void write_unwind(Writer *writer, const Instruction *terminator, uint32_t index) {
    PUT(writer, " unwind ");
    if (index < terminator->successors.count)
        write_label(writer, terminator, index);
    else
        PUT(writer, "to caller");
}

static void write_parent_pad(Writer *writer, const Instruction *instruction, const char *preposition) {
    buffer_puts(writer->out, preposition);
    if (instruction->operands.count)
        write_value(writer, instruction_operand(instruction, 0));
    else
        PUT(writer, "none");
}

static void write_catchswitch(Writer *writer, const Instruction *dispatch) {
    uint32_t handlers = dispatch->successors.count;
    const Instruction *last = handlers > 1 ? block_first_non_phi(VECTOR_LAST(dispatch->successors)->to) : NULL;
    if (last && last->op != OP_CATCHPAD)
        handlers--;
    write_parent_pad(writer, dispatch, "within ");
    write_label_list(writer, dispatch, 0, handlers);
    write_unwind(writer, dispatch, handlers);
}

static void write_catchret(Writer *writer, const Instruction *instruction) {
    write_parent_pad(writer, instruction, "from ");
    PUT(writer, " to ");
    write_label(writer, instruction, 0);
}

static void write_cleanupret(Writer *writer, const Instruction *instruction) {
    write_parent_pad(writer, instruction, "from ");
    write_unwind(writer, instruction, 0);
}

static void write_funclet_pad(Writer *writer, const Instruction *pad) {
    write_parent_pad(writer, pad, "within ");
    PUT(writer, " [");
    if (pad->operands.count)
        write_typed_values(writer, pad->operands.items + 1, pad->operands.count - 1);
    PUT(writer, "]");
}

static void write_landingpad(Writer *writer, const Instruction *pad) {
    text_write_type(pad->value.type, writer->out);
    if (is_legacy(writer) && writer->function->personality) {
        PUT(writer, " personality ");
        write_typed_value(writer, writer->function->personality);
    }
    PUT(writer, " cleanup");
}

Span text_calling_convention(Span linkage) {
    for (Span word; span_next_field(&linkage, ' ', &word);)
        if (span_ends_with(word, "cc") && word.length > 2)
            return word;
    return (Span){0};
}

static void write_callee_type(Writer *writer, const Instruction *call) {
    const Type *signature = call->access_type, *result = call->value.type;
    bool returns_function = result->kind == TYPE_POINTER && result->element && result->element->kind == TYPE_FUNCTION;
    bool whole = signature && (signature->variadic || (is_legacy(writer) && returns_function));
    text_write_type(whole ? signature : result, writer->out);
    buffer_puts(writer->out, whole && is_legacy(writer) ? "* " : " ");
}

static void write_call(Writer *writer, const Instruction *call) {
    const Function *callee = instruction_callee(call);
    Span convention = callee ? text_calling_convention(callee->linkage) : (Span){0};
    buffer_append(writer->out, convention);
    if (convention.length)
        PUT(writer, " ");
    write_callee_type(writer, call);
    write_value(writer, instruction_operand(call, 0));
    PUT(writer, "(");
    write_typed_values(writer, call->operands.items + 1, call->argument_count);
    PUT(writer, ")");
    if (call->op == OP_CALL)
        return;
    PUT(writer, " to ");
    write_label(writer, call, 0);
    if (call->op == OP_INVOKE)
        write_unwind(writer, call, 1);
    else
        write_label_list(writer, call, 1, call->successors.count);
}

static void write_binary(Writer *writer, const Instruction *instruction) {
    write_typed_value(writer, instruction_operand(instruction, 0));
    PUT(writer, ", ");
    (instruction->block ? write_value : write_typed_value)(writer, instruction_operand(instruction, 1));
}

static void write_cast(Writer *writer, const Instruction *cast) {
    write_operands(writer, cast);
    PUT(writer, " to ");
    text_write_type(cast->value.type, writer->out);
}

static void write_alloca(Writer *writer, const Instruction *slot) {
    text_write_type(slot->access_type, writer->out);
    if (slot->operands.count)
        PUT(writer, ", ");
    write_operands(writer, slot);
}

static void write_access(Writer *writer, const Instruction *access) {
    if (!is_legacy(writer)) {
        text_write_type(access->op == OP_LOAD ? access->value.type : access->access_type, writer->out);
        PUT(writer, ", ");
    }
    write_operands(writer, access);
}

static void write_va_arg(Writer *writer, const Instruction *instruction) {
    write_operands(writer, instruction);
    PUT(writer, ", ");
    text_write_type(instruction->value.type, writer->out);
}

static void write_member_access(Writer *writer, const Instruction *access) {
    uint32_t typed = access->op == OP_INSERTVALUE ? 2 : 1;
    write_typed_values(writer, access->operands.items, typed);
    for (uint32_t i = typed; i < access->operands.count; i++) {
        PUT(writer, ", ");
        write_value(writer, instruction_operand(access, i));
    }
}

static inline char *put(char *end, Span text) { return (char *)memcpy(end, text.data, text.length) + text.length; }

static void write_entry(Writer *writer, bool first, const Value *value, const Block *from) {
    if (first)
        PUT(writer, " [ ");
    else
        PUT(writer, ", [ ");
    write_value(writer, value);
    Span label = from->function == writer->function ? writer->names.blocks[from->id] : (Span){0};
    label = label.length ? label : SPAN("<badref>");
    char *start = buffer_reserve(writer->out, label.length + strlen(", % ]"));
    writer->out->length += (size_t)(put(put(put(start, SPAN(", %")), label), SPAN(" ]")) - start);
}

void write_phi_entries(Writer *writer, const Instruction *phi) {
    const PhiOrder *order = phi_order(phi);
    for (uint32_t i = 0; order && i < order->entries.count; i++) {
        const PhiEntry *entry = &order->entries.items[i];
        write_entry(writer, i == 0, entry->edge ? phi_incoming(phi, entry->edge) : entry->value,
                    entry->edge ? entry->edge->from : entry->from);
    }
    Edges edges = phi->block->predecessors;
    for (uint32_t i = 0; !order && i < edges.count && i < phi->operands.count; i++)
        for (uint32_t repeat = 0; repeat < edges.items[i]->count; repeat++)
            write_entry(writer, i + repeat == 0, phi->operands.items[i], edges.items[i]->from);
}

static void write_phi(Writer *writer, const Instruction *phi) {
    text_write_type(phi->value.type, writer->out);
    write_phi_entries(writer, phi);
}

static OperandWriter *operand_writer(Op op) {
    static OperandWriter *const by_op[OP_COUNT] = {
        [OP_RET] = write_return,
        [OP_BR] = write_branch,
        [OP_SWITCH] = write_switch,
        [OP_INDIRECTBR] = write_indirect_branch,
        [OP_INVOKE] = write_call,
        [OP_CALLBR] = write_call,
        [OP_CALL] = write_call,
        [OP_CATCHSWITCH] = write_catchswitch,
        [OP_CATCHRET] = write_catchret,
        [OP_CLEANUPRET] = write_cleanupret,
        [OP_CATCHPAD] = write_funclet_pad,
        [OP_CLEANUPPAD] = write_funclet_pad,
        [OP_LANDINGPAD] = write_landingpad,
        [OP_ALLOCA] = write_alloca,
        [OP_LOAD] = write_access,
        [OP_GETELEMENTPTR] = write_access,
        [OP_VA_ARG] = write_va_arg,
        [OP_EXTRACTVALUE] = write_member_access,
        [OP_INSERTVALUE] = write_member_access,
        [OP_PHI] = write_phi,
    };
    static OperandWriter *const by_class[CLASS_OTHER + 1] = {
        [CLASS_INT_BINARY] = write_binary,
        [CLASS_FLOAT_BINARY] = write_binary,
        [CLASS_COMPARE] = write_binary,
        [CLASS_CAST] = write_cast,
    };
    OperandWriter *found = by_op[op] ? by_op[op] : by_class[op_table[op].class];
    return found ? found : write_operands;
}

static void write_flags(Writer *writer, uint32_t flags) {
    if ((flags & FLAGS_FAST_MATH) == FLAGS_FAST_MATH) {
        PUT(writer, " fast");
        flags &= ~(uint32_t)FLAGS_FAST_MATH;
    }
    for (; flags; flags &= flags - 1) {
        PUT(writer, " ");
        buffer_append(writer->out, flag_keywords[__builtin_ctz(flags)]);
    }
}

void write_operation(Writer *writer, const Instruction *instruction) {
    Op op = instruction->op;
    if (instruction->flags & (FLAG_TAIL | FLAG_MUSTTAIL))
        buffer_puts(writer->out, instruction->flags & FLAG_MUSTTAIL ? "musttail " : "tail ");
    buffer_append(writer->out, op_table[op].keyword);
    write_flags(writer, instruction->flags & ~(uint32_t)(FLAG_TAIL | FLAG_MUSTTAIL | FLAG_NNEG));
    write_flags(writer, instruction->flags & FLAG_NNEG); /* a uitofp has it after its fast-math flags */
    if (op_table[op].class == CLASS_COMPARE) {
        PUT(writer, " ");
        buffer_append(writer->out, predicate_keywords[instruction->predicate]);
    }
    if (op != OP_UNREACHABLE)
        buffer_putc(writer->out, op == OP_DEBUG_RECORD ? '(' : ' ');
    if (!instruction->block)
        PUT(writer, "(");
    operand_writer(op)(writer, instruction);
    if (!instruction->block)
        PUT(writer, ")");
    if (instruction->alignment) {
        PUT(writer, ", align ");
        buffer_unsigned(writer->out, instruction->alignment);
    }
}

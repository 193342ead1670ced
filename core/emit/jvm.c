/* A Java class, with a method for each function and a goto for each edge. A phi is a local. An edge pushes all of its
 * entries and then stores them, which copies them in parallel. */
#include "core/emit/jvm.h"

#include "core/emit/printer.h"
#include "core/emit/writers.h"
#include "core/ir/uses.h"

#include <stdlib.h>

enum { MOST_PARAMETER_SLOTS = 255, STACK_OF_AN_OPERATION = 8 };

typedef struct {
    size_t at; /* of the goto */
    const Block *to;
} Goto;

typedef struct {
    Jvm *jvm;
    Uses uses;
    size_t *starts; /* by block id */
    VECTOR(Goto) gotos;
    uint32_t locals, stack;
    bool has_far_gotos; /* of 32 bits */
    bool fits;
} Method;

static bool stays_in_its_block(const Method *method, const Instruction *instruction) {
    UseList uses = uses_of(&method->uses, &instruction->value);
    for (uint32_t i = 0; i < uses.count; i++)
        if (use_block(uses.items[i]) != instruction->block)
            return false;
    return instruction->op != OP_PHI;
}

static void take_slot(Method *method, const Value *value, uint32_t *next) {
    method->jvm->slots[value->id] = *next;
    *next += value->type->kind == TYPE_VOID ? 0 : jvm_slots(jvm_kind(value->type));
    method->locals = *next > method->locals ? *next : method->locals;
}

/* Values that live in one block share their slots with those of the others. HotSpot's work grows with locals times
 * blocks. */
static void assign_slots(Method *method, const Function *function) {
    uint32_t lasting = 0;
    method->jvm->slots = ARENA_ARRAY(method->jvm->file.arena, uint32_t, function->value_count);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        take_slot(method, function->arguments.items[i], &lasting);
    method->fits = lasting <= MOST_PARAMETER_SLOTS;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            if (!stays_in_its_block(method, each))
                take_slot(method, &each->value, &lasting);
    FOR_BLOCKS (block, function) {
        uint32_t next = lasting, phis = 0;
        FOR_INSTRUCTIONS (each, block) {
            uint32_t pushed = 2 * (each->op == OP_PHI ? ++phis : each->op == OP_CALL ? each->operands.count : 0);
            method->stack = pushed > method->stack ? pushed : method->stack;
            if (stays_in_its_block(method, each))
                take_slot(method, &each->value, &next);
        }
    }
}

static void store_result(Jvm *jvm, const Instruction *instruction) {
    if (instruction->value.type->kind != TYPE_VOID)
        bytecode_local(&jvm->file, JVM_ISTORE, jvm_kind(instruction->value.type), jvm->slots[instruction->value.id]);
}

static void follow(Method *method, const Edge *edge) {
    ClassFile *file = &method->jvm->file;
    FOR_PHIS (phi, edge->to)
        jvm_push(method->jvm, phi_incoming(phi, edge));
    for (const Instruction *phi = block_first_non_phi(edge->to)->previous; phi; phi = phi->previous)
        store_result(method->jvm, phi);
    VECTOR_PUSH(file->arena, method->gotos, (Goto){file->code.length, edge->to});
    bytecode_op(file, method->has_far_gotos ? JVM_GOTO_W : JVM_GOTO);
    class_put(&file->code, 0, method->has_far_gotos ? 4 : 2);
}

static int32_t key_of(const SwitchCase *each) { return (int32_t)(uint32_t)as_constant(each->key)->bits; }

static int compare_signed_keys(const void *a, const void *b) {
    return (key_of(a) > key_of(b)) - (key_of(a) < key_of(b));
}

/* Each edge gets its copies once, after the table. */
static void write_switch(Method *method, const Instruction *dispatch) {
    ClassFile *file = &method->jvm->file;
    uint32_t count = dispatch->operands.count - 1;
    SwitchCase *cases = switch_cases(file->arena, dispatch, false);
    Map offsets = {0};
    qsort(cases, count, sizeof *cases, compare_signed_keys);
    jvm_push(method->jvm, instruction_operand(dispatch, 0));
    size_t start = file->code.length, table = (start + 4) / 4 * 4;
    bytecode_op(file, JVM_LOOKUPSWITCH);
    while (file->code.length < table + 8 * ((size_t)count + 1))
        bytecode_op(file, 0);
    class_patch(&file->code, table + 4, count, 4);
    for (uint32_t i = 0; i <= count; i++) {
        const Edge *const *edge = i ? &cases[i - 1].edge : (const Edge **)dispatch->successors.items;
        size_t **offset = (size_t **)map_slot(file->arena, &offsets, (Span){(const char *)edge, sizeof *edge});
        if (!*offset) {
            *(*offset = ARENA_NEW(file->arena, size_t)) = file->code.length - start;
            follow(method, *edge);
        }
        class_patch(&file->code, table + 8 * (size_t)i,
                    i ? (uint64_t)(uint32_t)key_of(&cases[i - 1]) << 32 | **offset : **offset, i ? 8 : 4);
    }
}

static void write_terminator(Method *method, const Instruction *end) {
    Jvm *jvm = method->jvm;
    const Value *operand = end->operands.count ? instruction_operand(end, 0) : NULL;
    if (end->op == OP_SWITCH) {
        write_switch(method, end);
    } else if (end->op == OP_RET) {
        if (operand)
            jvm_push(jvm, operand);
        bytecode_op(&jvm->file, operand ? JVM_IRETURN + jvm_kind(operand->type) : JVM_RETURN);
    } else {
        size_t otherwise = operand ? jvm_jump_unless(jvm, operand, end) : 0;
        follow(method, end->successors.items[0]);
        method->fits &= !operand || bytecode_land(&jvm->file, otherwise);
        if (operand)
            follow(method, end->successors.items[1]);
    }
}

/* A compare that its branches and selects all do for themselves. */
static bool needs_no_value(const Method *method, const Instruction *instruction) {
    UseList uses = uses_of(&method->uses, &instruction->value);
    for (const Use *use = uses.items; use < uses.items + uses.count; use++)
        if (use->index || (use->user->op != OP_BR && use->user->op != OP_SELECT) ||
            !jvm_repeats_compare(&instruction->value, use->user))
            return false;
    return uses.count;
}

static void write_code(Method *method, const Function *function) {
    Buffer *code = &method->jvm->file.code;
    code->length = method->gotos.count = 0;
    FOR_BLOCKS (block, function) {
        method->starts[block->id] = code->length;
        for (const Instruction *each = block_first_non_phi(block); each != block->last; each = each->next) {
            if (needs_no_value(method, each))
                continue;
            jvm_operation(method->jvm, each);
            store_result(method->jvm, each);
        }
        write_terminator(method, block->last);
    }
    for (const Goto *each = method->gotos.items; each < method->gotos.items + method->gotos.count; each++)
        class_patch(code, each->at + 1, method->starts[each->to->id] - each->at, method->has_far_gotos ? 4 : 2);
}

static bool write_method(Jvm *jvm, const Function *function, Diagnostic *diagnostic) {
    Arena *arena = jvm->file.arena;
    Method method = {jvm, uses_build(arena, function), .starts = ARENA_ARRAY(arena, size_t, function->block_count)};
    assign_slots(&method, function);
    write_code(&method, function);
    method.has_far_gotos = jvm->file.code.length > INT16_MAX;
    if (method.has_far_gotos)
        write_code(&method, function);
    if (!method.fits || jvm->file.code.length > CLASS_FILE_LIMIT || method.locals > CLASS_FILE_LIMIT)
        return diagnostic_fail(diagnostic,
                               "cannot translate @%.*s: it has too much code or too many parameters for a Java method",
                               SPAN_ARGS(function->value.name));
    class_add_method(&jvm->file, (MethodHeader){jvm->members[function->value.id], method.stack + STACK_OF_AN_OPERATION,
                                                .locals = method.locals});
    return true;
}

static char letter_of(const Type *type) { return "IJFDV"[type->kind == TYPE_VOID ? 4 : jvm_kind(type)]; }

static const char *member_of(Arena *arena, const Function *function) {
    Buffer member = {0};
    buffer_puts(&member, CLASS_NAME ".");
    print_name(&member, &function->value);
    buffer_puts(&member, ":(");
    for (uint32_t i = 0; i < function->arguments.count; i++)
        buffer_putc(&member, letter_of(function->arguments.items[i]->type));
    buffer_printf(&member, ")%c", letter_of(function->signature->element));
    return buffer_take(arena, &member).data;
}

bool write_jvm(Arena *scratch, const Module *module, Buffer *out, Diagnostic *diagnostic) {
    Jvm jvm = {.file.arena = scratch};
    if (!lower_module(scratch, module, (LowerOptions){.most_bits = 64, .no_allocas = true, .narrow_switches = true},
                      &jvm.lowered, diagnostic))
        return false;
    const Module *lowered = jvm.lowered.module;
    uint32_t memory_size = jvm_place_globals(&jvm);
    jvm.members = ARENA_ARRAY(scratch, const char *, lowered->functions.count);
    for (uint32_t i = 0; i < lowered->functions.count; i++)
        jvm.members[i] = member_of(scratch, lowered->functions.items[i]);
    bool written = true;
    for (uint32_t i = 0; written && i < lowered->functions.count; i++)
        written = write_method(&jvm, lowered->functions.items[i], diagnostic);
    if (written && !(jvm_add_runtime(&jvm, memory_size) && class_write(&jvm.file, JVM_MEMORY, module->header, out)))
        written = diagnostic_fail(diagnostic, "it has too many constants for a Java class");
    class_free(&jvm.file);
    return written;
}

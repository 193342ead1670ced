/* Removing, rewriting or refusing the instructions, flags and intrinsics that LLVM 13 (typed) or 3.6 (legacy) lacks. */
#include "core/ir/builder.h"
#include "core/text/downgrade/downgrader.h"
#include "core/text/lexer.h"
#include "core/text/spelling.h"
#include "core/text/text.h"

static bool has_word(Span text, const char *word) {
    Lexer lexer = lexer_start(text);
    for (Token token; (token = lexer_next(&lexer)).kind != TOKEN_END;)
        if (token_is_word(token, word))
            return true;
    return false;
}

/* Refuses the attributes that name a pointee type, which would have to agree with the one that the typed pointer is
 * given. */
static void refuse_typed_attributes(Downgrader *downgrader, const Function *function, Span text) {
    static const char *const words[] = {"byval",        "byref",       "sret",      "inalloca",
                                        "preallocated", "elementtype", "swifterror"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (has_word(text, words[i]))
            downgrade_refuse(downgrader, function, "the %s attribute", words[i]);
}

static bool has_intrinsic(Dialect dialect, Intrinsic intrinsic) {
    return dialect == DIALECT_LEGACY ? intrinsic_table[intrinsic].since <= 3 : !intrinsic_is_recent(intrinsic);
}

/* Whether it is llvm.memcpy or the like, in the form of today, which has no alignment parameter. */
static bool lacks_alignment(const Function *function) {
    return intrinsic_table[function->intrinsic].had_alignment && function->arguments.count == 4;
}

static bool is_only_a_hint(const Function *function) { return intrinsic_table[function->intrinsic].droppable; }

static uint32_t flags_of(Dialect dialect, Op op) {
    uint32_t flags = op_table[op].flags & ~(uint32_t)(FLAG_DISJOINT | FLAG_NNEG | FLAG_SAMESIGN);
    if (op == OP_GETELEMENTPTR || op_table[op].class == CLASS_CAST)
        return flags & FLAG_INBOUNDS;
    if (dialect == DIALECT_LEGACY)
        flags &= ~(uint32_t)(op_table[op].class == CLASS_FLOAT_BINARY ? FLAG_REASSOC | FLAG_CONTRACT | FLAG_AFN
                                                                      : FLAGS_FAST_MATH);
    return flags;
}

/* Drops the call's own attributes. A direct call needs none, since those that matter are on the callee too. */
static void downgrade_call(Downgrader *downgrader, Instruction *call) {
    Module *module = downgrader->module;
    const Function *function = call->block->function, *callee = instruction_callee(call);
    Span text = call->opaque ? text_spelling(call) : (Span){0};
    refuse_typed_attributes(downgrader, function, text);
    if (call->traits & (TRAIT_BUNDLES | TRAIT_METADATA) || has_word(text, "addrspace"))
        downgrade_refuse(downgrader, function, "a call with operand bundles, metadata or address spaces");
    if (!callee && (text_calling_convention(text).length || has_word(text, "signext") || has_word(text, "zeroext")))
        downgrade_refuse(downgrader, function, "an indirect call with its own calling convention");
    if (callee && !has_intrinsic(downgrader->dialect, callee->intrinsic))
        downgrade_refuse(downgrader, function, "@%.*s", SPAN_ARGS(callee->value.name));
    call->opaque = false;
    if (downgrader->dialect == DIALECT_LEGACY && callee && lacks_alignment(callee) && call->argument_count == 4) {
        VECTOR_PUSH(module->arena, call->operands, instruction_operand(call, 4));
        call->operands.items[4] = constant_int(module, type_int(&module->types, 32), 1);
        call->argument_count++;
        call->access_type = NULL;
    }
}

static bool has_op(Dialect dialect, const Instruction *instruction) {
    Op op = instruction->op;
    bool is_funclet = op == OP_CATCHSWITCH || op == OP_CATCHPAD || op == OP_CLEANUPPAD;
    if (instruction->opaque && op != OP_FENCE && !instruction_is_call(instruction))
        return op == OP_LANDINGPAD && dialect == DIALECT_TYPED;
    return op != OP_CALLBR && op != OP_PTRTOADDR && (dialect == DIALECT_TYPED || (op != OP_FREEZE && !is_funclet));
}

/* Until LLVM 16 a phi needed an entry, even in a block that nothing branches to. */
static void replace_empty_phi(Module *module, Instruction *phi) {
    phi->op = OP_SELECT;
    VECTOR_PUSH(module->arena, phi->operands, constant_int(module, type_int(&module->types, 1), 1));
    for (int arm = 0; arm < 2; arm++)
        VECTOR_PUSH(module->arena, phi->operands, constant_undef(module, phi->value.type));
}

static void downgrade_instruction(Downgrader *downgrader, Instruction *instruction) {
    Module *module = downgrader->module;
    const Function *callee = instruction_callee(instruction);
    if (instruction->op == OP_DEBUG_RECORD ||
        (instruction->op == OP_CALL && callee &&
         (is_only_a_hint(callee) || (callee->intrinsic == INTRINSIC_ASSUME && instruction->traits & TRAIT_BUNDLES)))) {
        instruction_remove(instruction);
        return;
    }
    if (!has_op(downgrader->dialect, instruction))
        downgrade_refuse(downgrader, instruction->block->function, "%s%.*s",
                         instruction->traits & TRAIT_ATOMIC ? "an atomic " : "this ",
                         SPAN_ARGS(op_table[instruction->op].keyword));
    if (instruction_is_call(instruction))
        downgrade_call(downgrader, instruction);
    if (instruction->op == OP_PHI && !instruction->operands.count)
        replace_empty_phi(module, instruction);
    if (instruction->op == OP_FNEG && downgrader->dialect == DIALECT_LEGACY) {
        Type *type = instruction->value.type;
        VECTOR_PUSH(module->arena, instruction->operands, instruction_operand(instruction, 0));
        instruction->operands.items[0] = constant_float(module, type, -0.0);
        instruction->op = OP_FSUB;
        if (!type_is_float(type_scalar(type)))
            downgrade_refuse(downgrader, instruction->block->function, "this fneg");
    }
    instruction->flags &= flags_of(downgrader->dialect, instruction->op);
    instruction_changed(instruction);
    if (downgrader->dialect == DIALECT_LEGACY && !instruction->opaque)
        instruction->spelling = NULL;
}

/* ".p0" becomes ".p0i8", or goes where the intrinsic was not yet overloaded. */
static void rename_intrinsic(Downgrader *downgrader, Function *function) {
    Module *module = downgrader->module;
    bool overloaded = !intrinsic_table[function->intrinsic].had_no_suffix;
    Buffer name = {0};
    for (Span rest = function->value.name, part; span_next_field(&rest, '.', &part);) {
        const char *letter = memrchr(part.data, 'p', part.length);
        uint64_t space;
        bool is_pointer = letter && (letter == part.data || (letter[-1] >= '0' && letter[-1] <= '9')) &&
                          span_to_number(span_slice(part, (size_t)(letter - part.data) + 1, part.length), &space);
        if (is_pointer && overloaded && intrinsic_is_unmodelled(function->intrinsic) && !function->removed)
            downgrade_refuse(downgrader, NULL, "@%.*s", SPAN_ARGS(function->value.name));
        if (!is_pointer || overloaded)
            buffer_printf(&name, "%s%.*s%s", name.length ? "." : "", SPAN_ARGS(part), is_pointer ? "i8" : "");
    }
    if (!module_find(module, buffer_span(&name)))
        function->value.name = arena_copy(module->arena, buffer_span(&name));
    buffer_free(&name);
}

static void add_alignment_parameter(Module *module, Function *function) {
    Type *const *old = function->signature->fields;
    Type *parameters[] = {old[0], old[1], old[2], type_int(&module->types, 32), old[3]};
    function->signature = type_function(&module->types, function->signature->element, parameters, COUNT_OF(parameters));
    Value *alignment = ARENA_NEW(module->arena, Value);
    *alignment = (Value){.kind = VALUE_ARGUMENT, .id = function->value_count++, .type = parameters[3]};
    VECTOR_PUSH(module->arena, function->arguments, function->arguments.items[3]);
    function->arguments.items[3] = alignment;
}

static void downgrade_function(Downgrader *downgrader, Function *function) {
    const Original *original = function_original(function);
    if (function->frozen)
        downgrade_refuse(downgrader, function, "a function that could not be read (%s)", function->frozen->message);
    for (uint64_t i = 0; original && original->parameters && i < original->type->count; i++)
        refuse_typed_attributes(downgrader, function, original->parameters[i]);
    if (has_word(function->attributes, "prefix") || has_word(function->attributes, "prologue"))
        downgrade_refuse(downgrader, function, "prefix or prologue data");
    if (original && !original->source.length && !is_only_a_hint(function))
        downgrade_refuse(downgrader, NULL, "the undeclared @%.*s", SPAN_ARGS(function->value.name));
    function->spelling = NULL;
    FOR_BLOCKS (block, function) {
        block->spelling = downgrader->dialect == DIALECT_LEGACY ? NULL : block->spelling;
        for (Instruction *instruction = block->first, *next; instruction; instruction = next) {
            next = instruction->next;
            downgrade_instruction(downgrader, instruction);
        }
    }
}

void downgrade_features(Downgrader *downgrader) {
    Module *module = downgrader->module;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->removed)
            downgrade_function(downgrader, module->functions.items[i]);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        Function *function = module->functions.items[i];
        function->removed |= is_only_a_hint(function);
        if (function->intrinsic)
            rename_intrinsic(downgrader, function);
        if (downgrader->dialect == DIALECT_LEGACY && lacks_alignment(function))
            add_alignment_parameter(module, function);
    }
    for (uint32_t i = 0; i < module->globals.count; i++) {
        const Global *global = module->globals.items[i];
        if (!global->initializer && (has_word(global->source, "alias") || has_word(global->source, "ifunc")))
            downgrade_refuse(downgrader, NULL, "the alias @%.*s", SPAN_ARGS(global->value.name));
    }
}

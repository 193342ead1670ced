#include "core/ir/subset.h"

#define INTRINSIC_WORD "intrinsic"

enum { INTRINSIC_BIT = OP_COUNT, MOST_DEPTH = 64 };

static const char *const kind_words[TYPE_OTHER + 1] = {
    [TYPE_HALF] = "half",   [TYPE_BFLOAT] = "bfloat", [TYPE_FLOAT] = "float", [TYPE_DOUBLE] = "double",
    [TYPE_POINTER] = "ptr", [TYPE_VECTOR] = "vector", [TYPE_ARRAY] = "array", [TYPE_STRUCT] = "struct"};

/* No program can do without these, so no list need name them. */
static const uint32_t implied_kinds = 1 << TYPE_VOID | 1 << TYPE_INT | 1 << TYPE_FUNCTION | 1 << TYPE_LABEL;

static Span op_word(uint32_t bit) { return bit == INTRINSIC_BIT ? SPAN(INTRINSIC_WORD) : op_table[bit].keyword; }

/* The subset that leaves out just this; an unlimited one if the word names no type, or no op. */
static Subset only_type(Span word) {
    uint64_t bits;
    for (uint32_t kind = 0; kind < COUNT_OF(kind_words); kind++)
        if (kind_words[kind] && span_is(word, kind_words[kind]))
            return (Subset){.kinds = 1u << kind};
    bool is_int = span_starts_with(word, "i") && span_to_number(span_slice(word, 1, word.length), &bits) && bits &&
                  bits <= WIDE_BITS;
    return (Subset){.widths = is_int ? (Wide)1 << (bits - 1) : 0};
}

static Subset only_op(Span word) {
    for (uint32_t bit = 0; bit <= INTRINSIC_BIT && word.length; bit++)
        if (span_equal(word, op_word(bit)))
            return (Subset){.ops = (Wide)1 << bit};
    return (Subset){0};
}

bool subset_keep_types(Subset *subset, const char *list, Diagnostic *diagnostic) {
    Subset named = {.kinds = implied_kinds};
    for (Span rest = span_of(list), word; span_next_field(&rest, ',', &word);) {
        Subset one = only_type(span_trim(word));
        if (!one.widths && !one.kinds)
            return diagnostic_fail(diagnostic,
                                   "unknown type '%.*s'; the types are i1 to i128, half, bfloat, float, double, ptr, "
                                   "vector, array and struct",
                                   SPAN_ARGS(span_trim(word)));
        named = subset_intersection(named, one);
    }
    *subset = subset_intersection(*subset, (Subset){~named.widths, .kinds = ~named.kinds});
    return true;
}

bool subset_keep_ops(Subset *subset, const char *list, Diagnostic *diagnostic) {
    Wide named = 0;
    for (Span rest = span_of(list), word; span_next_field(&rest, ',', &word); named |= only_op(span_trim(word)).ops)
        if (!only_op(span_trim(word)).ops)
            return diagnostic_fail(diagnostic,
                                   "unknown op '%.*s'; the ops are LLVM's opcodes, such as add, and '" INTRINSIC_WORD
                                   "' for calls of intrinsics",
                                   SPAN_ARGS(span_trim(word)));
    subset->ops |= ~named;
    return true;
}

void subset_write_types(const Subset *subset, Buffer *out) {
    size_t start = out->length;
    for (uint32_t bits = 1; bits <= WIDE_BITS; bits++)
        if (subset_has_width(subset, bits))
            buffer_printf(out, "%si%u", out->length > start ? "," : "", bits);
    for (uint32_t kind = 0; kind < COUNT_OF(kind_words); kind++)
        if (kind_words[kind] && subset_has_kind(subset, kind))
            buffer_printf(out, "%s%s", out->length > start ? "," : "", kind_words[kind]);
}

void subset_write_ops(const Subset *subset, Buffer *out) {
    size_t start = out->length;
    for (uint32_t bit = 0; bit <= INTRINSIC_BIT; bit++)
        if (!(subset->ops >> bit & 1))
            buffer_printf(out, "%s%.*s", out->length > start ? "," : "", SPAN_ARGS(op_word(bit)));
}

bool subset_has_word(const Subset *subset, Span word) {
    Subset one = subset_intersection(only_type(word), only_op(word));
    return !(one.widths & subset->widths) && !(one.kinds & subset->kinds) && !(one.ops & subset->ops);
}

typedef struct {
    const Subset *subset;
    Arena *arena;
    Map admitted; /* the types with members that have been seen, as values */
    Diagnostic *diagnostic;
} Check;

static bool admits_type(Check *check, const Type *type, uint32_t depth) {
    if (type_is_int(type))
        return subset_has_width(check->subset, type->bits) ||
               diagnostic_fail(check->diagnostic, "the type i%u", type->bits);
    if (!subset_has_kind(check->subset, type->kind) || depth > MOST_DEPTH || type->scalable || type->address_space)
        return diagnostic_fail(check->diagnostic, "the type %s",
                               kind_words[type->kind] ? kind_words[type->kind]
                                                      : "of a token, of metadata or of a rare float");
    Span key = {(const char *)&type, sizeof type};
    if (type->kind <= TYPE_POINTER || map_get(&check->admitted, key))
        return true;
    *map_slot(check->arena, &check->admitted, arena_copy(check->arena, key)) = check;
    for (uint64_t i = 0; type->fields && i < type->count; i++)
        if (!admits_type(check, type->fields[i], depth + 1))
            return false;
    return !type->element || admits_type(check, type->element, depth + 1);
}

static bool admits_value_type(Check *check, const Type *type) {
    return !subset_limits_types(check->subset) || admits_type(check, type, 0);
}

static bool admits_memory_type(Check *check, const Type *type) {
    while (type && type->kind == TYPE_ARRAY && subset_has_op(check->subset, OP_GETELEMENTPTR))
        type = type->element;
    return !type || admits_value_type(check, type);
}

static bool admits_instruction(Check *check, const Instruction *instruction);

/* The reader bounds how deeply constants nest. */
static bool admits_expressions(Check *check, const Value *value) {
    for (uint64_t i = 0; value->kind == CONSTANT_AGGREGATE && i < value->type->count; i++)
        if (!admits_expressions(check, as_constant(value)->elements[i]))
            return false;
    if (value->kind == CONSTANT_TEXT && !span_starts_with(value->name, "c\""))
        return diagnostic_fail(check->diagnostic, "a constant that phistress cannot read");
    return value->kind != CONSTANT_EXPRESSION || admits_instruction(check, as_constant(value)->expression);
}

static bool admits_instruction(Check *check, const Instruction *instruction) {
    uint32_t bit = instruction_intrinsic(instruction) && subset_has_op(check->subset, instruction->op)
                       ? INTRINSIC_BIT
                       : instruction->op;
    if (check->subset->ops >> bit & 1)
        return diagnostic_fail(check->diagnostic, "the op %.*s",
                               SPAN_ARGS(bit == OP_UNKNOWN ? SPAN("of an unknown instruction") : op_word(bit)));
    for (uint32_t i = instruction_callee(instruction) != NULL; i < instruction->operands.count; i++)
        if (!admits_value_type(check, instruction_operand(instruction, i)->type) ||
            !admits_expressions(check, instruction_operand(instruction, i)))
            return false;
    return admits_value_type(check, instruction->value.type) && admits_memory_type(check, instruction->access_type);
}

static bool admits_function(Check *check, const Function *function) {
    if (function->frozen)
        return diagnostic_fail(check->diagnostic, "a function that phistress cannot read");
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (instruction, block)
            if (!admits_instruction(check, instruction))
                return false;
    return admits_value_type(check, function->signature);
}

static bool admits_global(Check *check, const Global *global) {
    return admits_value_type(check, global->value.type) && admits_memory_type(check, global->content_type) &&
           (!global->initializer || admits_expressions(check, global->initializer));
}

bool subset_admits(const Subset *subset, const Module *module, Diagnostic *diagnostic) {
    Arena arena = {0};
    Check check = {subset, &arena, .diagnostic = diagnostic};
    bool admits = true;
    for (uint32_t i = 0; subset_is_limited(subset) && admits && i < module->functions.count; i++)
        admits = module->functions.items[i]->removed || admits_function(&check, module->functions.items[i]);
    for (uint32_t i = 0; subset_is_limited(subset) && admits && i < module->globals.count; i++)
        admits = module->globals.items[i]->removed || admits_global(&check, module->globals.items[i]);
    arena_free(&arena);
    return admits;
}

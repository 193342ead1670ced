/* Valid mutations of one instruction. */
#include "mutate/engine/values.h"

#include <ctype.h>

enum { VALUE_ATTEMPTS = 8 };

/* The address of one of the module's globals, as a pointer or an integer; NULL if none suits. */
static Value *any_address(Mutator *mutator, Type *type) {
    Module *module = mutator->module;
    if (!module->globals.count || !mutator_is_modern(mutator))
        return NULL;
    Global *global = CHOICE_IN(mutator->choice, module->globals);
    Value *address = &global->value;
    if (global->removed || !address->name.length || !isalpha((unsigned char)address->name.data[0]) ||
        span_starts_with(address->name, "llvm."))
        return NULL;
    if (type_is_int(type))
        return constant_expression(module, instruction_new(module, NULL, OP_PTRTOINT, type, &address, 1));
    if (type != address->type)
        return NULL;
    Value *operands[] = {address, number_i32(mutator, choice_between(mutator->choice, 1, 16))};
    Instruction *element = instruction_new(module, NULL, OP_GETELEMENTPTR, type, operands, 2);
    element->access_type = type_int(mutator_types(mutator), 8);
    return constant_expression(module, element);
}

/* A constant that was read may equal one of ours in a way that value_equal cannot see: zeroinitializer and <0, 0>. */
static bool surely_differ(const Value *old, const Value *new) {
    bool is_listed = new->kind == CONSTANT_AGGREGATE || new->kind == CONSTANT_ZERO;
    if (is_listed && old->kind >= CONSTANT_ZERO && old->kind != new->kind)
        return old->kind == CONSTANT_UNDEF || old->kind == CONSTANT_POISON;
    return !value_equal(old, new) && !(old->kind == CONSTANT_TEXT && new->kind == CONSTANT_INT);
}

static bool replace_operand(Mutator *mutator, Use use, Values scope) {
    Value *old = use_value(use);
    for (uint32_t i = 0; i < VALUE_ATTEMPTS; i++) {
        Value *new = choice_percent(mutator->choice, 8) ? any_address(mutator, old->type) : NULL;
        new = new ? new : any_value(mutator, scope, old->type);
        if (surely_differ(old, new)) {
            use_set(use, new);
            return true;
        }
    }
    return false;
}

static bool is_entry(Mutator *mutator, Use use) {
    (void)mutator;
    return use.user->op == OP_PHI;
}

static bool is_not_entry(Mutator *mutator, Use use) { return !is_entry(mutator, use); }

/* Along a back edge the scope also gets the phi's siblings, which is how shifts, swaps and self-entries arise. */
bool mutate_change_entry(Mutator *mutator) {
    Use use = pick_use(mutator, is_entry);
    if (!use.user)
        return false;
    Values scope = scope_before(mutator, use_block(use)->last);
    if (block_dominates(mutator_tree(mutator), use.user->block, use_block(use)))
        FOR_PHIS (sibling, use.user->block)
            VECTOR_PUSH(&mutator->scratch, scope, &sibling->value);
    return replace_operand(mutator, use, scope);
}

bool mutate_change_operand(Mutator *mutator) {
    Use use = pick_use(mutator, is_not_entry);
    return use.user && replace_operand(mutator, use, scope_before(mutator, use.user));
}

static bool is_constant(Mutator *mutator, Use use) {
    (void)mutator;
    return as_constant(use_value(use));
}

bool mutate_change_constant(Mutator *mutator) {
    Use use = pick_use(mutator, is_constant);
    if (!use.user)
        return false;
    Wide bits;
    Type *type = use_value(use)->type;
    if (!value_as_int(use_value(use), &bits) || type->bits > WIDE_BITS || choice_percent(mutator->choice, 60))
        return replace_operand(mutator, use, (Values){0});
    const Wide near[] = {bits + 1, bits - 1, ~bits, bits ^ (Wide)1 << choice_below(mutator->choice, type->bits)};
    use_set(use, constant_bits(mutator->module, type, CHOICE_OF(mutator->choice, near)));
    return true;
}

/* Old files spell fadd as add, so the opcode's class alone does not tell whether the operands are integers. */
static bool is_well_typed_binary(const Instruction *instruction) {
    OpClass class = op_table[instruction->op].class;
    const Type *type = type_scalar(instruction->value.type);
    return (class == CLASS_INT_BINARY && type_is_int(type)) || (class == CLASS_FLOAT_BINARY && type_is_float(type));
}

/* The flags that may be toggled: those that every LLVM which reads the file accepts. A newer flag counts only if the
 * instruction has it already. */
static uint32_t changeable_flags(Mutator *mutator, const Instruction *instruction) {
    uint32_t flags = op_table[instruction->op].flags;
    bool is_float = type_is_float(type_scalar(instruction->value.type)),
         is_old = mutator->module->dialect == DIALECT_LEGACY;
    if (instruction->opaque)
        return 0;
    switch (instruction->op) {
    case OP_LOAD:
    case OP_STORE: return FLAG_VOLATILE;
    case OP_GETELEMENTPTR: return FLAG_INBOUNDS | (instruction->flags & FLAG_NUW);
    case OP_FCMP: return is_old ? 0 : flags;
    case OP_PHI:
    case OP_FNEG:
    case OP_SELECT: return is_float && !is_old ? flags : 0;
    case OP_CALL: return 0;
    default: break;
    }
    if (!is_well_typed_binary(instruction) || instruction->op == OP_OR)
        return flags & instruction->flags;
    return is_old ? flags & ~(uint32_t)(FLAG_REASSOC | FLAG_CONTRACT | FLAG_AFN) : flags;
}

static bool has_changeable_flags(Mutator *mutator, Instruction *instruction) {
    return changeable_flags(mutator, instruction);
}

bool mutate_change_flags(Mutator *mutator) {
    Instruction *instruction = pick_instruction(mutator, has_changeable_flags);
    if (!instruction)
        return false;
    instruction->flags ^= choice_set_bit(mutator->choice, changeable_flags(mutator, instruction));
    instruction_changed(instruction);
    return true;
}

/* One of first..last other than `old`, which is among them. */
static uint32_t another_in_range(Choice *choice, uint32_t old, uint32_t first, uint32_t last) {
    uint32_t drawn = choice_between(choice, first, last - 1);
    return drawn < old ? drawn : drawn + 1;
}

static bool is_compare(Mutator *mutator, Instruction *instruction) {
    (void)mutator;
    return op_table[instruction->op].class == CLASS_COMPARE && !instruction->opaque;
}

bool mutate_change_predicate(Mutator *mutator) {
    Instruction *compare = pick_instruction(mutator, is_compare);
    if (!compare)
        return false;
    compare->predicate = compare->op == OP_ICMP
                             ? another_in_range(mutator->choice, compare->predicate, ICMP_EQ, ICMP_SLE)
                             : another_in_range(mutator->choice, compare->predicate, FCMP_FALSE, FCMP_TRUE);
    instruction_changed(compare);
    return true;
}

/* Runs of opcodes that take and give the same types. */
static const struct {
    Op first, last;
} families[] = {
    {OP_ADD, OP_XOR}, {OP_FADD, OP_FREM}, {OP_ZEXT, OP_SEXT}, {OP_FPTOUI, OP_FPTOSI}, {OP_UITOFP, OP_SITOFP}};

static size_t family_of(Op op) {
    size_t family = 0;
    while (family < COUNT_OF(families) && (op < families[family].first || op > families[family].last))
        family++;
    return family;
}

static bool has_relatives(Mutator *mutator, Instruction *instruction) {
    (void)mutator;
    return !instruction->opaque && family_of(instruction->op) < COUNT_OF(families) &&
           (op_table[instruction->op].class == CLASS_CAST || is_well_typed_binary(instruction));
}

bool mutate_change_opcode(Mutator *mutator) {
    Instruction *instruction = pick_instruction(mutator, has_relatives);
    if (!instruction)
        return false;
    size_t family = family_of(instruction->op);
    instruction->op = another_in_range(mutator->choice, instruction->op, families[family].first, families[family].last);
    instruction->flags &= op_table[instruction->op].flags;
    instruction_changed(instruction);
    return true;
}

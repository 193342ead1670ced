/* Probing edits of operands and phi entries. */
#include "mutate/valid/probe/probes.h"

enum { VALUE_ATTEMPTS = 4 };

static bool is_small_int(const Type *type) { return type_is_int(type) && type->bits <= WIDE_BITS; }

/* Sign-extended, so that -1 stays -1 in another width. */
static SignedWide any_own_constant(Mutator *mutator) {
    SignedWide chosen = 0;
    uint32_t seen = 0;
    Wide bits;
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (user, block)
            for (uint32_t i = 0; i < user->operands.count; i++) {
                const Value *operand = instruction_operand(user, i);
                if (value_as_int(operand, &bits) && is_small_int(operand->type) &&
                    choice_below(mutator->choice, ++seen) == 0)
                    chosen = wide_signed(bits, operand->type->bits);
            }
    return chosen;
}

static Wide near_bits(Choice *choice, Wide bits, uint32_t width) {
    Wide sign = (Wide)1 << (width - 1);
    const Wide near[] = {bits + 1, bits + 1, bits + 1, bits - 1, bits - 1, bits - 1, bits + 2, -bits,    2 * bits,
                         0,        1,        ~(Wide)0, sign,     sign - 1, sign + 1, sign - 2, width - 1};
    return CHOICE_OF(choice, near);
}

Value *near_constant(Mutator *mutator, Type *type) {
    if (!is_small_int(type))
        return any_constant(mutator, type);
    Wide bits = (Wide)any_own_constant(mutator);
    if (choice_percent(mutator->choice, 70))
        bits = near_bits(mutator->choice, bits, type->bits);
    return constant_bits(mutator->module, type, bits);
}

static bool is_any_use(Mutator *mutator, Use use) {
    (void)mutator, (void)use;
    return true;
}

static Value *near_value(Mutator *mutator, Values scope, Type *type) {
    bool wants_constant = choice_percent(mutator->choice, is_small_int(type) && type->bits > 1 ? 35 : 8);
    Value *value = wants_constant ? NULL : scope_pick_type(mutator, scope, type);
    return value ? value : near_constant(mutator, type);
}

bool mutate_near_operand(Mutator *mutator) {
    Use use = pick_use(mutator, is_any_use);
    if (!use.user)
        return false;
    Value *old = use_value(use);
    Values scope = scope_before(mutator, place_of_use(use));
    for (uint32_t i = 0; i < VALUE_ATTEMPTS; i++) {
        bool poison = use.user->op == OP_PHI && mutator_is_modern(mutator) && choice_percent(mutator->choice, 6);
        Value *new = poison ? constant_poison(mutator->module, old->type) : near_value(mutator, scope, old->type);
        /* A null pointer or a constant condition only makes the function undefined or the code dead. */
        bool is_dull = as_constant(new) && (old->type->kind == TYPE_POINTER || use.user->op == OP_BR);
        if (!value_equal(old, new) && (!is_dull || use.user->op == OP_PHI)) {
            use_set(use, new);
            return true;
        }
    }
    return false;
}

static bool is_int_constant(Use use) {
    return use_value(use)->kind == CONSTANT_INT && is_small_int(use_value(use)->type);
}

static bool is_case(Use use) { return use.user->op == OP_SWITCH && use.index > 0 && !use.user->opaque; }

static bool has_operand(const Instruction *user, const Value *value) {
    for (uint32_t i = 0; i < user->operands.count; i++)
        if (value_equal(instruction_operand(user, i), value))
            return true;
    return false;
}

/* A case that is spelt as an expression might equal the new one. */
static bool cases_are_numbers(Instruction *dispatch) {
    for (Use use = {dispatch, 1}; use.index < dispatch->operands.count; use.index++)
        if (!is_int_constant(use))
            return false;
    return true;
}

bool mutate_nudge_constant(Mutator *mutator) {
    UseVector found = {0};
    FOR_BLOCKS (block, mutator->function)
        FOR_INSTRUCTIONS (user, block)
            for (Use use = {user, 0}; use.index < user->operands.count; use.index++)
                if (is_int_constant(use) && (is_case(use) || operand_is_free(use)))
                    VECTOR_PUSH(&mutator->scratch, found, use);
    if (!found.count)
        return false;
    Use use = CHOICE_IN(mutator->choice, found);
    Value *old = use_value(use);
    Wide bits = near_bits(mutator->choice, as_constant(old)->bits, old->type->bits);
    Value *new = constant_bits(mutator->module, old->type, bits);
    if (is_case(use) ? has_operand(use.user, new) || !cases_are_numbers(use.user) : value_equal(old, new))
        return false;
    use_set(use, new);
    return true;
}

static bool can_exchange(Use one, Use other) {
    return use_value(one)->type == use_value(other)->type && !value_equal(use_value(one), use_value(other)) &&
           operand_is_free(one) && operand_is_free(other);
}

static void exchange(Use one, Use other) {
    Value *held = use_value(one);
    use_set(one, use_value(other));
    use_set(other, held);
}

/* The last two, so that a select exchanges its arms. */
static bool has_like_operands(Mutator *mutator, Instruction *user) {
    (void)mutator;
    uint32_t count = user->operands.count;
    return user->op != OP_PHI && count >= 2 && can_exchange((Use){user, count - 2}, (Use){user, count - 1});
}

bool mutate_swap_operands(Mutator *mutator) {
    Instruction *user = pick_instruction(mutator, has_like_operands);
    if (user)
        exchange((Use){user, user->operands.count - 2}, (Use){user, user->operands.count - 1});
    return user;
}

static bool is_entry(Mutator *mutator, Use use) {
    (void)mutator;
    return use.user->op == OP_PHI;
}

bool mutate_swap_entries(Mutator *mutator) {
    Use one = pick_use(mutator, is_entry);
    if (!one.user)
        return false;
    const Dominators *tree = mutator_tree(mutator);
    UseVector partners = {0};
    FOR_PHIS (sibling, one.user->block)
        if (can_exchange(one, (Use){sibling, one.index}))
            VECTOR_PUSH(&mutator->scratch, partners, (Use){sibling, one.index});
    for (Use other = {one.user, 0}; other.index < one.user->operands.count; other.index++)
        if (can_exchange(one, other) && value_dominates_use(tree, use_value(one), other) &&
            value_dominates_use(tree, use_value(other), one))
            VECTOR_PUSH(&mutator->scratch, partners, other);
    if (partners.count)
        exchange(one, CHOICE_IN(mutator->choice, partners));
    return partners.count;
}

static bool can_wrap(Mutator *mutator, Use use) {
    const Value *value = use_value(use);
    const Type *scalar = type_scalar(value->type);
    const Instruction *place = place_of_use(use);
    bool suits = is_small_int(scalar) || type_is_float(scalar) ||
                 (value->type->kind == TYPE_POINTER && mutator_is_modern(mutator));
    return suits && value_is_local(value) && value != &place->value && can_insert_before(place);
}

static Value *wrap_in_casts(Mutator *mutator, Builder *builder, Value *value) {
    TypeTable *types = mutator_types(mutator);
    uint32_t bits = type_lane_bits(value->type);
    Type *narrow = type_shaped_like(types, type_int(types, bits / 2), value->type);
    Value *cut = named(build_unary(builder, OP_TRUNC, value, narrow), "cut");
    return build_resize(builder, cut, value->type, choice_percent(mutator->choice, 50));
}

static Value *wrap_in_operation(Mutator *mutator, Builder *builder, Value *value, Value *other) {
    static const Op integer_ops[] = {OP_ADD, OP_ADD, OP_ADD,  OP_SUB,  OP_SUB,  OP_MUL,  OP_AND,  OP_OR,
                                     OP_XOR, OP_SHL, OP_LSHR, OP_ASHR, OP_UDIV, OP_SDIV, OP_UREM, OP_SREM};
    static const Op bool_ops[] = {OP_AND, OP_OR, OP_XOR}, float_ops[] = {OP_FADD, OP_FSUB, OP_FMUL};
    Choice *choice = mutator->choice;
    const Type *scalar = type_scalar(value->type);
    Op op = type_is_float(scalar)  ? CHOICE_OF(choice, float_ops)
            : type_is_bool(scalar) ? CHOICE_OF(choice, bool_ops)
                                   : CHOICE_OF(choice, integer_ops);
    bool reversed = choice_percent(choice, 20);
    Instruction *result = as_instruction(build_binary(builder, op, reversed ? other : value, reversed ? value : other));
    if (mutator->probing && choice_percent(choice, 40))
        result->flags = legal_flags(mutator, result) & (uint32_t)choice_bits(choice);
    return &result->value;
}

static Value *wrap(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    uint32_t kind = choice_below(mutator->choice, 10);
    Value *other = near_value(mutator, scope, value->type);
    Value *condition = scope_pick_type(mutator, scope, type_int(mutator_types(mutator), 1));
    if (kind == 0 && mutator_is_modern(mutator))
        return build_unary(builder, OP_FREEZE, value, value->type);
    if (kind == 1 && condition)
        return build_select(builder, condition, value, other);
    if (value->type->kind == TYPE_POINTER) {
        Type *element = type_int(mutator_types(mutator), 8u << choice_below(mutator->choice, 4));
        return build_element_pointer(builder, element, value, number_i32(mutator, kind < 4 ? -1 : 1));
    }
    if (kind == 2 && type_is_int(type_scalar(value->type)) && type_lane_bits(value->type) > 1)
        return wrap_in_casts(mutator, builder, value);
    return wrap_in_operation(mutator, builder, value, other);
}

bool mutate_wrap_operand(Mutator *mutator) {
    Use use = pick_use(mutator, can_wrap);
    if (!use.user)
        return false;
    Values scope = scope_before(mutator, place_of_use(use));
    Builder builder = builder_before(place_of_use(use));
    use_set(use, named(wrap(mutator, &builder, scope, use_value(use)), "wrapped"));
    return true;
}

#include "mutate/engine/values.h"

enum { SCOPE_SIZE = 48, SCOPE_REACH = 256, MOST_ARGUMENTS = 16, MOST_LISTED_LANES = 16, SINK_REACH = 64 };

/* A terminator's result is left out, since it exists only along one edge. */
Values scope_before(Mutator *mutator, const Instruction *place) {
    const Dominators *tree = mutator_tree(mutator);
    Values scope = {0}, arguments = mutator->function->arguments;
    const Block *block = place->block;
    Instruction *each = place->previous;
    for (uint32_t seen = 0; block && seen < SCOPE_REACH && scope.count < SCOPE_SIZE; seen++) {
        if (each) {
            if (value_is_free(mutator->function, &each->value))
                VECTOR_PUSH(&mutator->scratch, scope, &each->value);
            each = each->previous;
        } else if ((block = dominators_reach(tree, block) ? tree->nodes[block->id].parent : NULL)) {
            each = block->last->previous;
        }
    }
    for (uint32_t i = 0; i < arguments.count && i < MOST_ARGUMENTS; i++)
        if (value_is_free(mutator->function, arguments.items[i]))
            VECTOR_PUSH(&mutator->scratch, scope, arguments.items[i]);
    return scope;
}

static Value *pick_matching(Mutator *mutator, Values scope, const Type *type, bool (*fits)(const Type *)) {
    Value *chosen = NULL;
    uint32_t seen = 0;
    for (uint32_t i = 0; i < scope.count; i++) {
        const Type *own = scope.items[i]->type;
        if ((fits ? fits(own) : own == type) && choice_below(mutator->choice, ++seen) == 0)
            chosen = scope.items[i];
    }
    return chosen;
}

Value *scope_pick(Mutator *mutator, Values scope, bool (*fits)(const Type *)) {
    return pick_matching(mutator, scope, NULL, fits);
}

Value *scope_pick_type(Mutator *mutator, Values scope, const Type *type) {
    return pick_matching(mutator, scope, type, NULL);
}

Value *any_value(Mutator *mutator, Values scope, Type *type) {
    Value *value = choice_percent(mutator->choice, 75) ? scope_pick_type(mutator, scope, type) : NULL;
    return value ? value : any_constant(mutator, type);
}

static Wide any_bits(Choice *choice, uint32_t width) {
    Wide sign = (Wide)1 << (width - 1), power = (Wide)1 << choice_below(choice, width);
    Wide small = choice_skewed(choice, 0, 255), random = choice_bits(choice);
    const Wide candidates[] = {0, 1, ~(Wide)0, sign, sign - 1, power, power - 1, width, small, small, -small, random};
    return CHOICE_OF(choice, candidates);
}

static Value *any_scalar(Mutator *mutator, Type *type) {
    static const double floats[] = {0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 3.0, -8.0, 0.25, 4096.0};
    if (type_is_int(type) && type->bits <= WIDE_BITS)
        return constant_bits(mutator->module, type, any_bits(mutator->choice, type->bits));
    if (type_is_float(type))
        return constant_float(mutator->module, type, CHOICE_OF(mutator->choice, floats));
    return constant_zero(mutator->module, type);
}

Value *any_constant(Mutator *mutator, Type *type) {
    uint32_t kind = choice_below(mutator->choice, 16);
    if (kind == 0 && mutator_is_modern(mutator))
        return constant_poison(mutator->module, type);
    if (kind <= 1 && !mutator->probing)
        return constant_undef(mutator->module, type);
    if (type->kind != TYPE_VECTOR || type->scalable || type->count > MOST_LISTED_LANES)
        return any_scalar(mutator, type);
    Value *lanes[MOST_LISTED_LANES];
    for (uint64_t i = 0; i < type->count; i++)
        lanes[i] = i && kind % 2 ? lanes[0] : any_scalar(mutator, type->element);
    return constant_aggregate(mutator->module, type, lanes);
}

void fill_entries(Mutator *mutator, Values scope, const Edge *edge) {
    FOR_PHIS (phi, edge->to) {
        Type *type = phi->value.type;
        if (!phi_incoming(phi, edge))
            phi_set(phi, edge,
                    type_is_plain(type) ? any_value(mutator, scope, type) : constant_undef(mutator->module, type));
    }
}

bool feed_user(Mutator *mutator, Instruction *from, Value *value) {
    UseVector uses = {0};
    for (uint32_t seen = 0; from && seen < SINK_REACH; from = from->next, seen++)
        for (Use use = {from, 0}; use.index < from->operands.count; use.index++)
            if (use_value(use)->type == value->type && operand_is_free(use))
                VECTOR_PUSH(&mutator->scratch, uses, use);
    if (uses.count)
        use_set(CHOICE_IN(mutator->choice, uses), value);
    return uses.count;
}

static bool decides_branch(const Instruction *definition) {
    const Instruction *branch = block_terminator(definition->block);
    if (!branch || !is_plain_branch(branch) || !branch->operands.count)
        return false;
    const Instruction *test = as_instruction(instruction_operand(branch, 0));
    return test == definition ||
           (test && test->op == OP_ICMP &&
            (instruction_operand(test, 0) == &definition->value || instruction_operand(test, 1) == &definition->value));
}

/* An integer that is unlikely to be undef or poison. For a compiler, any frozen integer would do. But the interpreter
 * gives up at a branch that depends on frozen undef, and the mutant would then have no known answer. */
static Value *pick_seldom_undefined(Mutator *mutator, Values scope) {
    Values found = {0};
    for (uint32_t i = 0; i < scope.count; i++) {
        const Instruction *definition = as_instruction(scope.items[i]);
        const Type *type = scope.items[i]->type;
        if (type_is_int(type) && type->bits >= 8 && type->bits <= 64 &&
            (!definition || definition->flags & FLAG_VOLATILE || decides_branch(definition)))
            VECTOR_PUSH(&mutator->scratch, found, scope.items[i]);
    }
    return found.count ? CHOICE_IN(mutator->choice, found) : NULL;
}

/* An i32 that is not undef or poison. Without freeze, only constants are sure not to be. A volatile load of our own
 * would hide more, but would break a promise such as memory(none) on the function or on its callers. */
static Value *build_defined(Mutator *mutator, Builder *builder, Values scope) {
    Value *value = mutator_is_modern(mutator) ? pick_seldom_undefined(mutator, scope) : NULL;
    if (!value) {
        Value *start = number_i32(mutator, choice_below(mutator->choice, 1000));
        return named(build_binary_int(builder, OP_ADD, start, choice_below(mutator->choice, 1000)), "opaque");
    }
    value = named(build_unary(builder, OP_FREEZE, value, value->type), "opaque");
    Value *resized = build_resize(builder, value, mutator_i32(mutator), false);
    return named(resized, "opaque");
}

/* x * (x + 1) is even, and a square is 0, 1 or 4 modulo 8, however the product wraps. */
static Value *build_known_compare(Mutator *mutator, Builder *builder, Value *number, bool truth) {
    bool even = choice_percent(mutator->choice, 40);
    Value *factor = even ? named(build_binary_int(builder, OP_ADD, number, 1), "opaque.next") : number;
    Value *product = named(build_binary(builder, OP_MUL, number, factor), "opaque.product");
    Value *rest = named(build_binary_int(builder, OP_AND, product, even ? 1 : 7), "opaque.rest");
    return named(build_compare_int(builder, truth ? ICMP_NE : ICMP_EQ, rest, even ? 1 : 5), truth ? "always" : "never");
}

Value *build_truth(Mutator *mutator, Builder *builder, Values scope, bool truth) {
    if (choice_percent(mutator->choice, 10))
        return constant_bits(mutator->module, type_int(mutator_types(mutator), 1), truth);
    return build_known_compare(mutator, builder, build_defined(mutator, builder, scope), truth);
}

Value *build_disguised(Mutator *mutator, Builder *builder, Values scope, int64_t number) {
    Value *other = build_defined(mutator, builder, scope);
    Value *always = build_known_compare(mutator, builder, other, true);
    return named(build_select(builder, always, number_i32(mutator, number), other), "known");
}

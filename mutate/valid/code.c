/* Valid mutations that add and delete instructions. */
#include "mutate/valid/code.h"

enum { MOST_NEW_STEPS = 4, MOST_NEW_PHIS = 4, SINK_REACH = 64, LONGEST_PHI_GROUP = 2000 };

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

/* Each of these makes a value of the same type as `value`, from it and the scope. */
typedef Value *Step(Mutator *mutator, Builder *builder, Values scope, Value *value);

static bool is_number(const Type *type) { return type_is_int(type) || type_is_float(type); }

static Value *step_binary(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    Op op = type_is_int(type_scalar(value->type)) ? choice_between(mutator->choice, OP_ADD, OP_XOR)
                                                  : choice_between(mutator->choice, OP_FADD, OP_FREM);
    return build_binary(builder, op, value, any_value(mutator, scope, value->type));
}

static Value *step_select(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    Value *left = scope_pick(mutator, scope, is_number);
    left = left ? left : number_i32(mutator, 0);
    Predicate predicate = type_is_int(left->type) ? choice_between(mutator->choice, ICMP_EQ, ICMP_SLE)
                                                  : choice_between(mutator->choice, FCMP_OEQ, FCMP_UNE);
    Value *condition = named(build_compare(builder, predicate, left, any_value(mutator, scope, left->type)), "new");
    return build_select(builder, condition, value, any_value(mutator, scope, value->type));
}

static Value *step_casts(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    TypeTable *types = mutator_types(mutator);
    Type *type = value->type,
         *other = type_shaped_like(types, type_int(types, choice_skewed(mutator->choice, 1, 128)), type);
    if (other == type)
        return step_binary(mutator, builder, scope, value);
    bool is_signed = choice_percent(mutator->choice, 50), is_int = type_is_int(type_scalar(type));
    Value *cast = is_int ? build_resize(builder, value, other, is_signed)
                         : build_unary(builder, is_signed ? OP_FPTOSI : OP_FPTOUI, value, other);
    Value *changed = named(step_binary(mutator, builder, scope, named(cast, "new")), "new");
    return is_int ? build_resize(builder, changed, type, is_signed)
                  : build_unary(builder, is_signed ? OP_SITOFP : OP_UITOFP, changed, type);
}

static Value *step_lanes(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    Type *type = value->type;
    if (type->kind == TYPE_VECTOR) {
        uint32_t lane = choice_below(mutator->choice, (uint32_t)type->count + !type->count);
        return build_insert(builder, value, any_value(mutator, scope, type->element), lane);
    }
    uint32_t lanes = choice_between(mutator->choice, 1, 8), lane = choice_below(mutator->choice, lanes);
    Value *vector = any_value(mutator, scope, type_vector(mutator_types(mutator), type, lanes));
    vector = named(build_insert(builder, vector, value, lane), "new");
    return build_extract(builder, named(step_binary(mutator, builder, scope, vector), "new"), lane);
}

static Value *step_freeze(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    if (!mutator_is_modern(mutator))
        return step_select(mutator, builder, scope, value);
    return build_unary(builder, OP_FREEZE, value, value->type);
}

static Value *step_intrinsic(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    if (!mutator_is_modern(mutator) || !type_is_int(value->type))
        return step_binary(mutator, builder, scope, value);
    Intrinsic intrinsic = choice_between(mutator->choice, INTRINSIC_SMIN, INTRINSIC_USUB_SAT);
    Value *arguments[] = {value, any_value(mutator, scope, value->type)};
    return build_intrinsic(builder, intrinsic, value->type, arguments, 2);
}

static bool is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }

static Value *step_memory(Mutator *mutator, Builder *builder, Values scope, Value *value) {
    Value *pointer = mutator_is_modern(mutator) ? scope_pick(mutator, scope, is_pointer) : NULL;
    if (!pointer)
        return step_select(mutator, builder, scope, value);
    Instruction *store = build_store(builder, value, pointer, 1);
    store->flags = choice_percent(mutator->choice, 50) ? FLAG_VOLATILE : 0;
    return build_load(builder, value->type, scope_pick(mutator, scope, is_pointer), 1);
}

static bool can_compute_before(Mutator *mutator, Use use) {
    (void)mutator;
    return use.user->op == OP_PHI ? is_plain_branch(use_block(use)->last) : can_insert_before(use.user);
}

bool mutate_insert_code(Mutator *mutator) {
    static Step *const numeric[] = {step_binary, step_binary, step_binary,    step_select, step_casts,
                                    step_lanes,  step_freeze, step_intrinsic, step_memory};
    static Step *const general[] = {step_select, step_freeze};
    Use use = pick_use(mutator, can_compute_before);
    if (!use.user)
        return false;
    Builder builder = builder_before(use.user->op == OP_PHI ? use_block(use)->last : use.user);
    Values scope = scope_before(mutator, builder.before);
    Value *value = use_value(use);
    for (uint32_t count = choice_skewed(mutator->choice, 1, MOST_NEW_STEPS); count; count--) {
        Step *step = is_number(type_scalar(value->type)) ? CHOICE_OF(mutator->choice, numeric)
                                                         : CHOICE_OF(mutator->choice, general);
        value = named(step(mutator, &builder, scope, value), "new");
        VECTOR_PUSH(&mutator->scratch, scope, value);
    }
    use_set(use, value);
    return true;
}

static bool follows_a_join(Mutator *mutator, Use use) {
    (void)mutator;
    uint32_t ways = use.user->block->predecessors.count;
    return use.user->op != OP_PHI && ways > 0 && ways <= LONGEST_PHI_GROUP;
}

/* The phis have one type, so along a back edge they can feed each other. */
bool mutate_insert_phi(Mutator *mutator) {
    Use use = pick_use(mutator, follows_a_join);
    if (!use.user)
        return false;
    mutator_tree(mutator);
    Block *block = use.user->block;
    Values phis = {0};
    for (uint32_t count = choice_skewed(mutator->choice, 1, MOST_NEW_PHIS); count; count--)
        VECTOR_PUSH(&mutator->scratch, phis, &phi_new(block, NULL, use_value(use)->type, SPAN("new.phi"))->value);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Edge *edge = block->predecessors.items[i];
        bool among_themselves = block_dominates(mutator_tree(mutator), block, edge->from);
        among_themselves &= choice_percent(mutator->choice, 60);
        fill_entries(mutator, among_themselves ? phis : scope_before(mutator, edge->from->last), edge);
    }
    for (uint32_t i = 0; i < phis.count; i++) {
        if (i == 0)
            use_set(use, phis.items[i]);
        else
            feed_user(mutator, block_first_non_phi(block), phis.items[i]);
    }
    return true;
}

static bool can_delete(Mutator *mutator, Instruction *instruction) {
    const Function *callee = instruction_callee(instruction);
    OpClass class = op_table[instruction->op].class;
    if (class == CLASS_TERMINATOR || class == CLASS_PAD || instruction->op == OP_ALLOCA ||
        instruction->op >= OP_DEBUG_RECORD || instruction->flags & FLAG_MUSTTAIL ||
        (callee && callee->intrinsic == INTRINSIC_UNKNOWN))
        return false;
    if (instruction->op == OP_CALL && instruction->operands.count > instruction->argument_count + 1)
        return false; /* an operand bundle may tie it to a token */
    return instruction->value.type->kind == TYPE_VOID || value_is_free(mutator->function, &instruction->value);
}

static bool all_uses_are_free(UseList uses) {
    for (uint32_t i = 0; i < uses.count; i++)
        if (!is_debug_note(uses.items[i].user) && !operand_is_free(uses.items[i]))
            return false;
    return true;
}

bool mutate_delete_code(Mutator *mutator) {
    Instruction *doomed = pick_instruction(mutator, can_delete);
    if (!doomed)
        return false;
    Uses all = uses_build(&mutator->scratch, mutator->function);
    UseList uses = uses_of(&all, &doomed->value);
    if (!all_uses_are_free(uses))
        return false;
    Value *other = uses.count ? any_value(mutator, scope_before(mutator, doomed), doomed->value.type) : NULL;
    for (uint32_t i = 0; i < uses.count; i++)
        use_set(uses.items[i], other);
    instruction_remove(doomed);
    return true;
}

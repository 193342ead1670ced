/* Narrowing one integer type throughout a function. Instructions that must keep the old type, such as calls, get casts
 * around them. */
#include "core/text/unmodelled.h"
#include "mutate/valid/probe/probes.h"

typedef struct {
    Mutator *mutator;
    Type *wide, *narrow;
} Narrowing;

static bool is_resize(const Instruction *each) { return each->op >= OP_TRUNC && each->op <= OP_SEXT; }

/* Whether the instruction can simply work on the narrow type. */
static bool follows(const Narrowing *narrowing, const Instruction *each) {
    Op op = each->op;
    if (op == OP_LOAD || op == OP_STORE)
        return !each->opaque && narrowing->narrow->bits % 8 == 0;
    if (op == OP_GETELEMENTPTR)
        return each->operands.count == 2 && !each->opaque;
    return op_table[op].class == CLASS_INT_BINARY || is_resize(each) || op == OP_ICMP || op == OP_PHI ||
           op == OP_SELECT || op == OP_FREEZE || op == OP_RET || op == OP_SWITCH;
}

/* The limits of the wide type and their neighbours become those of the narrow one, as does its width. */
static Value *narrow_constant(const Narrowing *narrowing, const Value *old) {
    Module *module = narrowing->mutator->module;
    uint32_t from = narrowing->wide->bits, to = narrowing->narrow->bits;
    Wide bits;
    if (!value_as_int(old, &bits))
        return &constant_new(module, old->kind, narrowing->narrow)->value;
    if ((bits >> (from - 1) ^ bits >> (from - 2)) & 1)
        bits = (bits & wide_mask(to - 1)) | (bits >> (from - 1)) << (to - 1);
    else if (bits == from || bits == from - 1)
        bits -= from - to;
    return constant_bits(module, narrowing->narrow, bits);
}

static bool cases_stay_apart(const Narrowing *narrowing, const Instruction *dispatch) {
    bool taken[1 << 8] = {0};
    for (uint32_t i = 1; i < dispatch->operands.count; i++) {
        uint8_t low = (uint8_t)as_constant(narrow_constant(narrowing, instruction_operand(dispatch, i)))->bits;
        if (taken[low])
            return false;
        taken[low] = true;
    }
    return true;
}

static bool can_narrow_instruction(const Narrowing *narrowing, Instruction *each) {
    bool gives = each->value.type == narrowing->wide, takes = false;
    for (uint32_t i = 0; i < each->operands.count; i++) {
        const Value *operand = instruction_operand(each, i);
        takes |= operand->type == narrowing->wide;
        if (operand == &narrowing->mutator->function->value ||
            (operand->type == narrowing->wide && operand->kind >= CONSTANT_AGGREGATE))
            return false;
    }
    if (each->flags & FLAG_MUSTTAIL || instruction_is_debug(each))
        return false;
    if (!gives && !takes)
        return true;
    if (follows(narrowing, each))
        return !each->opaque && !span_find(each->trailer, "!range") &&
               (each->op != OP_SWITCH || cases_stay_apart(narrowing, each));
    return op_table[each->op].class != CLASS_TERMINATOR && can_insert_before(each) && can_insert_before(each->next);
}

/* An internal function has callers, which would be left with the old signature. */
static bool can_narrow(const Narrowing *narrowing) {
    const Function *function = narrowing->mutator->function;
    if (span_find(function->linkage, "range(") || span_find(function->linkage, "internal") ||
        span_find(function->linkage, "private") || function->signature->variadic)
        return false;
    for (uint32_t i = 0; i < function->arguments.count; i++)
        if (span_find(text_parameter_attributes(function, i), "range("))
            return false;
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            if (!can_narrow_instruction(narrowing, each))
                return false;
    return true;
}

/* A cast between types that are now equal stays, as a bitcast, so that its uses need no change. */
static void mend_resize(Instruction *cast) {
    uint32_t from = type_lane_bits(instruction_operand(cast, 0)->type), to = type_lane_bits(cast->value.type);
    Op op = from == to ? OP_BITCAST : from > to ? OP_TRUNC : cast->op == OP_TRUNC ? OP_SEXT : cast->op;
    cast->flags = op == cast->op ? cast->flags : 0;
    cast->op = op;
}

static Type *narrowed(const Narrowing *narrowing, Type *type) {
    return type == narrowing->wide ? narrowing->narrow : type;
}

static void narrow_signature(const Narrowing *narrowing) {
    Function *function = narrowing->mutator->function;
    Type **parameters = ARENA_ARRAY(&narrowing->mutator->scratch, Type *, function->arguments.count);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        parameters[i] = function->arguments.items[i]->type = narrowed(narrowing, function->arguments.items[i]->type);
    function->signature =
        type_function(mutator_types(narrowing->mutator), narrowed(narrowing, function->signature->element), parameters,
                      function->arguments.count);
}

/* `stand_ins` has, by id, the narrow value that replaces each wide one. */
static void narrow_operands(const Narrowing *narrowing, Instruction *user, Value *const *stand_ins) {
    bool is_following = follows(narrowing, user), changed = stand_ins[user->value.id] == &user->value;
    Builder builder = builder_before(user);
    for (Use use = {user, 0}; use.index < user->operands.count; use.index++) {
        Value *old = use_value(use), *new = value_is_local(old) ? stand_ins[old->id] : NULL;
        if (is_following && as_constant(old) && old->type == narrowing->wide)
            new = narrow_constant(narrowing, old);
        if (new)
            use_set(use, is_following ? new : named(build_resize(&builder, new, narrowing->wide, true), "widened"));
        changed |= new &&is_following;
    }
    if (user->op == OP_GETELEMENTPTR && is_following && user->access_type == narrowing->wide &&
        narrowing->narrow->bits % 8 == 0) {
        user->access_type = narrowing->narrow;
        changed = true;
    }
    if (changed && (user->op == OP_LOAD || user->op == OP_STORE) && narrowing->narrow->bits / 8 < user->alignment &&
        (user->op == OP_LOAD ? user->value.type : instruction_operand(user, 0)->type) == narrowing->narrow)
        user->alignment = narrowing->narrow->bits / 8;
    if (changed && is_resize(user))
        mend_resize(user);
    if (changed)
        instruction_changed(user);
}

static void narrow_function(const Narrowing *narrowing) {
    Mutator *mutator = narrowing->mutator;
    Function *function = mutator->function;
    Value **stand_ins = ARENA_ARRAY(&mutator->scratch, Value *, function->value_count);
    Instructions old = {0};
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block)
            VECTOR_PUSH(&mutator->scratch, old, each);
    for (uint32_t i = 0; i < function->arguments.count; i++)
        if (function->arguments.items[i]->type == narrowing->wide)
            stand_ins[function->arguments.items[i]->id] = function->arguments.items[i];
    narrow_signature(narrowing);
    for (uint32_t i = 0; i < old.count; i++) {
        Value *value = &old.items[i]->value;
        if (value->type != narrowing->wide)
            continue;
        if (follows(narrowing, old.items[i])) {
            value->type = narrowing->narrow;
            stand_ins[value->id] = value;
        } else {
            Builder builder = builder_before(old.items[i]->next);
            stand_ins[value->id] = named(build_resize(&builder, value, narrowing->narrow, true), "narrowed");
        }
    }
    for (uint32_t i = 0; i < old.count; i++)
        narrow_operands(narrowing, old.items[i], stand_ins);
}

static bool gives_wide_int(Mutator *mutator, Instruction *each) {
    (void)mutator;
    return type_is_int(each->value.type) && each->value.type->bits >= 16 && each->value.type->bits <= WIDE_BITS;
}

bool mutate_narrow_type(Mutator *mutator) {
    static const uint32_t widths[] = {8, 8, 8, 8, 4, 3};
    const Instruction *model = mutator_is_modern(mutator) ? pick_instruction(mutator, gives_wide_int) : NULL;
    if (!model)
        return false;
    Narrowing narrowing = {mutator, model->value.type,
                           type_int(mutator_types(mutator), CHOICE_OF(mutator->choice, widths))};
    if (!can_narrow(&narrowing))
        return false;
    narrow_function(&narrowing);
    return true;
}

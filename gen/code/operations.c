/* Computing one value from another. Each function weights the table of operations afresh, and then draws from decks:
 * short arrays in which each operation appears in proportion to its weight. */
#include "gen/code/code.h"
#include "gen/subset.h"
#include "mutate/valid/compute/idioms.h"

enum { HOTTEST_CALL = 40 }; /* no call goes in a block that runs more often; the case would be slow */

static Value *apply(Gen *gen, Op op, Value *value, Value *other) {
    if (gen_percent(gen, as_constant(other) ? 8 : 35))
        return build_binary(&gen->at, op, other, value);
    return build_binary(&gen->at, op, value, other);
}

static Value *apply_any(Gen *gen, const Op *ops, uint32_t count, Value *value, uint32_t depth) {
    Op op = ops[gen_below(gen, count)];
    Value *other = code_operand(gen, value->type, depth);
    return apply(gen, op, value, other == value && op != OP_MUL ? code_constant(gen, value->type) : other);
}

static Value *add(Gen *gen, Value *value, uint32_t depth) {
    return apply_any(gen, (const Op[]){OP_ADD, OP_ADD, OP_SUB}, 3, value, depth);
}

static Value *multiply(Gen *gen, Value *value, uint32_t depth) {
    return apply_any(gen, (const Op[]){OP_MUL}, 1, value, depth);
}

static Value *logic(Gen *gen, Value *value, uint32_t depth) {
    return apply_any(gen, (const Op[]){OP_XOR, OP_XOR, OP_AND, OP_OR}, 4, value, depth);
}

static Value *shift(Gen *gen, Value *value, uint32_t depth) {
    static const Op ops[] = {OP_SHL, OP_LSHR, OP_ASHR};
    uint32_t bits = type_scalar(value->type)->bits;
    Value *amount = gen_int(gen, value->type, gen_skewed(gen, 1, bits - 1));
    if (bits <= 64 && gen_percent(gen, 30))
        amount = build_binary_int(&gen->at, OP_AND, code_pick(gen, value->type), mask_below(bits));
    Value *shifted = build_binary(&gen->at, GEN_OF(gen, ops), value, amount);
    return gen_percent(gen, 40) ? apply(gen, OP_XOR, shifted, code_operand(gen, value->type, depth)) : shifted;
}

/* Divides by a positive number. Integers wider than 64 bits are not divided, since that needs a runtime library. */
static Value *divide(Gen *gen, Value *value, uint32_t depth) {
    static const Op ops[] = {OP_UDIV, OP_SDIV, OP_UREM, OP_SREM};
    uint32_t bits = type_scalar(value->type)->bits, most = bits > 8 ? 255 : (1u << (bits - 1)) - 1;
    (void)depth;
    if (bits > 64)
        return NULL;
    Value *divisor = gen_int(gen, value->type, gen_skewed(gen, most > 1 ? 2 : 1, most));
    if (gen_percent(gen, 35)) {
        Value *masked = build_binary_int(&gen->at, OP_AND, code_pick(gen, value->type), most);
        divisor = build_binary_int(&gen->at, OP_OR, masked, 1);
    }
    return build_binary(&gen->at, GEN_OF(gen, ops), value, divisor);
}

/* A condition that a select of `value` can take. */
static Value *condition_for(Gen *gen, Value *value, uint32_t depth) {
    Value *subject = gen_percent(gen, 40) ? value : code_recent(gen);
    if (subject->type->kind == TYPE_VECTOR && subject->type != value->type)
        subject = code_convert(gen, subject, subject->type->element);
    return code_compare(gen, subject, depth);
}

static Value *choose(Gen *gen, Value *value, uint32_t depth) {
    Value *other = code_operand(gen, value->type, depth);
    if (other == value)
        other = code_constant(gen, value->type);
    Value *condition = condition_for(gen, value, 0);
    if (gen_percent(gen, 50))
        return build_select(&gen->at, condition, value, other);
    return build_select(&gen->at, condition, other, value);
}

static Value *extreme(Gen *gen, Value *value, uint32_t depth) {
    static const Predicate ordered[] = {FCMP_OLT, FCMP_OGT, FCMP_OLE, FCMP_UGT, FCMP_ULT};
    Value *other = code_operand(gen, value->type, depth);
    Predicate predicate =
        type_is_float(type_scalar(value->type)) ? GEN_OF(gen, ordered) : gen_between(gen, ICMP_UGT, ICMP_SLE);
    return build_select(&gen->at, build_compare(&gen->at, predicate, value, other), value, other);
}

static Value *count_if(Gen *gen, Value *value, uint32_t depth) {
    Value *condition = code_compare(gen, code_pick(gen, value->type), depth);
    Value *step = build_resize(&gen->at, condition, value->type, gen_percent(gen, 40));
    return apply(gen, gen_percent(gen, 70) ? OP_ADD : OP_XOR, value, step);
}

/* Through another type and back: widening arithmetic, truncated recurrences, conversions. */
static Value *detour(Gen *gen, Value *value, uint32_t depth) {
    Type *scalar = gen_percent(gen, 50) ? code_element_type(gen, true) : type_scalar(code_type(gen));
    if (!type_is_int(scalar) && !type_is_computable_float(scalar))
        scalar = gen->i64;
    Value *there = code_convert(gen, value, type_shaped_like(&gen->module->types, scalar, value->type));
    if (depth || there == value || gen_percent(gen, 50))
        there = depth ? code_derive(gen, there, depth - 1) : code_nudge(gen, there);
    return code_convert(gen, there, value->type);
}

static Value *idiom(Gen *gen, Value *value, uint32_t depth) {
    if (type_scalar(value->type)->bits < 4)
        return add(gen, value, depth);
    Value *other = code_operand(gen, value->type, depth);
    uint32_t most_bits = gen_has(gen, FEATURE_WIDE_INTS) ? 128 : 64;
    bool may_widen = subset_takes_width(&gen->subset, 2 * type_scalar(value->type)->bits);
    return build_idiom(&gen->at, &gen->choice, value, other, may_widen ? most_bits : 0);
}

static Value *freeze(Gen *gen, Value *value, uint32_t depth) {
    (void)depth;
    return build_unary(&gen->at, OP_FREEZE, value, value->type);
}

/* The short-circuit forms of `and` and `or` are selects. */
static Value *bool_logic(Gen *gen, Value *value, uint32_t depth) {
    static const Op ops[] = {OP_AND, OP_OR, OP_XOR, OP_XOR};
    Type *type = type_shaped_like(&gen->module->types, code_element_type(gen, false), value->type);
    Value *other =
        gen_percent(gen, 60) ? code_compare(gen, code_pick(gen, type), 0) : code_operand(gen, value->type, depth);
    switch (gen_below(gen, 5)) {
    case 0: return build_select(&gen->at, value, other, gen_int(gen, value->type, 0));
    case 1: return build_select(&gen->at, value, gen_int(gen, value->type, 1), other);
    default: return apply(gen, GEN_OF(gen, ops), value, other);
    }
}

static Value *float_add(Gen *gen, Value *value, uint32_t depth) {
    return apply_any(gen, (const Op[]){OP_FADD, OP_FADD, OP_FSUB}, 3, value, depth);
}

/* Multiplies or divides, and in a loop then adds a constant. That keeps the value from decaying into the subnormals,
 * which some targets flush to zero. */
static Value *float_scale(Gen *gen, Value *value, uint32_t depth) {
    static const double factors[] = {0.5, -0.5, 0.75, 1.25, -1.0, 2.0, 3.0};
    Value *factor = constant_float(gen->module, value->type, GEN_OF(gen, factors));
    if (gen->weight == 1 && gen_percent(gen, 40))
        factor = code_operand(gen, value->type, depth);
    Value *scaled = build_binary(&gen->at, gen_percent(gen, 75) ? OP_FMUL : OP_FDIV, value, factor);
    if (gen->weight == 1 && gen_percent(gen, 50))
        return scaled;
    return build_binary_int(&gen->at, OP_FADD, scaled, gen_between(gen, 1, 9));
}

static Value *float_negate(Gen *gen, Value *value, uint32_t depth) {
    (void)depth;
    return build_unary(&gen->at, OP_FNEG, value, value->type);
}

/* A call of one of the case's other functions; `value` goes in where a parameter can take it. */
static Value *call(Gen *gen, Value *value, uint32_t depth) {
    if (!gen->callees.count || gen->weight > HOTTEST_CALL)
        return NULL;
    Function *callee = CHOICE_IN(&gen->choice, gen->callees);
    Value *arguments[8];
    for (uint32_t i = 0; i < callee->arguments.count; i++) {
        Type *type = callee->arguments.items[i]->type;
        arguments[i] = i == 1 ? code_convert(gen, value, type) : code_operand(gen, type, depth);
    }
    return code_convert(gen, code_keep(gen, build_call(&gen->at, callee, arguments)), value->type);
}

enum { INTS = 1 << FAMILY_INT, BOOLS = 1 << FAMILY_BOOL, FLOATS = 1 << FAMILY_FLOAT, OTHERS = 1 << FAMILY_OTHER };
enum { EVERY = INTS | BOOLS | FLOATS | OTHERS, ALWAYS = FEATURE_COUNT };

typedef struct {
    Value *(*derive)(Gen *gen, Value *value, uint32_t depth); /* NULL, with nothing built, if it cannot be done here */
    uint8_t families, feature;
    uint8_t weight, plain_weight;
} Derivation;

static const Derivation operations[] = {
    {add, INTS, ALWAYS, 10, 6},
    {multiply, INTS, ALWAYS, 3, 0},
    {logic, INTS, ALWAYS, 6, 0},
    {shift, INTS, ALWAYS, 4, 0},
    {idiom, INTS, ALWAYS, 3, 0},
    {count_if, INTS, ALWAYS, 2, 1},
    {extreme, INTS | FLOATS, ALWAYS, 2, 0},
    {detour, INTS | FLOATS, ALWAYS, 3, 0},
    {choose, EVERY, ALWAYS, 4, 0},
    {bool_logic, BOOLS, ALWAYS, 12, 1},
    {float_add, FLOATS, ALWAYS, 10, 1},
    {float_scale, FLOATS, ALWAYS, 6, 0},
    {float_negate, FLOATS, ALWAYS, 1, 0},
    {code_member, OTHERS, ALWAYS, 10, 1},
    {divide, INTS, FEATURE_DIVISION, 3, 0},
    {freeze, EVERY, FEATURE_FREEZE, 2, 0},
    {call, EVERY, FEATURE_CALLS, 2, 0},
    {code_load, INTS | FLOATS, FEATURE_MEMORY, 4, 0},
    {code_int_intrinsic, INTS, FEATURE_INTRINSICS, 7, 0},
    {code_overflow, INTS, FEATURE_INTRINSICS, 2, 0},
    {code_float_intrinsic, FLOATS, FEATURE_INTRINSICS, 2, 0},
};

static uint32_t draw_weight(Gen *gen, const Derivation *operation, bool plain) {
    if (operation->derive == code_overflow &&
        !(subset_has_kind(&gen->subset, TYPE_STRUCT) && subset_has_op(&gen->subset, OP_EXTRACTVALUE)))
        return 0;
    if (plain)
        return operation->plain_weight;
    if (operation->feature != ALWAYS && !gen_requested(gen, operation->feature))
        return 0;
    uint32_t emphasis = gen_below(gen, 8); /* an operation may be left out, or come to dominate */
    return operation->weight * (emphasis < 2 && operation->weight < 10 ? 0u : emphasis == 7 ? 5u : 1u);
}

static void deal(Gen *gen, Family family, const uint32_t *weights) {
    uint32_t total = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        total += operations[i].families >> family & 1 ? weights[i] : 0;
    uint32_t offset = gen_below(gen, total), reached = 0, card = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        reached += operations[i].families >> family & 1 ? weights[i] * DECK_SIZE : 0;
        for (; card < DECK_SIZE && card * total + offset < reached; card++)
            gen->style.decks[family][card] = (uint8_t)i;
    }
}

void code_draw_style(Gen *gen, bool plain) {
    gen->style = (Style){.watch_percent = 100, .constant_percent = 40};
    if (!plain) {
        gen->style.watch_percent = gen_percent(gen, 25) ? gen_below(gen, 30) : gen_between(gen, 60, 100);
        gen->style.natural_percent = gen_percent(gen, 30) ? gen_between(gen, 40, 90) : gen_below(gen, 25);
        gen->style.constant_percent = gen_between(gen, 15, 55);
        gen->style.busyness = gen_skewed(gen, 1, 4);
        gen->style.expression_depth = gen_below(gen, 3);
    }
    uint32_t weights[COUNT_OF(operations)];
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        weights[i] = draw_weight(gen, &operations[i], plain);
    for (Family family = 0; family < FAMILY_COUNT; family++)
        deal(gen, family, weights);
}

static Family family_of(Type *type) {
    const Type *scalar = type_scalar(type);
    if (type_is_int(scalar))
        return scalar->bits == 1 ? FAMILY_BOOL : FAMILY_INT;
    return type_is_computable_float(scalar) ? FAMILY_FLOAT : FAMILY_OTHER;
}

static Value *perform(Gen *gen, const Derivation *operation, Value *value, uint32_t depth) {
    Value *derived = operation->derive(gen, value, depth);
    gen->seen |= derived ? FEATURE_BIT(operation->feature) : 0;
    return code_keep(gen, derived ? derived : code_nudge(gen, value));
}

Value *code_derive(Gen *gen, Value *value, uint32_t depth) {
    if (value->type->kind == TYPE_VECTOR && gen_percent(gen, 25))
        return code_keep(gen, code_lanes(gen, value, depth));
    return perform(gen, &operations[GEN_OF(gen, gen->style.decks[family_of(value->type)])], value, depth);
}

Value *code_nudge(Gen *gen, Value *value) {
    switch (family_of(value->type)) {
    case FAMILY_INT: {
        Op op = gen_percent(gen, 70) ? OP_ADD : OP_XOR;
        return build_binary_int(&gen->at, op, value, 2 * gen_skewed(gen, 0, 60) + 1);
    }
    case FAMILY_BOOL: return build_binary_int(&gen->at, OP_XOR, value, 1);
    case FAMILY_FLOAT: return build_binary_int(&gen->at, OP_FADD, value, gen_between(gen, 1, 9));
    default: return code_member(gen, value, 0);
    }
}

void code_show_unseen(Gen *gen) {
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (gen->required & ~gen->seen & FEATURE_BIT(operations[i].feature))
            code_observe(gen, perform(gen, &operations[i], code_pick(gen, gen->i32), 0));
}

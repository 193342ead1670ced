/* Almost isomorphic scalar computations that meet in sibling phis, which is what the SLP vectorizer bundles into lanes.
 * The likeness is deliberately flawed: a lane skips a step, uses another opcode, repeats its neighbour or is a
 * constant. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/fan.h"
#include "gen/shapes/shapes.h"

enum { MOST_LANES = 16 };

typedef struct {
    Value *items[MOST_LANES];
    uint32_t count;
    uint32_t flaw_percent;
} Lanes;

static Lanes draw_leaves(Gen *gen, Lanes like, Type *type) {
    typedef enum { SHARED, CONSTANTS, OPERANDS, LOADS } Kind;
    static const Kind kinds[] = {SHARED, SHARED, CONSTANTS, OPERANDS, LOADS, LOADS};
    Kind kind = kinds[gen_below(gen, COUNT_OF(kinds) - (gen_has(gen, FEATURE_MEMORY) ? 0 : 2))];
    uint32_t first = gen_below(gen, 4);
    const Array *array = kind == LOADS ? array_of(gen, type) : NULL;
    Value *shared = kind == SHARED ? code_operand(gen, type, 0) : NULL;
    for (uint32_t i = 0; i < like.count; i++) {
        if (gen_percent(gen, like.flaw_percent) || kind == OPERANDS)
            like.items[i] = code_operand(gen, type, 0);
        else if (array)
            like.items[i] = array_load(gen, array, array_address(gen, array, NULL, gen_int(gen, gen->i64, first + i)));
        else
            like.items[i] = shared ? shared : code_constant(gen, type);
    }
    return like;
}

static Op draw_op(Gen *gen, const Type *type) {
    static const Op ints[] = {OP_ADD, OP_ADD, OP_ADD, OP_SUB, OP_SUB,  OP_MUL,
                              OP_XOR, OP_OR,  OP_AND, OP_SHL, OP_LSHR, OP_ASHR};
    static const Op floats[] = {OP_FADD, OP_FADD, OP_FSUB, OP_FMUL};
    return type_is_float(type) ? GEN_OF(gen, floats) : GEN_OF(gen, ints);
}

static Value *combine(Gen *gen, Op op, Value *left, Value *right, bool flawed) {
    if (op == OP_SHL || op == OP_LSHR || op == OP_ASHR)
        return build_binary_int(&gen->at, op, left, gen_skewed(gen, 0, left->type->bits - 1));
    return flawed ? build_binary(&gen->at, op, right, left) : build_binary(&gen->at, op, left, right);
}

/* How one lane's step differs from the others'. */
typedef enum { FLAW_NONE, FLAW_OPCODE, FLAW_REPEAT, FLAW_SWAP, FLAW_SKIP } Flaw;

static void step_arithmetic(Gen *gen, Lanes *lanes, Lanes others) {
    static const Flaw flaws[] = {FLAW_OPCODE, FLAW_REPEAT, FLAW_SWAP, FLAW_SKIP, FLAW_SKIP, FLAW_SKIP};
    Op op = draw_op(gen, lanes->items[0]->type),
       alternate = gen_percent(gen, 20) ? draw_op(gen, others.items[0]->type) : op;
    for (uint32_t i = 0; i < lanes->count; i++) {
        Flaw flaw = gen_percent(gen, lanes->flaw_percent) ? GEN_OF(gen, flaws) : FLAW_NONE;
        Op lane_op = flaw == FLAW_OPCODE ? draw_op(gen, others.items[0]->type) : i % 2 ? alternate : op;
        if (flaw == FLAW_REPEAT && i)
            lanes->items[i] = lanes->items[gen_below(gen, i)];
        else if (flaw != FLAW_SKIP)
            lanes->items[i] =
                code_keep(gen, combine(gen, lane_op, lanes->items[i], others.items[i], flaw == FLAW_SWAP));
    }
}

static void step_select(Gen *gen, Lanes *lanes, Lanes others) {
    bool is_float = type_is_float(others.items[0]->type), extends = !is_float && gen_percent(gen, 30);
    Predicate predicate = is_float ? gen_between(gen, FCMP_OEQ, FCMP_ONE) : gen_between(gen, ICMP_EQ, ICMP_SLE);
    for (uint32_t i = 0; i < lanes->count; i++) {
        Value *own = lanes->items[i], *other = others.items[i];
        Value *test = gen_percent(gen, lanes->flaw_percent) ? build_compare(&gen->at, predicate, other, own)
                                                            : build_compare(&gen->at, predicate, own, other);
        lanes->items[i] =
            extends ? build_resize(&gen->at, test, own->type, false) : build_select(&gen->at, test, own, other);
    }
}

/* Narrows the lanes and widens them again, to exercise the vectorizer's minimum-bitwidth analysis. */
static void step_resize(Gen *gen, Lanes *lanes) {
    Type *type = lanes->items[0]->type, *other = code_element_type(gen, false);
    bool is_signed = gen_percent(gen, 50);
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i] =
            build_resize(&gen->at, lanes->items[i], other, is_signed != gen_percent(gen, lanes->flaw_percent));
    if (gen_percent(gen, 70))
        step_arithmetic(gen, lanes, draw_leaves(gen, *lanes, other));
    is_signed = gen_percent(gen, 50);
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i] =
            build_resize(&gen->at, lanes->items[i], type, is_signed != gen_percent(gen, lanes->flaw_percent));
}

static void take_steps(Gen *gen, Lanes *lanes, uint32_t count) {
    Type *type = lanes->items[0]->type;
    for (Lanes earlier = *lanes; count; count--) {
        uint32_t kind = gen_below(gen, 10);
        if (kind < 2 && type_is_int(type)) {
            step_resize(gen, lanes);
            continue;
        }
        if (gen_percent(gen, 30))
            choice_shuffle(&gen->choice, earlier.items, earlier.count, sizeof *earlier.items);
        Lanes others = gen_percent(gen, 25) ? earlier : draw_leaves(gen, *lanes, type);
        (kind == 2 ? step_select : step_arithmetic)(gen, lanes, others);
    }
}

static void meet_in_join(Gen *gen, Lanes *lanes, uint32_t fan_in) {
    Lanes before = *lanes;
    take_steps(gen, lanes, gen_below(gen, 3));
    Block *join = fan_build(gen, fan_in);
    Instruction *phis[MOST_LANES];
    for (uint32_t i = 0; i < lanes->count; i++)
        phis[i] = phi_new(join, NULL, lanes->items[i]->type, SPAN("lane"));
    for (uint32_t slot = 0, pool_mark = gen->pool.count; slot < join->predecessors.count; slot++) {
        Lanes entries = gen_percent(gen, 60) ? *lanes : before;
        gen->at = builder_before(join->predecessors.items[slot]->from->last);
        if (gen_percent(gen, 25))
            entries = draw_leaves(gen, entries, entries.items[0]->type);
        take_steps(gen, &entries, gen_below(gen, 2));
        for (uint32_t i = 0; i < lanes->count; i++)
            instruction_set_operand(phis[i], slot, entries.items[i]);
        gen->pool.count = pool_mark;
    }
    gen->at = builder_at_end(join);
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i] = code_keep(gen, &phis[i]->value);
}

static void meet_in_loop(Gen *gen, Lanes *lanes, uint32_t fan_in) {
    Frame frame;
    frame_open(gen, &frame, false);
    for (uint32_t i = 0; i < lanes->count; i++)
        frame_add(gen, lanes->items[i], "lane", false);
    CountedLoop loop;
    loop_begin(gen, &loop, loop_draw_plan(gen, 4, true));
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i] = *frame_variable(gen, i + 1);
    take_steps(gen, lanes, gen_between(gen, 1, 3));
    if (gen_percent(gen, 30))
        meet_in_join(gen, lanes, fan_in);
    for (uint32_t i = 0; i < lanes->count; i++)
        *frame_variable(gen, i + 1) = lanes->items[i];
    loop_end(gen, &loop);
    for (uint32_t i = 0; i < lanes->count; i++)
        lanes->items[i] = *frame_variable(gen, i + 1);
    frame.variables.count = 1;
    frame_close(gen);
}

/* Uses the lanes in one of the vectorizer's seeds other than phis: stores, a vector being built, or a reduction. */
static void use_lanes(Gen *gen, Lanes lanes) {
    Type *type = lanes.items[0]->type;
    uint32_t kind = gen_below(gen, 4);
    if (kind < 2 && gen_has(gen, FEATURE_MEMORY)) {
        Array *results = array_new(gen, "results", type, lanes.count, true);
        results->overwritten = true;
        for (uint32_t i = 0; i < lanes.count; i++)
            array_store(gen, results, lanes.items[i], array_address(gen, results, NULL, gen_int(gen, gen->i64, i)));
    } else if (kind == 2 && gen_has(gen, FEATURE_VECTORS)) {
        Value *vector = constant_zero(gen->module, type_vector(&gen->module->types, type, lanes.count));
        for (uint32_t i = 0; i < lanes.count; i++)
            vector = build_insert(&gen->at, vector, lanes.items[i], i);
        code_observe(gen, code_keep(gen, vector));
    } else if (type_is_int(type) && gen_percent(gen, 75)) {
        Op op = gen_percent(gen, 60) ? OP_ADD : gen_percent(gen, 70) ? OP_XOR : OP_OR;
        Value *total = lanes.items[0];
        for (uint32_t i = 1; i < lanes.count; i++)
            total = build_binary(&gen->at, op, total, lanes.items[i]);
        code_observe(gen, total);
    } else {
        code_observe_all(gen, lanes.items, lanes.count);
    }
}

static void build_siblings(Gen *gen, Sizes sizes) {
    static const uint8_t counts[] = {2, 2, 2, 3, 4, 4, 4, 4, 4, 6, 8, 8};
    Lanes lanes = {.count = sizes.phis > 8 ? sizes.phis : GEN_OF(gen, counts)};
    lanes.flaw_percent = gen_skewed(gen, 3, 50);
    lanes = draw_leaves(gen, lanes, code_element_type(gen, true));
    for (uint32_t rounds = gen_skewed(gen, 1, 2); rounds; rounds--) {
        (gen->weight < 8 && gen_percent(gen, 40) ? meet_in_loop : meet_in_join)(gen, &lanes, sizes.fan_in);
        take_steps(gen, &lanes, gen_below(gen, 3));
    }
    use_lanes(gen, lanes);
    if (gen_percent(gen, 40))
        code_observe(gen, code_recent(gen));
}

const Shape shape_siblings = {
    .name = "siblings",
    .sizes = {[SIZE_FAN_IN] = {2, 0, 4, 8}, [SIZE_PHIS] = {2, 0, 8, MOST_LANES}},
    .needs = FEATURE_SET(CONSTANT_ENTRIES),
    .weight = 22,
    .function_name = "lanes",
    .build = build_siblings,
};

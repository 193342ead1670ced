/* induction: array code after strength reduction. Many short loops, most of one block, each with parallel i64
 * induction variables and sums. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { EXTENTS = 3, DEEPEST_FULL_NEST = 3, USUAL_MOST_PHIS = 5 };

typedef struct {
    Frame frame;
    CountedLoop loop;
} Level;

typedef struct {
    Value *extents[EXTENTS];
    Value *strides[2];
    Array *numbers; /* NULL if the case has no memory */
    Sizes sizes;
} Induction;

static uint32_t next_number(Gen *gen) { return gen->label_count += gen_between(gen, 1, 40); }

static Value *draw_stride(Gen *gen, const Induction *induction) {
    return gen_percent(gen, 50) ? GEN_OF(gen, induction->strides) : gen_int(gen, gen->i64, 4 << gen_below(gen, 4));
}

static void add_variables(Gen *gen, const Induction *induction, uint32_t count) {
    static const char *const letters[] = {"s", "s", "d", "e"};
    for (uint32_t i = 0; i < count; i++) {
        Value *start = gen_percent(gen, 50) ? gen_int(gen, gen->i64, 0) : code_pick(gen, gen->i64);
        if (gen->requested && gen_percent(gen, 40))
            start = code_operand(gen, code_type(gen), 0);
        else if (gen_percent(gen, 30))
            start = build_binary(&gen->at, OP_MUL, induction->extents[i % EXTENTS], draw_stride(gen, induction));
        const char *letter = GEN_OF(gen, letters);
        frame_add(gen, start, gen_name(gen, letter, next_number(gen), ""), false);
    }
}

/* In a deep nest, only a loop's first iteration enters the next loop; otherwise the running time would be
 * exponential. */
static void open_level(Gen *gen, const Induction *induction, Level *level, uint32_t phis, const Level *gate) {
    Value *limit = GEN_OF(gen, induction->extents);
    if (gate) {
        Value *is_later = build_compare_int(&gen->at, ICMP_SGT, gate->loop.counter, 0);
        limit = build_select(&gen->at, is_later, gen_int(gen, gen->i64, 0), limit);
    }
    frame_open(gen, &level->frame, false);
    add_variables(gen, induction, phis - 1);
    uint32_t number = next_number(gen);
    LoopPlan plan = {gen_int(gen, gen->i64, 0), limit, 1, ICMP_SLT, .trips = 3};
    plan.guarded = gate || gen_percent(gen, 65);
    plan.header = gen_name(gen, "a", 25 + number % 90, gen_percent(gen, 50) ? "b" : gen_name(gen, "b", number, ""));
    plan.preheader = gen_percent(gen, 35) ? gen_suffixed(gen, plan.header, "q") : NULL;
    plan.exit = gen_name(gen, "b", next_number(gen), "");
    plan.counter_name = gen_name(gen, "w", 1800 + number, "");
    plan.next_name = gen_name(gen, "v", 1801 + number, "");
    loop_begin(gen, &level->loop, plan);
    level->loop.exit.suffix = "p";
}

static void touch_memory(Gen *gen, const Induction *induction, Value *offset) {
    Value *index = build_binary_int(&gen->at, OP_AND, offset, array_mask(gen));
    Value *address = array_address(gen, induction->numbers, NULL, index);
    Value *old = array_load(gen, induction->numbers, address);
    Op op = type_is_float(old->type) ? OP_FADD : OP_ADD;
    array_store(gen, induction->numbers, build_binary_int(&gen->at, op, old, gen_between(gen, 1, 9)), address);
}

/* Every variable moves by a stride, or sums up the counter or the variable before it. */
static void advance_variables(Gen *gen, const Induction *induction, Value *counter) {
    Value *previous = counter;
    for (uint32_t i = 1; i < gen->frame->variables.count; i++) {
        Value **variable = frame_variable(gen, i), *old = *variable, *step = previous;
        if (old->type != gen->i64)
            continue;
        uint32_t kind = gen_below(gen, 5);
        if (kind < 2)
            step = draw_stride(gen, induction);
        else if (kind == 2)
            step = build_binary_int(&gen->at, OP_SHL, counter, gen_between(gen, 1, 3));
        else if (kind == 3)
            step = build_binary(&gen->at, OP_MUL, counter, draw_stride(gen, induction));
        *variable = build_binary(&gen->at, gen_percent(gen, 85) ? OP_ADD : OP_SUB, old, step);
        previous = old;
    }
}

static void close_level(Gen *gen, const Induction *induction, Level *level) {
    Value *counter = level->loop.counter;
    code_filler(gen);
    loop_maybe_branch_out(gen, &level->loop);
    if (induction->numbers && (level->frame.variables.count == 1 || gen_percent(gen, 35)))
        touch_memory(gen, induction, build_binary(&gen->at, OP_ADD, counter, code_pick(gen, gen->i64)));
    else if (level->frame.variables.count == 1)
        code_observe(gen, counter);
    advance_variables(gen, induction, counter);
    loop_end(gen, &level->loop);
    frame_close(gen);
}

static uint32_t draw_phis(Gen *gen, const Induction *induction) {
    return gen_skewed(gen, 1, induction->sizes.phis < USUAL_MOST_PHIS ? induction->sizes.phis : USUAL_MOST_PHIS);
}

static void build_leaves(Gen *gen, const Induction *induction, uint32_t count) {
    for (Level leaf; count; count--) {
        open_level(gen, induction, &leaf, draw_phis(gen, induction), NULL);
        close_level(gen, induction, &leaf);
    }
}

/* `fullest` is the level that gets all the phis asked for, if there is such a level. */
static void build_nest(Gen *gen, const Induction *induction, uint32_t depth, uint32_t fullest, uint32_t most_leaves) {
    Level *levels = ARENA_ARRAY(gen->arena, Level, depth);
    for (uint32_t i = 0; i < depth; i++) {
        uint32_t phis = i == fullest ? induction->sizes.phis : draw_phis(gen, induction);
        open_level(gen, induction, &levels[i], phis, i && depth > DEEPEST_FULL_NEST ? &levels[i - 1] : NULL);
        if (i + 1 < depth && (i < DEEPEST_FULL_NEST || gen_percent(gen, 10)))
            build_leaves(gen, induction, gen_below(gen, most_leaves + 1));
    }
    for (uint32_t i = depth; i-- > 0;)
        close_level(gen, induction, &levels[i]);
}

/* An extent as Fortran computes it: sign-extended, and never negative. */
static Value *build_extent(Gen *gen, uint32_t index) {
    Value *bound = input_between(gen, gen_name(gen, "a", index, ""), gen->i32, index ? 1 : 0, index ? 5 : 4);
    Value *wide = build_resize(&gen->at, bound, gen->i64, true);
    if (index)
        wide = build_binary_int(&gen->at, OP_ADD, wide, -1);
    Value *is_negative = named(build_compare_int(&gen->at, ICMP_SLT, wide, 0), "ras");
    return code_keep(gen, build_select(&gen->at, is_negative, gen_int(gen, gen->i64, 0), wide));
}

static void build_induction(Gen *gen, Sizes sizes) {
    Induction induction = {.sizes = sizes};
    bool is_part = gen->budget || gen->nesting;
    for (uint32_t i = 0; i < EXTENTS; i++)
        induction.extents[i] = i && is_part ? induction.extents[0] : build_extent(gen, i);
    for (uint32_t i = 0; i < COUNT_OF(induction.strides); i++)
        induction.strides[i] = code_keep(gen, code_convert(gen, gen->pool.items[i], gen->i64));
    if (gen_has(gen, FEATURE_MEMORY))
        induction.numbers = array_of(gen, gen_has(gen, FEATURE_FLOATS) ? gen->f32 : gen->i64);
    uint32_t others = is_part ? 0 : gen_between(gen, 2, 4), most_leaves = is_part ? 1 : 2;
    for (uint32_t i = 0, chief = gen_below(gen, others + 1); i <= others; i++) {
        uint32_t most = sizes.depth < DEEPEST_FULL_NEST ? sizes.depth : DEEPEST_FULL_NEST;
        uint32_t depth = i == chief ? sizes.depth : gen_between(gen, 1, most);
        uint32_t fullest = i == chief ? gen_below(gen, most) : UINT32_MAX;
        build_nest(gen, &induction, depth, fullest, most_leaves);
    }
}

const Shape shape_induction = {
    .name = "induction",
    .summary = "many short loops with parallel induction variables and sums, for strength reduction",
    .sizes = {[SIZE_PHIS] = {1, 1000000, 4, 6}, [SIZE_DEPTH] = {1, 200000, 2, 3}},
    .native = FEATURE_SET(MEMORY) | FEATURE_SET(FLOATS) | FEATURE_SET(CRITICAL_EDGES),
    .rows = 12,
    .weight = 4,
    .heaviest = 14,
    .function_name = "foo",
    .value_name = "r",
    .build = build_induction,
};

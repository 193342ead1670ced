/* loop-nest: guarded, rotated loops that copy bytes through multiplied, shifted and divided indices. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { SOURCE_LENGTH = 96, TARGET_LENGTH = 160, MOST_TRIPS = 5, MOST_STRIDE = 9, DEEPEST_FULL_NEST = 3 };

/* A value that is never negative, with its greatest value, so that an index is wrapped only where it must be. */
typedef struct {
    Value *value;
    uint32_t most;
} Bounded;

typedef struct {
    CountedLoop loop;
    Bounded from, to; /* the offsets that the loops so far contribute */
} Level;

typedef struct {
    Array *source, *target;
    Value *source_base, *target_base;
    Bounded stride, width, height;
    uint32_t depth;
} Nest;

static Bounded bounded_add(Gen *gen, Bounded left, Bounded right) {
    if (!left.value)
        return right;
    return (Bounded){build_binary(&gen->at, OP_ADD, left.value, right.value), left.most + right.most};
}

static Bounded bounded_by(Gen *gen, Op op, Bounded left, uint32_t right, uint32_t most) {
    return (Bounded){build_binary_int(&gen->at, op, left.value, right), most};
}

static Bounded wrap(Gen *gen, Bounded index, uint32_t length) {
    if (index.most < length)
        return index;
    if (gen_has(gen, FEATURE_DIVISION))
        return bounded_by(gen, OP_SREM, index, length, length - 1);
    return bounded_by(gen, OP_AND, index, 63, 63);
}

static Bounded scale(Gen *gen, Bounded count, Bounded factor) {
    uint32_t shift = gen_between(gen, 1, 2);
    switch (gen_below(gen, factor.value ? 6 : 4)) {
    case 0: return count;
    case 1: return bounded_by(gen, OP_SHL, count, shift, count.most << shift);
    case 2: return bounded_by(gen, OP_OR, bounded_by(gen, OP_SHL, count, 2, 0), shift, 4 * count.most + 3);
    case 3: {
        Bounded doubled = bounded_by(gen, OP_SHL, count, 1, 2 * count.most);
        return gen_has(gen, FEATURE_DIVISION) ? bounded_add(gen, bounded_by(gen, OP_SREM, count, 2, 1), doubled)
                                              : doubled;
    }
    default: return (Bounded){build_binary(&gen->at, OP_MUL, count.value, factor.value), count.most * factor.most};
    }
}

static void copy_byte(Gen *gen, const Nest *nest, const Level *level, bool first) {
    Bounded from = level->from, to = level->to;
    if (!first) {
        uint32_t offset = gen_between(gen, 1, 3);
        from = bounded_by(gen, OP_ADD, from, offset, from.most + offset);
    }
    from = wrap(gen, from, SOURCE_LENGTH);
    Value *byte = array_load(gen, nest->source, array_address(gen, nest->source, nest->source_base, from.value));
    uint32_t plane = gen_below(gen, TARGET_LENGTH / 2);
    to = bounded_by(gen, OP_ADD, to, plane, to.most + plane);
    named(to.value, ".sum");
    Value *address = array_address(gen, nest->target, nest->target_base, wrap(gen, to, TARGET_LENGTH).value);
    if (first) /* added to what is there, so that a later copy cannot hide a wrong one */
        byte = build_binary(&gen->at, OP_ADD, byte, array_load(gen, nest->target, address));
    array_store(gen, nest->target, code_keep(gen, byte), address);
}

/* In a deep nest, only a loop's first iteration enters the next loop; otherwise the running time would be
 * exponential. */
static Value *draw_limit(Gen *gen, const Nest *nest, const Level *outer, bool innermost) {
    Value *limit = innermost || gen_percent(gen, 30) ? nest->width.value : nest->height.value;
    if (gen_has(gen, FEATURE_DIVISION) && gen_percent(gen, 30))
        limit = build_binary_int(&gen->at, OP_SDIV, build_binary_int(&gen->at, OP_ADD, limit, 1), 2);
    if (!outer || nest->depth <= DEEPEST_FULL_NEST)
        return limit;
    Value *is_first = build_compare_int(&gen->at, ICMP_EQ, outer->loop.counter, 0);
    return build_select(&gen->at, is_first, limit, gen_int(gen, gen->i32, 0));
}

static LoopPlan draw_plan(Gen *gen, Value *limit, bool innermost) {
    uint32_t number = gen->label_count += 3;
    LoopPlan plan = {gen_int(gen, gen->i32, 0), limit, 1, ICMP_SLT, .trips = 3, .guarded = true, .next_name = ""};
    plan.header = gen_name(gen, "bb", number, innermost || gen_percent(gen, 50) ? "" : ".preheader");
    plan.exit = gen_name(gen, "bb", number + 2, gen_percent(gen, 40) ? ".loopexit" : "");
    plan.preheader = gen_name(gen, "bb.nph", number, gen_percent(gen, 25) ? ".split" : "");
    plan.counter_name = gen_name(gen, innermost ? "x.0" : "y.0", number / 3, "");
    if (gen_has(gen, FEATURE_EMPTY_BLOCKS) && gen_percent(gen, 85)) {
        plan.test = gen_name(gen, "bb", number + 1, "");
        plan.exit_edge =
            gen_suffixed(gen, gen_name(gen, "bb", number + 1, "."), gen_suffixed(gen, plan.exit, "_crit_edge"));
    }
    return plan;
}

static void open_level(Gen *gen, const Nest *nest, Level *level, const Level *outer, bool innermost) {
    Value *limit = draw_limit(gen, nest, outer, innermost);
    loop_begin(gen, &level->loop, draw_plan(gen, limit, innermost));
    Bounded count = {level->loop.counter, MOST_TRIPS}, none = {0};
    Bounded from = scale(gen, count, innermost ? none : nest->stride);
    level->from = wrap(gen, bounded_add(gen, outer ? outer->from : none, from), 1 << 12);
    Bounded to = innermost ? count : scale(gen, count, nest->width);
    level->to = wrap(gen, bounded_add(gen, outer ? outer->to : none, to), 1 << 12);
    code_filler(gen);
    loop_maybe_branch_out(gen, &level->loop);
}

static void build_nest(Gen *gen, Nest *nest, uint32_t depth) {
    Level *levels = ARENA_ARRAY(gen->arena, Level, depth);
    nest->depth = depth;
    for (uint32_t i = 0; i < depth; i++)
        open_level(gen, nest, &levels[i], i ? &levels[i - 1] : NULL, i + 1 == depth);
    for (uint32_t i = depth; i-- > 0;) {
        uint32_t copies = i + 1 == depth ? gen_between(gen, 1, 2) : depth > DEEPEST_FULL_NEST || gen_percent(gen, 15);
        for (uint32_t k = 0; k < copies; k++)
            copy_byte(gen, nest, &levels[i], k == 0);
        loop_end(gen, &levels[i].loop);
    }
}

/* A nest that only some values of the mode run. */
static void build_optional_nest(Gen *gen, Nest *nest, uint32_t depth, Value *mode) {
    Join after = join_new(gen, gen_name(gen, "bb", gen->label_count += 3, ""));
    Block *body = gen_block(gen, gen_name(gen, "bb", gen->label_count + 1, ".preheader"));
    Value *skips = named(build_compare_int(&gen->at, ICMP_EQ, mode, gen_below(gen, 4)), "cond");
    join_jump_if(gen, &after, skips, true, body);
    gen_move_to(gen, body);
    build_nest(gen, nest, depth);
    join_jump(gen, &after);
    join_enter(gen, &after);
}

static void build_loop_nest(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, gen->requested && gen_percent(gen, 40));
    frame_add_passengers(gen, 2);
    Nest nest = {.source = array_new(gen, "source", gen->i8, SOURCE_LENGTH, false)};
    nest.target = array_new(gen, "target", gen->i8, TARGET_LENGTH, true);
    nest.source_base = array_base(gen, nest.source, "r");
    nest.stride = (Bounded){input_between(gen, "s", gen->i32, 1, MOST_STRIDE), MOST_STRIDE};
    nest.width = (Bounded){input_between(gen, "w", gen->i32, 1, MOST_TRIPS), MOST_TRIPS};
    nest.height = (Bounded){input_between(gen, "x", gen->i32, 0, MOST_TRIPS - 1), MOST_TRIPS};
    nest.target_base = array_base(gen, nest.target, "j");
    uint32_t others = gen->budget || gen->nesting ? gen_below(gen, 2) : gen_between(gen, 1, 3);
    Value *mode = others ? input_between(gen, "d", gen->i32, 0, 3) : NULL;
    for (uint32_t i = 0, deepest = gen_below(gen, others + 1); i <= others; i++) {
        uint32_t depth = i == deepest ? sizes.depth : sizes.depth > 1 && gen_percent(gen, 75) ? 2 : 1;
        if (i != deepest && gen_percent(gen, 60))
            build_optional_nest(gen, &nest, depth, mode);
        else
            build_nest(gen, &nest, depth);
    }
    frame_close(gen);
}

const Shape shape_loop_nest = {
    .name = "loop-nest",
    .summary = "guarded, rotated loops with index arithmetic, for scalar evolution",
    .sizes = {[SIZE_DEPTH] = {1, 200000, 2, 3}},
    .needs = FEATURE_SET(MEMORY),
    .native = FEATURE_SET(DIVISION) | FEATURE_SET(EMPTY_BLOCKS) | FEATURE_SET(CRITICAL_EDGES),
    .rows = 8,
    .weight = 3,
    .heaviest = 14,
    .function_name = "foo",
    .value_name = "",
    .build = build_loop_nest,
};

/* A loop over arrays, of the kinds that the loop vectorizer and the other loop passes take: its phis are reductions,
 * recurrences and inductions, and no checksum code stands in it. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

enum { MOST_STREAMS = 3, MOST_CARRIED = 6 };

/* An array that the loop walks through, by its counter or by a pointer of its own. */
typedef struct {
    Array *array;
    Value *base;
    uint32_t cursor; /* the variable that holds that pointer, or 0 */
} Stream;

typedef struct {
    CountedLoop loop;
    Stream streams[MOST_STREAMS];
    uint32_t stream_count;
    Value *index; /* from 0 to the trips' bound */
    bool strided; /* so twice the index is in bounds too */
    Value *invariant;
} Walk;

static Value *element_address(Gen *gen, const Walk *walk, const Stream *stream) {
    Value *index = walk->index;
    if (stream->cursor)
        return *frame_variable(gen, stream->cursor);
    if (walk->strided && gen_percent(gen, 70))
        index = build_binary_int(&gen->at, OP_SHL, index, 1);
    if (gen_percent(gen, 30))
        index = build_binary_int(&gen->at, OP_ADD, index, gen_between(gen, 1, walk->strided ? 1 : 3));
    else if (gen_percent(gen, 6))
        index = build_binary_int(&gen->at, OP_AND, code_pick(gen, index->type), array_mask(gen));
    return array_address(gen, stream->array, stream->base, index);
}

static Value *load_element(Gen *gen, const Walk *walk) {
    const Stream *stream = &walk->streams[gen_below(gen, walk->stream_count)];
    return code_keep(gen, array_load(gen, stream->array, element_address(gen, walk, stream)));
}

/* Something computed from this trip's elements. */
static Value *draw_term(Gen *gen, const Walk *walk, Type *type) {
    Value *term = code_convert(gen, gen_percent(gen, 60) ? load_element(gen, walk) : code_recent(gen), type);
    return gen_percent(gen, 35) ? code_derive(gen, term, 0) : code_keep(gen, term);
}

static Value *draw_test(Gen *gen, const Walk *walk) {
    return code_compare(gen, gen_percent(gen, 80) ? load_element(gen, walk) : walk->index, 0);
}

static Value *select_either_way(Gen *gen, Value *test, Value *fresh, Value *kept) {
    return gen_percent(gen, 70) ? build_select(&gen->at, test, fresh, kept) : build_select(&gen->at, test, kept, fresh);
}

static Value *accumulate(Gen *gen, const Walk *walk, Value *carried) {
    static const Op ops[] = {OP_ADD, OP_ADD, OP_ADD, OP_ADD, OP_SUB, OP_XOR, OP_MUL, OP_OR, OP_AND};
    Op op = type_is_float(carried->type) ? OP_FADD : GEN_OF(gen, ops);
    for (uint32_t count = gen_skewed(gen, 1, 3); count; count--) {
        Value *term = draw_term(gen, walk, carried->type);
        if (op == OP_MUL)
            term = build_binary_int(&gen->at, OP_OR, term, 1);
        bool subtracts = op == OP_ADD && gen_percent(gen, 15);
        carried = build_binary(&gen->at, subtracts ? OP_SUB : op, carried, term);
    }
    return carried;
}

static Value *accumulate_if(Gen *gen, const Walk *walk, Value *carried) {
    Value *test = draw_test(gen, walk);
    return select_either_way(gen, test, accumulate(gen, walk, carried), carried);
}

/* A sum that C would keep in a narrow type: widened on the way in, cut down on the way round. */
static Value *accumulate_narrow(Gen *gen, const Walk *walk, Value *carried) {
    if (type_is_int(carried->type) && carried->type->bits > 8)
        carried = build_binary_int(&gen->at, OP_AND, carried, gen_percent(gen, 70) ? 255 : 1);
    return accumulate(gen, walk, carried);
}

static Value *sum_products(Gen *gen, const Walk *walk, Value *carried) {
    bool is_float = type_is_float(carried->type);
    Value *left = code_convert(gen, load_element(gen, walk), carried->type);
    Value *right = code_convert(gen, load_element(gen, walk), carried->type);
    Value *product = build_binary(&gen->at, is_float ? OP_FMUL : OP_MUL, left, right);
    return build_binary(&gen->at, is_float ? OP_FADD : OP_ADD, product, carried);
}

/* A minimum or maximum reduction. Its compare is left last in the pool, so that a later select can use it to keep the
 * index of that element. */
static Value *keep_extreme(Gen *gen, const Walk *walk, Value *carried) {
    Value *term = draw_term(gen, walk, carried->type);
    Predicate predicate =
        type_is_float(carried->type) ? gen_between(gen, FCMP_OGT, FCMP_OLE) : gen_between(gen, ICMP_UGT, ICMP_SLE);
    bool by_intrinsic = type_is_int(carried->type) && gen_has(gen, FEATURE_INTRINSICS) && gen_percent(gen, 50);
    Value *test = code_keep(gen, build_compare(&gen->at, predicate, term, carried));
    if (!by_intrinsic)
        return build_select(&gen->at, test, term, carried);
    static const Intrinsic matching[] = {INTRINSIC_UMAX, INTRINSIC_UMIN, INTRINSIC_SMAX, INTRINSIC_SMIN};
    return build_intrinsic(&gen->at, matching[(predicate - ICMP_UGT) / 2], carried->type, (Value *[]){carried, term},
                           2);
}

static Value *recent_or_new_test(Gen *gen, const Walk *walk) {
    Value *last = VECTOR_LAST(gen->pool);
    return last->type == gen->i1 && gen_percent(gen, 85) ? last : draw_test(gen, walk);
}

static Value *note_any(Gen *gen, const Walk *walk, Value *carried) {
    Value *test = recent_or_new_test(gen, walk);
    Value *mark = walk->invariant->type == carried->type ? walk->invariant : code_constant(gen, carried->type);
    return select_either_way(gen, test, mark, carried);
}

static Value *note_last_index(Gen *gen, const Walk *walk, Value *carried) {
    Value *test = recent_or_new_test(gen, walk);
    Value *index = gen_percent(gen, 80) ? walk->loop.counter : code_nudge(gen, walk->index);
    return select_either_way(gen, test, code_convert(gen, index, carried->type), carried);
}

static Value *note_last_term(Gen *gen, const Walk *walk, Value *carried) {
    Value *test = recent_or_new_test(gen, walk);
    return select_either_way(gen, test, draw_term(gen, walk, carried->type), carried);
}

/* The last trip's value, which this trip may use: a first-order recurrence, or a higher one if the term is a phi. */
static Value *recur(Gen *gen, const Walk *walk, Value *carried) {
    Value *term = draw_term(gen, walk, carried->type);
    code_keep(gen, build_binary(&gen->at, type_is_float(term->type) ? OP_FSUB : OP_SUB, term, carried));
    code_keep(gen, carried);
    return term;
}

static Value *induce(Gen *gen, const Walk *walk, Value *carried) {
    code_keep(gen, carried);
    if (walk->invariant->type == carried->type && type_is_int(carried->type))
        return build_binary(&gen->at, OP_ADD, carried, walk->invariant);
    Op op = type_is_float(carried->type) ? OP_FADD : OP_ADD;
    return code_keep(gen, build_binary_int(&gen->at, op, carried, (int64_t)gen_between(gen, 1, 12) * 2 - 9));
}

/* One step of a cyclic redundancy check, which the loop idiom pass turns into a table. */
static Value *shift_and_fold(Gen *gen, const Walk *walk, Value *carried) {
    if (!type_is_int(carried->type))
        return induce(gen, walk, carried);
    bool upward = gen_percent(gen, 50);
    Value *shifted = build_binary_int(&gen->at, upward ? OP_SHL : OP_LSHR, carried, 1);
    Value *folded = build_binary(&gen->at, OP_XOR, shifted, code_constant(gen, carried->type));
    Value *tested = upward ? carried : build_binary_int(&gen->at, OP_AND, carried, 1);
    return select_either_way(gen, build_compare_int(&gen->at, upward ? ICMP_SLT : ICMP_NE, tested, 0), folded, shifted);
}

static Value *(*const updates[])(Gen *gen, const Walk *walk, Value *carried) = {
    accumulate,   accumulate,   accumulate, accumulate_if,   accumulate_narrow, sum_products,
    keep_extreme, keep_extreme, note_any,   note_last_index, note_last_index,   note_last_term,
    recur,        recur,        induce,     shift_and_fold,
};

static void store_element(Gen *gen, const Walk *walk) {
    const Stream *stream = &walk->streams[walk->stream_count - 1];
    Value *term = gen_percent(gen, 10) ? code_constant(gen, stream->array->element)
                                       : draw_term(gen, walk, stream->array->element);
    array_store(gen, stream->array, term, element_address(gen, walk, stream));
}

/* Updates a variable, or stores if `variable` is 0; sometimes under a branch that must be turned into a mask. */
static void build_step(Gen *gen, const Walk *walk, uint32_t variable) {
    Join after = {0};
    if (gen_percent(gen, 18)) {
        Value *test = draw_test(gen, walk);
        after = join_new(gen, "for.inc");
        Block *then = gen_block(gen, "if.then");
        join_jump_if(gen, &after, test, gen_percent(gen, 50), then);
        gen_move_to(gen, then);
    }
    if (variable) {
        Value *(*update)(Gen *, const Walk *, Value *) = GEN_OF(gen, updates);
        Value *next = update(gen, walk, *frame_variable(gen, variable));
        *frame_variable(gen, variable) = next;
    } else {
        store_element(gen, walk);
    }
    if (after.block) {
        join_jump(gen, &after);
        join_enter(gen, &after);
    }
}

static LoopPlan draw_plan(Gen *gen, uint32_t most) {
    static const Predicate tests[] = {ICMP_NE, ICMP_NE, ICMP_SLT, ICMP_ULT};
    Type *type = gen_percent(gen, 60) ? gen->i64 : gen_percent(gen, 80) ? gen->i32 : gen->i16;
    LoopPlan plan = {.step = 1,
                     .trips = most / 2,
                     .header = "for.body",
                     .exit = "for.end",
                     .counter_name = "i",
                     .next_name = "i.next"};
    bool is_constant = gen_percent(gen, 35);
    plan.guarded = !is_constant && gen_percent(gen, 60);
    plan.start = gen_int(gen, type, is_constant && gen_percent(gen, 20));
    plan.limit = is_constant ? gen_int(gen, type, most - gen_skewed(gen, 0, most - 2))
                             : input_between(gen, "n", type, !plan.guarded, most);
    plan.goes_on = GEN_OF(gen, tests);
    if (gen_percent(gen, 18)) {
        Value *top = plan.limit;
        plan.limit = plan.start;
        plan.start = top;
        plan.step = -1;
        plan.goes_on = gen_percent(gen, 50) ? ICMP_NE : ICMP_SGT;
    }
    return plan;
}

static void add_streams(Gen *gen, Walk *walk, Type *element) {
    walk->stream_count = gen_skewed(gen, 1, MOST_STREAMS);
    for (uint32_t i = 0; i < walk->stream_count; i++) {
        Stream *stream = &walk->streams[i];
        stream->array = array_of(gen, gen_percent(gen, 65) ? element : code_element_type(gen, true));
        stream->base = gen_percent(gen, 40) ? array_base(gen, stream->array, "src") : &stream->array->global->value;
        if (gen_has(gen, FEATURE_POINTERS) && gen_percent(gen, 40))
            stream->cursor = frame_add(gen, stream->base, "cursor", true);
    }
}

/* After the loop, a cursor is replaced with the element that it stopped at, since only pointers into an i32 array can
 * be hashed. */
static void step_cursors(Gen *gen, const Walk *walk, bool after_loop) {
    for (const Stream *stream = walk->streams; stream < walk->streams + walk->stream_count; stream++) {
        Value **cursor = frame_variable(gen, stream->cursor);
        if (stream->cursor)
            *cursor = after_loop ? array_load(gen, stream->array, *cursor)
                                 : array_address(gen, stream->array, *cursor, gen_int(gen, gen->i64, 1));
    }
}

/* Runs with a pool of its own, so that its operands come from this trip's elements and counter. */
static void build_body(Gen *gen, Walk *walk, uint32_t carried) {
    Values outer_pool = gen->pool;
    gen->pool = (Values){0};
    walk->index = code_keep(gen, walk->loop.counter);
    if (walk->index->type != gen->i64 && gen_percent(gen, 50))
        walk->index = build_resize(&gen->at, walk->index, gen->i64, gen_percent(gen, 50));
    load_element(gen, walk);
    if (gen_wants(gen, FEATURE_MULTI_EXIT, 12)) {
        Value *byte = code_convert(gen, VECTOR_LAST(gen->pool), gen->i8);
        Value *test = build_compare_int(&gen->at, ICMP_EQ, byte, gen_below(gen, 100));
        Block *onward = gen_block(gen, "for.cont");
        join_jump_if(gen, &walk->loop.exit, test, true, onward);
        gen_move_to(gen, onward);
    }
    for (uint32_t variable = 1; variable <= carried; variable++)
        build_step(gen, walk, variable);
    for (uint32_t count = gen_below(gen, 2) + !carried; count; count--)
        build_step(gen, walk, 0);
    step_cursors(gen, walk, false);
    gen->pool = outer_pool;
}

static void build_array_loop(Gen *gen, Sizes sizes) {
    Frame frame;
    frame_open(gen, &frame, false);
    gen->seen |= FEATURE_SET(ARRAY_LOOPS) | FEATURE_SET(MEMORY);
    Type *element = code_element_type(gen, true);
    uint32_t carried = sizes.phis - gen_percent(gen, 15);
    for (uint32_t i = 0; i < carried; i++)
        frame_add(gen, code_operand(gen, gen_percent(gen, 55) ? element : code_element_type(gen, false), 0), "red",
                  false);
    Walk walk = {.strided = gen_percent(gen, 15)};
    walk.invariant = code_pick(gen, code_element_type(gen, false));
    add_streams(gen, &walk, element);
    loop_begin(gen, &walk.loop, draw_plan(gen, array_mask(gen) >> walk.strided));
    Value **last_trip = frame_save(gen);
    build_body(gen, &walk, carried);
    loop_end(gen, &walk.loop);
    step_cursors(gen, &walk, true);
    frame_close(gen);
    last_trip[0] = walk.loop.counter;
    if (!walk.loop.plan.guarded && gen_percent(gen, 20))
        code_observe(gen, last_trip[gen_below(gen, carried + 1)]);
}

const Shape shape_array_loop = {
    .name = "array-loop",
    .sizes = {[SIZE_PHIS] = {1, 0, 3, MOST_CARRIED}},
    .needs = FEATURE_SET(ARRAY_LOOPS),
    .weight = 45,
    .heaviest = 4,
    .function_name = "reduce",
    .build = build_array_loop,
};

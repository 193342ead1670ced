/* Loops that no counter ends: they shift or clear bits until none is left, or walk a pointer to the end of an array.
 * The loop idiom pass knows several of these, and scalar evolution must find their trip counts by other means. */
#include "gen/code/code.h"
#include "gen/flow/flow.h"
#include "gen/inputs.h"
#include "gen/shapes/shapes.h"

/* Makes the next value of the variable that ends the loop, and returns whether the loop goes on. */
typedef Value *Advance(Gen *gen, Value **driver, Value *bound);

static Value *while_nonzero(Gen *gen, Value **driver, Value *next) {
    Value *tested = gen_percent(gen, 75) ? next : *driver;
    *driver = next;
    return build_compare_int(&gen->at, ICMP_NE, tested, 0);
}

static Value *shift_out(Gen *gen, Value **driver, Value *bound) {
    (void)bound;
    Op op = gen_percent(gen, 70) ? OP_LSHR : OP_SHL;
    uint32_t bits = (*driver)->type->bits, amount = bits <= 16 || gen_percent(gen, 50) ? 1 : bits / 8;
    return while_nonzero(gen, driver, build_binary_int(&gen->at, op, *driver, amount));
}

static Value *clear_lowest_bit(Gen *gen, Value **driver, Value *bound) {
    (void)bound;
    return while_nonzero(gen, driver,
                         build_binary(&gen->at, OP_AND, *driver, build_binary_int(&gen->at, OP_ADD, *driver, -1)));
}

static Value *halve_to_bound(Gen *gen, Value **driver, Value *bound) {
    Op op = gen_has(gen, FEATURE_DIVISION) && gen_percent(gen, 40) ? OP_UDIV : OP_LSHR;
    *driver = build_binary_int(&gen->at, op, *driver, op == OP_UDIV ? gen_between(gen, 2, 10) : gen_between(gen, 1, 4));
    return build_compare(&gen->at, ICMP_UGT, *driver, bound);
}

static Value *walk_to_end(Gen *gen, Value **driver, Value *end) {
    *driver = build_element_pointer(&gen->at, gen->i32, *driver, gen_int(gen, gen->i64, 1));
    return build_compare(&gen->at, gen_percent(gen, 65) ? ICMP_NE : ICMP_ULT, *driver, end);
}

/* Reads the element under the pointer, and may stop at one that it was looking for. */
static void visit_element(Gen *gen, Value *pointer, Join *exit) {
    Value *element = code_keep(gen, build_load(&gen->at, gen->i32, pointer, 4));
    if (!gen_wants(gen, FEATURE_MULTI_EXIT, 50))
        return;
    Value *found =
        build_compare_int(&gen->at, ICMP_EQ, build_binary_int(&gen->at, OP_AND, element, 15), gen_below(gen, 16));
    Block *onward = gen_block(gen, "search.next");
    join_jump_if(gen, exit, found, true, onward);
    gen_move_to(gen, onward);
}

static void build_search_loop(Gen *gen, Sizes sizes) {
    static Advance *const bit_advances[] = {shift_out, shift_out, clear_lowest_bit, halve_to_bound};
    Frame frame;
    frame_open(gen, &frame, false);
    bool walks = gen_has(gen, FEATURE_POINTERS) && gen_percent(gen, 60);
    Type *type = code_element_type(gen, false);
    Value *start = walks ? array_base(gen, array_of(gen, gen->i32), "begin") : code_pick(gen, type);
    Value *bound = walks ? build_element_pointer(&gen->at, gen->i32, start, input_between(gen, "n", gen->i64, 1, 15))
                         : code_operand(gen, type, 0);
    uint32_t driver = frame_add(gen, start, walks ? "at" : "bits", true);
    uint32_t count = frame_add(gen, code_operand(gen, code_element_type(gen, false), 0), "count", true);
    frame_add_passengers(gen, sizes.phis - 1);
    Join header = join_new(gen, "search"), exit = join_new(gen, "search.end");
    header.every_variable = true;
    join_jump(gen, &header);
    join_enter(gen, &header);
    Value *old_count = *frame_variable(gen, count);
    gen->weight *= 16;
    if (walks)
        visit_element(gen, *frame_variable(gen, driver), &exit);
    code_assign(gen, sizes.phis - 1);
    *frame_variable(gen, count) = build_binary_int(&gen->at, OP_ADD, old_count, gen_percent(gen, 80) ? 1 : -1);
    join_prepare_return(gen, &header);
    Advance *advance = walks ? walk_to_end : GEN_OF(gen, bit_advances);
    Value *goes_on = advance(gen, frame_variable(gen, driver), bound);
    join_arrive(gen, &exit, join_jump_if(gen, &header, goes_on, true, exit.block));
    gen->weight /= 16;
    join_enter(gen, &exit);
    if (gen_percent(gen, 35))
        *frame_variable(gen, count) = old_count;
    if (!walks && gen_percent(gen, 70))
        *frame_variable(gen, driver) = start;
    frame_close(gen);
}

const Shape shape_search_loop = {
    .name = "search-loop",
    .sizes = {[SIZE_PHIS] = {1, 0, 2, 4}},
    .weight = 6,
    .heaviest = 4,
    .function_name = "search",
    .build = build_search_loop,
};

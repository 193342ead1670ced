#include "gen/flow/counted.h"

static Instruction *start_at(Gen *gen, Value *start, const char *name) {
    Instruction *phi = phi_new(gen->at.block, NULL, gen->i32, span_of(name));
    instruction_set_operand(phi, 0, start);
    return phi;
}

CountedLoop counted_loop_open(Gen *gen, Value *start) {
    gen_step_to(gen, "loop");
    Instruction *counter = start_at(gen, gen_int(gen, gen->i32, 0), "index");
    return (CountedLoop){counter, start ? start_at(gen, start, "sum") : NULL};
}

void counted_loop_close(Gen *gen, CountedLoop loop, uint32_t count, Value *sum) {
    Value *next = named(build_binary_int(&gen->at, OP_ADD, &loop.counter->value, 1), "next");
    Block *done = gen_block(gen, "done");
    const Instruction *latch =
        build_branch(&gen->at, build_compare_int(&gen->at, ICMP_ULT, next, count), loop.counter->block, done);
    phi_set(loop.counter, latch->successors.items[0], next);
    if (loop.sum)
        phi_set(loop.sum, latch->successors.items[0], sum);
    gen_move_to(gen, done);
}

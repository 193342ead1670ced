/* memset, memmove and fmod, built in the lowered IR itself so that the output needs no library. */
#include "core/emit/lowering.h"

#define DOUBLE_INFINITY ((Wide)0x7ff << 52)

/* A function of four blocks: the entry, a loop's header and body, and the exit. */
typedef struct {
    Function *function;
    Value **arguments;
    Block *header, *body, *exit;
    Edge *entering, *repeating;
    Builder caller;
} LoopFunction;

static LoopFunction begin(Lowering *lowering, const char *name, Type *result, Value *const *arguments, uint32_t count) {
    Type *parameters[3];
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = arguments[i]->type;
    Function *function = lower_add_function(lowering, span_of(name), result, parameters, count);
    LoopFunction loop = {function, function->arguments.items, .caller = lowering->builder};
    Block *entry = block_new(function, SPAN("entry"), NULL);
    loop.header = block_new(function, SPAN("header"), NULL);
    loop.body = block_new(function, SPAN("body"), NULL);
    loop.exit = block_new(function, SPAN("exit"), NULL);
    loop.entering = block_branch_to(entry, loop.header);
    loop.repeating = block_branch_to(loop.body, loop.header);
    lowering->builder = builder_before(entry->last);
    return loop;
}

static Instruction *add_variable(const LoopFunction *loop, Value *first) {
    Instruction *phi = phi_new(loop->header, NULL, first->type, (Span){0});
    phi_set(phi, loop->entering, first);
    return phi;
}

/* Ends the header with the compare that keeps the loop going, and moves to the body. */
static void repeat_while(Lowering *lowering, const LoopFunction *loop, Predicate predicate, Value *a, Value *b) {
    Builder header = builder_at_end(loop->header);
    build_branch(&header, build_compare(&header, predicate, a, b), loop->body, loop->exit);
    lowering->builder = builder_before(loop->body->last);
}

static Function *make_transfer(Lowering *lowering, Value *const *models, bool copies) {
    Builder *builder = &lowering->builder;
    LoopFunction loop = begin(lowering, copies ? "copy" : "fill", lower_plain_type(lowering, TYPE_VOID), models, 3);
    Value *to = loop.arguments[0], *byte = loop.arguments[1], *length = loop.arguments[2];
    Instruction *done = add_variable(&loop, lower_number(lowering, 64, 0));
    repeat_while(lowering, &loop, ICMP_ULT, &done->value, length);
    Value *index = &done->value, *next = build_binary_int(builder, OP_ADD, index, 1);
    if (copies) {
        Value *from = loop.arguments[1], *target = lower_address_bits(lowering, to);
        Value *backwards = build_compare(builder, ICMP_UGT, target, lower_address_bits(lowering, from));
        index = build_select(builder, backwards, build_binary(builder, OP_SUB, length, next), index);
        byte = build_load(builder, lower_int_type(lowering, 8), lower_advance(lowering, from, index, true), 1);
    }
    build_store(builder, byte, lower_advance(lowering, to, index, true), 1);
    phi_set(done, loop.repeating, next);
    *builder = builder_at_end(loop.exit);
    build_return(builder, NULL);
    *builder = loop.caller;
    return loop.function;
}

void lower_fill(Lowering *lowering, Value *to, Value *byte, Value *length) {
    Value *arguments[] = {to, byte, length};
    if (!lowering->fill)
        lowering->fill = make_transfer(lowering, arguments, false);
    build_call(&lowering->builder, lowering->fill, arguments);
}

void lower_copy(Lowering *lowering, Value *to, Value *from, Value *length) {
    Value *arguments[] = {to, from, length};
    if (!lowering->copy)
        lowering->copy = make_transfer(lowering, arguments, true);
    build_call(&lowering->builder, lowering->copy, arguments);
}

/* One step of long division. It doubles or halves a multiple of the divisor, or subtracts it from a remainder less than
 * twice as large. Each of those is exact. */
static void reduce_rest(Lowering *lowering, const LoopFunction *loop, Instruction *rest, Instruction *multiple) {
    Builder *builder = &lowering->builder;
    Value *now = &multiple->value, *doubled = build_binary(builder, OP_FADD, now, now);
    Value *halved = build_binary(builder, OP_FMUL, now, constant_float(lowering->module, now->type, 0.5));
    Value *too_small = build_compare(builder, FCMP_OLE, doubled, &rest->value);
    Value *too_large = build_compare(builder, FCMP_OGT, now, &rest->value);
    Value *less = build_binary(builder, OP_FSUB, &rest->value, now);
    Value *waits = build_binary(builder, OP_OR, too_small, too_large);
    phi_set(rest, loop->repeating, build_select(builder, waits, &rest->value, less));
    phi_set(multiple, loop->repeating,
            build_select(builder, too_small, doubled, build_select(builder, too_large, halved, now)));
}

static Function *make_remainder(Lowering *lowering, Value *const *models) {
    Builder *builder = &lowering->builder;
    Type *type = models[0]->type;
    LoopFunction loop = begin(lowering, "remainder", type, models, 2);
    Value *dividend = lower_copy_sign(lowering, type, loop.arguments[0], NULL);
    Value *divisor = lower_copy_sign(lowering, type, loop.arguments[1], NULL);
    Value *finite = build_compare(builder, FCMP_OLT, dividend, lower_constant(lowering, type, DOUBLE_INFINITY));
    Value *defined = build_binary(builder, OP_AND, finite, build_compare_int(builder, FCMP_OGT, divisor, 0));
    Value *not_a_number = lower_constant(lowering, type, wide_mask(63));
    Instruction *rest = add_variable(&loop, build_select(builder, defined, dividend, not_a_number));
    Instruction *multiple = add_variable(&loop, divisor);
    repeat_while(lowering, &loop, FCMP_OGE, &rest->value, divisor);
    reduce_rest(lowering, &loop, rest, multiple);
    *builder = builder_at_end(loop.exit);
    build_return(builder, lower_copy_sign(lowering, type, &rest->value, loop.arguments[0]));
    *builder = loop.caller;
    return loop.function;
}

Value *lower_remainder(Lowering *lowering, Value *x, Value *y) {
    Value *arguments[] = {x, y};
    if (!lowering->remainder)
        lowering->remainder = make_remainder(lowering, arguments);
    return build_call(&lowering->builder, lowering->remainder, arguments);
}

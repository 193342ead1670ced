/* @main. It keeps its counters and its checksum in stack slots, so that every phi of a case belongs to a shape and
 * the code that does the checking does not share the risks of the code that it checks. In a subset without memory it
 * has two phis instead, and picks its inputs with selects. */
#include "core/ir/answer.h"
#include "core/ir/library.h"
#include "gen/code/code.h"
#include "gen/finish/finish.h"
#include "gen/flow/counted.h"
#include "gen/inputs.h"

enum { MOST_SELECTED_ROWS = 32 };

typedef struct {
    Value *sum, *counter;
} Slots;

Value *finish_fold(Gen *gen, Value *sum, Value *word) {
    Value *high = build_binary_int(&gen->at, OP_LSHR, sum, 15); /* or a difference in the top bit could cancel */
    Value *scaled = build_binary_int(&gen->at, OP_MUL, build_binary(&gen->at, OP_XOR, sum, high), 16777619);
    return build_binary(&gen->at, OP_ADD, scaled, word);
}

static void hash(Gen *gen, const Slots *slots, Value *value) {
    Value *word = code_digest(gen, value);
    Value *sum = named(build_load(&gen->at, gen->i32, slots->sum, 4), "sum");
    build_store(&gen->at, finish_fold(gen, sum, word), slots->sum, 4);
}

static Value *begin_loop(Gen *gen, const Slots *slots, const char *name) {
    build_store(&gen->at, gen_int(gen, gen->i32, 0), slots->counter, 4);
    gen_step_to(gen, name);
    Value *counter = named(build_load(&gen->at, gen->i32, slots->counter, 4), "index");
    as_instruction(counter)->flags = FLAG_VOLATILE; /* so that the loop is neither unrolled nor given a phi */
    return counter;
}

static void end_loop(Gen *gen, const Slots *slots, Value *counter, uint32_t count) {
    Value *next = named(build_binary_int(&gen->at, OP_ADD, counter, 1), "next");
    build_store(&gen->at, next, slots->counter, 4);
    Block *done = gen_block(gen, "done");
    build_branch(&gen->at, build_compare_int(&gen->at, ICMP_ULT, next, count), as_instruction(counter)->block, done);
    gen_move_to(gen, done);
}

static Value *add_table(Gen *gen) {
    Values numbers = {0};
    for (uint32_t i = 0; i < gen->inputs.count; i++)
        for (uint32_t row = 0; row < gen->inputs.items[i]->count; row++)
            VECTOR_PUSH(gen->arena, numbers, constant_bits(gen->module, gen->i32, gen->inputs.items[i]->numbers[row]));
    Type *type = type_array(&gen->module->types, gen->i32, numbers.count);
    Global *table =
        module_add_global(gen->module, SPAN("inputs"), type, constant_aggregate(gen->module, type, numbers.items));
    table->alignment = 4;
    return &table->value;
}

/* An index below `count`. Without division, the rows past it all take the first value. */
static Value *wrap_row(Gen *gen, Value *row, uint32_t count) {
    if (!(gen->excluded & FEATURE_SET(DIVISION)))
        return build_binary_int(&gen->at, OP_UREM, row, count);
    Value *fits = build_compare_int(&gen->at, ICMP_ULT, row, count);
    return build_select(&gen->at, fits, row, gen_int(gen, gen->i32, 0));
}

static void load_inputs(Gen *gen, Value *row) {
    Value *table = add_table(gen);
    for (uint32_t i = 0, start = 0; i < gen->inputs.count; start += gen->inputs.items[i++]->count) {
        InputColumn *input = gen->inputs.items[i];
        Value *index = input->count < gen->rows ? wrap_row(gen, row, input->count) : row;
        if (start)
            index = build_binary_int(&gen->at, OP_ADD, index, start);
        input->loaded =
            named(build_load(&gen->at, gen->i32, build_element_pointer(&gen->at, gen->i32, table, index), 4), "input");
        as_instruction(input->loaded)->flags = FLAG_VOLATILE;
    }
}

static Value *call_subject(Gen *gen, const Subject *subject) {
    Value **arguments = ARENA_ARRAY(gen->arena, Value *, subject->bindings.count);
    for (uint32_t i = 0; i < subject->bindings.count; i++) {
        const Binding *binding = &subject->bindings.items[i];
        Type *type = subject->function->arguments.items[i]->type;
        arguments[i] = binding->input ? code_convert(gen, binding->input->loaded, type) : binding->constant;
    }
    return named(build_call(&gen->at, subject->function, arguments), "result");
}

static void hash_array(Gen *gen, const Slots *slots, const Array *array) {
    Value *index = begin_loop(gen, slots, "elements");
    hash(gen, slots, array_load(gen, array, array_address(gen, array, NULL, index)));
    end_loop(gen, slots, index, array->length);
}

static void begin_without_slots(Gen *gen, const char *name) {
    Type *signature = type_function(&gen->module->types, gen->i32, NULL, 0);
    gen->function = module_add_function(gen->module, span_of(name), signature);
    gen->function->attributes = SPAN("noinline nounwind");
    gen->at = builder_at_end(gen_block(gen, "entry"));
}

static void begin_function(Gen *gen, Slots *slots, const char *name) {
    begin_without_slots(gen, name);
    slots->sum = named(build_alloca(&gen->at, gen->i32, 4), "sum.slot");
    slots->counter = named(build_alloca(&gen->at, gen->i32, 4), "index.slot");
    build_store(&gen->at, gen_int(gen, gen->i32, 0), slots->sum, 4);
}

/* Hashes the arrays that each row overwrites; NULL if there are none. It is a function of its own because a loop inside
 * the loop over the rows would make every case at least two deep. */
static Function *add_row_hasher(Gen *gen) {
    Slots hasher = {0};
    for (uint32_t i = 0; i < gen->arrays.count; i++) {
        if (!gen->arrays.items[i]->overwritten)
            continue;
        if (!hasher.sum)
            begin_function(gen, &hasher, "hash_results");
        hash_array(gen, &hasher, gen->arrays.items[i]);
    }
    if (!hasher.sum)
        return NULL;
    build_return(&gen->at, build_load(&gen->at, gen->i32, hasher.sum, 4));
    return gen->function;
}

/* Defines the runtime routine that truncates to bfloat, which some back ends call even for a phi of bfloat. The case's
 * own values are exact, so it need not round. The interpreter accepts this body and no other. */
static void add_bfloat_helper(Gen *gen) {
    Type *bfloat = type_plain(&gen->module->types, TYPE_BFLOAT);
    gen->function = module_add_function(gen->module, SPAN(LIBRARY_BFLOAT_ROUTINE),
                                        type_function(&gen->module->types, bfloat, &gen->f32, 1));
    gen->function->attributes = SPAN("nounwind");
    gen->at = builder_at_end(gen_block(gen, "entry"));
    Value *bits = build_unary(&gen->at, OP_BITCAST, gen->function->arguments.items[0], gen->i32);
    bits = build_resize(&gen->at, build_binary_int(&gen->at, OP_LSHR, bits, 16), gen->i16, false);
    build_return(&gen->at, build_unary(&gen->at, OP_BITCAST, bits, bfloat));
}

void finish_check(Gen *gen, Value *checksum) {
    Value *matches = named(build_compare_int(&gen->at, ICMP_EQ, named(checksum, "checksum"), 0), ANSWER_CHECK_NAME);
    Value *status =
        build_select(&gen->at, matches, gen_int(gen, gen->i32, 0), gen_int(gen, gen->i32, ANSWER_MISMATCH_STATUS));
    build_return(&gen->at, named(status, "status"));
}

static Value *call_subjects(Gen *gen, Value *sum) {
    for (uint32_t i = 0; i < gen->subjects.count; i++)
        sum = finish_fold(gen, sum, call_subject(gen, &gen->subjects.items[i]));
    return sum;
}

static Value *input_in_row(Gen *gen, const InputColumn *input, uint32_t row) {
    return constant_bits(gen->module, gen->i32, input->numbers[row % input->count]);
}

/* The selects for many rows would take quadratic time, so those get calls of their own. */
static void add_main_without_memory(Gen *gen) {
    begin_without_slots(gen, "main");
    Value *sum = gen_int(gen, gen->i32, 0);
    for (uint32_t row = MOST_SELECTED_ROWS; row < gen->rows; row++) {
        for (uint32_t i = 0; i < gen->inputs.count; i++)
            gen->inputs.items[i]->loaded = input_in_row(gen, gen->inputs.items[i], row);
        sum = call_subjects(gen, sum);
    }
    uint32_t rows = gen->rows < MOST_SELECTED_ROWS ? gen->rows : MOST_SELECTED_ROWS;
    CountedLoop loop = counted_loop_open(gen, sum);
    for (uint32_t row = 0; row < rows; row++) {
        Value *is_row = row ? build_compare_int(&gen->at, ICMP_EQ, &loop.counter->value, row) : NULL;
        for (uint32_t i = 0; i < gen->inputs.count; i++) {
            InputColumn *input = gen->inputs.items[i];
            input->loaded = row ? build_select(&gen->at, is_row, input_in_row(gen, input, row), input->loaded)
                                : input_in_row(gen, input, 0);
        }
    }
    sum = call_subjects(gen, &loop.sum->value);
    counted_loop_close(gen, loop, rows, sum);
    finish_check(gen, sum);
}

static void add_main(Gen *gen) {
    Function *row_hasher = add_row_hasher(gen);
    Slots slots;
    begin_function(gen, &slots, "main");
    Value *row = begin_loop(gen, &slots, "rows");
    load_inputs(gen, row);
    for (uint32_t i = 0; i < gen->subjects.count; i++)
        hash(gen, &slots, call_subject(gen, &gen->subjects.items[i]));
    if (row_hasher)
        hash(gen, &slots, build_call(&gen->at, row_hasher, NULL));
    end_loop(gen, &slots, row, gen->rows);
    for (uint32_t i = 0; i < gen->arrays.count; i++)
        if (gen->arrays.items[i]->written && !gen->arrays.items[i]->overwritten)
            hash_array(gen, &slots, gen->arrays.items[i]);
    if (gen->trace)
        hash(gen, &slots, build_load(&gen->at, gen->i32, &gen->trace->value, 4));
    finish_check(gen, build_load(&gen->at, gen->i32, slots.sum, 4));
}

void finish_main(Gen *gen) {
    if (gen_has(gen, FEATURE_BFLOAT))
        add_bfloat_helper(gen);
    (gen->lacks_memory ? add_main_without_memory : add_main)(gen);
    for (uint32_t i = 0; i < gen->module->functions.count; i++)
        finish_subset(gen, gen->module->functions.items[i]);
}

/* The code that calls wrapped functions. @main goes through a table of calls, and @call switches to the function of
 * each. A function adds only a case and its call to them. With conversions and hashing of its own, GCC took a third
 * longer. */
#include "gen/code/code.h"
#include "gen/finish/finish.h"
#include "gen/inputs.h"
#include "gen/wrapped/parts.h"

enum { CALLER_PARAMETERS = 1 + WRAPPED_ARGUMENTS };

typedef struct {
    Gen *gen;
    Instruction *dispatch;
    Instruction *digest;                 /* the phi that is returned */
    Values arguments[WRAPPED_ARGUMENTS]; /* each, as every type that it is passed as */
    Instructions results;                /* a phi for each type, in a block that takes its digest */
} Caller;

/* Conversions must not depend on which function needs them first, so each starts its choices anew. */
static Value *argument_as(Caller *caller, uint32_t index, Type *type) {
    Values *known = &caller->arguments[index];
    for (uint32_t i = 0; i < known->count; i++)
        if (known->items[i]->type == type)
            return known->items[i];
    Gen gen = *caller->gen;
    Value *word = gen.function->arguments.items[1 + index];
    gen.choice = choice_from_seed(index);
    gen.at = builder_before(caller->dispatch);
    if (type_scalar(type)->kind == TYPE_POINTER || type_is_aggregate(type))
        return constant_zero(gen.module, type);
    VECTOR_PUSH(gen.arena, *known,
                type_is_int(type) ? build_resize(&gen.at, word, type, true) : code_convert(&gen, word, type));
    return VECTOR_LAST(*known);
}

static Instruction *phi_for(Caller *caller, Type *type) {
    for (uint32_t i = 0; i < caller->results.count; i++)
        if (caller->results.items[i]->value.type == type)
            return caller->results.items[i];
    Gen gen = *caller->gen;
    gen.choice = choice_from_seed(0);
    gen.at = builder_at_end(gen_block(&gen, "returned"));
    Instruction *phi = phi_new(gen.at.block, NULL, type, SPAN("result"));
    Value *result = type == gen.pointer ? build_compare(&gen.at, ICMP_EQ, &phi->value, constant_zero(gen.module, type))
                                        : &phi->value;
    result = code_digest(&gen, result);
    phi_set(caller->digest, block_branch_to(gen.at.block, caller->digest->block), result);
    VECTOR_PUSH(gen.arena, caller->results, phi);
    return phi;
}

static void add_call(Caller *caller, const Runnable *runnable) {
    Gen *gen = caller->gen;
    Function *function = runnable->function;
    Value **arguments = ARENA_ARRAY(gen->arena, Value *, function->arguments.count);
    for (uint32_t i = 0, pointers = 0; i < function->arguments.count; i++) {
        Type *type = function->arguments.items[i]->type;
        if (type == gen->pointer)
            arguments[i] = build_element_pointer(&gen->at, runnable->element, runnable->pointers.items[pointers],
                                                 gen_int(gen, gen->i32, runnable->leads.items[pointers]));
        else
            arguments[i] = argument_as(caller, (i - pointers) % WRAPPED_ARGUMENTS, type);
        pointers += type == gen->pointer;
    }
    Value *result = build_call(&gen->at, function, arguments);
    if (result->type->kind == TYPE_VOID || (result->type->kind == TYPE_VECTOR && result->type->element == gen->pointer))
        result = gen_int(gen, gen->i32, 0);
    Instruction *phi = result->type == gen->i32 ? caller->digest : phi_for(caller, result->type);
    phi_set(phi, block_branch_to(gen->at.block, phi->block), result);
}

static Function *add_caller(Gen *gen, const Runnable *runnables, uint32_t count) {
    Type *parameters[CALLER_PARAMETERS];
    for (uint32_t i = 0; i < CALLER_PARAMETERS; i++)
        parameters[i] = i ? gen->i64 : gen->i32;
    Value **arguments = runtime_begin(gen, SPAN("call"), gen->i32, parameters, CALLER_PARAMETERS)->arguments.items;
    for (uint32_t i = 0; i < CALLER_PARAMETERS; i++)
        named(arguments[i], i ? gen_name(gen, "x", i - 1, "") : "function");
    Block *done = gen_block(gen, "done");
    Caller caller = {gen, .dispatch = build_switch(&gen->at, arguments[0], done)};
    caller.digest = phi_new(done, NULL, gen->i32, SPAN("digest"));
    phi_set(caller.digest, caller.dispatch->successors.items[0], gen_int(gen, gen->i32, 0));
    for (uint32_t i = 0; i < count; i++) {
        gen_move_to(gen, block_new(gen->function, runnables[i].function->value.name, NULL));
        edge_add_case(caller.dispatch, gen_int(gen, gen->i32, i), gen->at.block);
        add_call(&caller, &runnables[i]);
    }
    for (uint32_t i = 0; i < caller.results.count; i++)
        gen_move_to(gen, caller.results.items[i]->block);
    gen_move_to(gen, done);
    build_return(&gen->at, &caller.digest->value);
    return gen->function;
}

void program_set_call(Gen *gen, Value **row, const WrappedCall *call) {
    row[COLUMN_CONTENTS] = constant_bits(gen->module, gen->i64, call->contents);
    for (uint32_t i = 0; i < WRAPPED_ARGUMENTS; i++)
        row[COLUMN_ARGUMENTS + i] = constant_bits(gen->module, gen->i64, call->arguments[i]);
}

/* A bit for the place in `all` of each of its arrays, which are added there if they are new. */
static uint64_t array_bits(Gen *gen, const Runnable *runnable, Values *all) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < runnable->arrays.count; i++) {
        uint32_t place = 0;
        while (place < all->count && all->items[place] != runnable->arrays.items[i])
            place++;
        if (place == all->count)
            VECTOR_PUSH(gen->arena, *all, runnable->arrays.items[i]);
        bits |= (uint64_t)1 << place;
    }
    return bits;
}

static Global *add_table(Gen *gen, const WrappedFunction *functions, const Runnable *runnables, uint32_t count,
                         Values *arrays) {
    uint32_t rows = 0;
    for (uint32_t i = 0; i < count; i++)
        rows += functions[i].call_count;
    Value **numbers = ARENA_ARRAY(gen->arena, Value *, rows * COLUMN_COUNT), **row = numbers;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = array_bits(gen, &runnables[i], arrays);
        for (uint32_t call = 0; call < functions[i].call_count; call++, row += COLUMN_COUNT) {
            row[COLUMN_FUNCTION] = gen_int(gen, gen->i64, i);
            row[COLUMN_FILLED] = constant_bits(gen->module, gen->i64, bits);
            row[COLUMN_HASHED] = constant_bits(gen->module, gen->i64, runnables[i].stores ? bits : 0);
            program_set_call(gen, row, &functions[i].calls[call]);
        }
    }
    Type *type = type_array(&gen->module->types, gen->i64, rows * COLUMN_COUNT);
    Global *table =
        module_add_global(gen->module, SPAN("inputs"), type, constant_aggregate(gen->module, type, numbers));
    table->alignment = 8;
    return table;
}

/* Gives the sum with the results of the calls mixed in; NULL for none. */
static Value *visit_arrays(Gen *gen, Values arrays, Function *(*visitor)(Gen *, Type *), Value *bits, Value *contents,
                           Value *sum) {
    for (uint32_t i = 0; i < arrays.count; i++) {
        Value *arguments[] = {arrays.items[i], build_binary_int(&gen->at, OP_AND, bits, (int64_t)1 << i), contents};
        Value *result =
            build_call(&gen->at, visitor(gen, as_global(arrays.items[i])->content_type->element), arguments);
        sum = sum ? code_mix(gen, sum, result) : NULL;
    }
    return sum;
}

static void add_main(Gen *gen, Function *caller, Global *table, Values arrays) {
    Value *columns[COLUMN_COUNT];
    gen->choice = choice_from_seed(0);
    runtime_begin(gen, SPAN("main"), gen->i32, NULL, 0);
    CountedLoop loop = counted_loop_open(gen, gen_int(gen, gen->i32, 0));
    Value *start = build_binary_int(&gen->at, OP_MUL, &loop.counter->value, COLUMN_COUNT);
    for (uint32_t i = 0; i < COLUMN_COUNT; i++) {
        Value *index = i ? build_binary_int(&gen->at, OP_ADD, start, i) : start;
        columns[i] = build_load(&gen->at, gen->i64, build_element_pointer(&gen->at, gen->i64, &table->value, index), 8);
        as_instruction(columns[i])->flags = FLAG_VOLATILE;
    }
    Value *arguments[CALLER_PARAMETERS] = {build_resize(&gen->at, columns[COLUMN_FUNCTION], gen->i32, false)};
    memcpy(arguments + 1, columns + COLUMN_ARGUMENTS, WRAPPED_ARGUMENTS * sizeof *columns);
    build_store(&gen->at, gen_int(gen, gen->i32, 0), runtime_trace(gen), 4);
    visit_arrays(gen, arrays, runtime_filler, columns[COLUMN_FILLED], columns[COLUMN_CONTENTS], NULL);
    Value *digest = build_call(&gen->at, caller, arguments);
    digest = visit_arrays(gen, arrays, runtime_hasher, columns[COLUMN_HASHED], columns[COLUMN_CONTENTS], digest);
    digest = code_mix(gen, digest, build_load(&gen->at, gen->i32, runtime_trace(gen), 4));
    Value *sum = finish_fold(gen, &loop.sum->value, digest);
    counted_loop_close(gen, loop, (uint32_t)(table->content_type->count / COLUMN_COUNT), sum);
    finish_check(gen, sum);
}

Value **program_build(Gen *gen, const WrappedFunction *functions, const Runnable *runnables, uint32_t count) {
    Values arrays = {0};
    Global *table = add_table(gen, functions, runnables, count, &arrays);
    add_main(gen, add_caller(gen, runnables, count), table, arrays);
    return as_constant(table->initializer)->elements;
}

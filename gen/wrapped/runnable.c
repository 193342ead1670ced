/* Making a bare function fit to run on every target: it gets no promises that the interpreter cannot check, no unknown
 * callees, and arrays of the type that it accesses. */
#include "gen/wrapped/parts.h"

enum {
    OVERLAP_PERCENT = 25,  /* of functions without noalias, whose pointers all lead into one array */
    MORE_NSW_PERCENT = 50, /* of the additions, subtractions and multiplications that have no flags */
};

static Type *element_for(const Gen *gen, const Function *function) {
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block) {
            if (each->op != OP_LOAD && each->op != OP_STORE)
                continue;
            Type *scalar = type_scalar(each->op == OP_LOAD ? each->value.type : instruction_operand(each, 0)->type);
            if (scalar == gen->i8 || scalar == gen->i16 || scalar == gen->i32 || scalar == gen->i64 ||
                scalar == gen->f32 || scalar == gen->f64)
                return scalar;
        }
    return gen->i32;
}

static Value *use_array(Gen *gen, Runnable *runnable, const char *name) {
    Value *array = runtime_array(gen, name, runnable->element);
    for (uint32_t i = 0; i < runnable->arrays.count; i++)
        if (runnable->arrays.items[i] == array)
            return array;
    VECTOR_PUSH(gen->arena, runnable->arrays, array);
    return array;
}

static void choose_pointers(Gen *gen, Runnable *runnable) {
    const Function *function = runnable->function;
    bool overlap = gen_percent(gen, OVERLAP_PERCENT);
    for (uint32_t i = 0; function->parameters && i < function->arguments.count; i++)
        overlap &= !span_find(function->parameters[function->arguments.items[i]->id], "noalias");
    for (uint32_t i = 0; i < function->arguments.count; i++) {
        if (function->arguments.items[i]->type != gen->pointer)
            continue;
        VECTOR_PUSH(gen->arena, runnable->pointers,
                    use_array(gen, runnable,
                              gen_name(gen, "p", overlap ? 0 : runnable->pointers.count % MOST_POINTED_ARRAYS, "")));
        VECTOR_PUSH(gen->arena, runnable->leads, ARRAY_LEAD + (overlap ? gen_below(gen, 4) : 0));
    }
}

/* The sketch's own symbol is left out. One that has no stand-in stays, and the interpreter will refuse it. */
static Value *replace_symbol(Gen *gen, Runnable *runnable, Value *value) {
    Global *global = as_global(value);
    Function *declared = as_function(value);
    if (global && !global->is_constant) {
        global->removed = true;
        return use_array(gen, runnable, arena_string(gen->arena, value->name));
    }
    Value *stand_in = declared && !declared->first && !declared->intrinsic ? runtime_stand_in(gen, declared) : NULL;
    if (stand_in)
        declared->removed = true;
    return stand_in ? stand_in : value;
}

static void drop_promises(Gen *gen, Instruction *instruction) {
    instruction->trailer = (Span){0};
    instruction->flags &= ~(uint32_t)FLAGS_FAST_MATH | FLAG_NNAN | FLAG_NINF;
    if (instruction_is_call(instruction) || instruction->op == OP_LANDINGPAD) {
        instruction->opaque = false;
        instruction->spelling = NULL;
        instruction->flags = 0;
    }
    if (instruction->op >= OP_ADD && instruction->op <= OP_MUL && !instruction->flags &&
        gen_percent(gen, MORE_NSW_PERCENT))
        instruction->flags = FLAG_NSW;
}

/* The personality is never called, so any function will do. */
static void make_fit(Gen *gen, Runnable *runnable, Function *function) {
    function->parameters = NULL;
    function->linkage = function == runnable->function ? (Span){0} : SPAN("internal");
    function->attributes = function == runnable->function ? SPAN("noinline") : (Span){0};
    if (function->personality) {
        as_function(function->personality)->removed = true;
        function->personality = &runtime_hasher(gen, gen->i32)->value;
    }
    FOR_BLOCKS (block, function)
        FOR_INSTRUCTIONS (each, block) {
            drop_promises(gen, each);
            runnable->stores |=
                each->op == OP_STORE || intrinsic_table[instruction_intrinsic(each)].kind == CALL_EFFECT;
            for (uint32_t i = 0; i < each->operands.count; i++)
                instruction_set_operand(each, i, replace_symbol(gen, runnable, instruction_operand(each, i)));
        }
}

Runnable runnable_build(Gen *gen, BareBuilder *builder, BareCase *wanted) {
    Module *module = gen->module;
    Runnable runnable = {.function = bare_build(builder, wanted, module)};
    module->footer.count = 0;
    gen->choice = choice_from_seed(wanted->seed);
    runnable.element = element_for(gen, runnable.function);
    choose_pointers(gen, &runnable);
    for (uint32_t id = runnable.function->value.id, end = module->functions.count; id < end; id++)
        if (module->functions.items[id]->first)
            make_fit(gen, &runnable, module->functions.items[id]);
    return runnable;
}

/* The arrays and the small functions that wrapped functions share. */
#include "gen/code/code.h"
#include "gen/inputs.h"
#include "gen/wrapped/parts.h"

static Span suffixed(Gen *gen, const char *stem, Type *first, Type *second) {
    Buffer name = {0};
    buffer_puts(&name, stem);
    intrinsic_write_suffix(&name, first);
    if (second)
        intrinsic_write_suffix(&name, second);
    return buffer_take(gen->arena, &name);
}

static Value *zeroed_global(Gen *gen, Span name, Type *type, uint32_t alignment) {
    if (!module_find(gen->module, name))
        module_add_global(gen->module, name, type, constant_zero(gen->module, type))->alignment = alignment;
    return module_find(gen->module, name);
}

Value *runtime_trace(Gen *gen) { return zeroed_global(gen, SPAN("trace"), gen->i32, 4); }

Value *runtime_array(Gen *gen, const char *name, Type *element) {
    return zeroed_global(gen, suffixed(gen, name, element, NULL),
                         type_array(&gen->module->types, element, ARRAY_LENGTH), 16);
}

Function *runtime_begin(Gen *gen, Span name, Type *result, Type *const *parameters, uint32_t count) {
    gen->function =
        module_add_function(gen->module, name, type_function(&gen->module->types, result, parameters, count));
    gen->function->attributes = SPAN("noinline nounwind");
    gen->at = builder_at_end(gen_block(gen, "entry"));
    return gen->function;
}

/* The state in which to build a shared function. Its choices must not depend on who asks for it first. */
static Gen aside(const Gen *gen) {
    Gen other = *gen;
    other.choice = choice_from_seed(0);
    return other;
}

static void define_stand_in(Gen *gen, Span name, const Type *signature, bool is_pure) {
    Value *argument = runtime_begin(gen, name, signature->element, signature->fields, 1)->arguments.items[0];
    Value *word =
        type_scalar(argument->type)->kind == TYPE_POINTER ? gen_int(gen, gen->i32, 1) : code_digest(gen, argument);
    if (!is_pure) {
        word = code_mix(gen, build_load(&gen->at, gen->i32, runtime_trace(gen), 4),
                        build_binary_int(&gen->at, OP_ADD, word, 1));
        build_store(&gen->at, word, runtime_trace(gen), 4);
    }
    /* A small result keeps the caller's indices and sums in range. */
    if (signature->element->kind == TYPE_VOID)
        build_return(&gen->at, NULL);
    else if (type_scalar(signature->element)->kind == TYPE_POINTER)
        build_return(&gen->at, constant_zero(gen->module, signature->element));
    else
        build_return(&gen->at, code_convert(gen, build_binary_int(&gen->at, OP_AND, word, 15), signature->element));
}

Value *runtime_stand_in(Gen *gen, const Function *declared) {
    Type *signature = declared->signature, *result = signature->element->kind == TYPE_VOID ? NULL : signature->element;
    bool is_pure = span_find(declared->value.name, ".pure.");
    if (signature->count != 1 || !intrinsic_has_suffix(signature->fields[0]) ||
        (result && !intrinsic_has_suffix(result)))
        return NULL;
    Span name = suffixed(gen, is_pure ? "pure" : result ? "get" : "use", signature->fields[0], result);
    if (!module_find(gen->module, name))
        define_stand_in((Gen[]){aside(gen)}, name, signature, is_pure);
    return module_find(gen->module, name);
}

static Value *element_at(Gen *gen, Type *element, CountedLoop loop) {
    return build_element_pointer(&gen->at, element, gen->function->arguments.items[0], &loop.counter->value);
}

/* Gives the third parameter, and builds where the array is wanted. */
static Value *begin_on_array(Gen *gen, Span name) {
    Value **arguments =
        runtime_begin(gen, name, gen->i32, (Type *[]){gen->pointer, gen->i64, gen->i64}, 3)->arguments.items;
    Block *wanted = gen_block(gen, "wanted"), *unwanted = gen_block(gen, "unwanted");
    build_branch(&gen->at, build_compare_int(&gen->at, ICMP_NE, arguments[1], 0), wanted, unwanted);
    gen_move_to(gen, unwanted);
    build_return(&gen->at, gen_int(gen, gen->i32, 0));
    gen_move_to(gen, wanted);
    return arguments[2];
}

/* Elements go from -6 to 25, with repeats, before they are shifted. */
static void define_filler(Gen *gen, Span name, Type *element) {
    Value *contents = begin_on_array(gen, name);
    Value *factor = build_resize(&gen->at, contents, gen->i32, false);
    Value *shift =
        build_binary_int(&gen->at, OP_AND, build_binary_int(&gen->at, OP_LSHR, contents, CONTENTS_SHIFT), 63);
    CountedLoop loop = counted_loop_open(gen, NULL);
    Value *number = build_binary(&gen->at, OP_MUL, build_binary_int(&gen->at, OP_ADD, &loop.counter->value, 1), factor);
    number = build_binary_int(&gen->at, OP_AND, build_binary_int(&gen->at, OP_LSHR, number, 4), 31);
    number = build_binary_int(&gen->at, OP_SUB, number, 6);
    if (type_is_int(element))
        number = build_resize(&gen->at,
                              build_binary(&gen->at, OP_SHL, build_resize(&gen->at, number, gen->i64, true), shift),
                              element, false);
    else
        number = build_unary(&gen->at, OP_SITOFP, number, element);
    build_store(&gen->at, number, element_at(gen, element, loop), alignment_of(element));
    counted_loop_close(gen, loop, ARRAY_LENGTH, NULL);
    build_return(&gen->at, gen_int(gen, gen->i32, 0));
}

Function *runtime_filler(Gen *gen, Type *element) {
    Span name = suffixed(gen, "fill", element, NULL);
    if (!module_find(gen->module, name))
        define_filler((Gen[]){aside(gen)}, name, element);
    return as_function(module_find(gen->module, name));
}

static void define_hasher(Gen *gen, Span name, Type *element) {
    begin_on_array(gen, name);
    CountedLoop loop = counted_loop_open(gen, gen_int(gen, gen->i32, 0));
    Value *loaded = build_load(&gen->at, element, element_at(gen, element, loop), alignment_of(element));
    Value *sum = code_mix(gen, &loop.sum->value, code_digest(gen, loaded));
    counted_loop_close(gen, loop, ARRAY_LENGTH, sum);
    build_return(&gen->at, sum);
}

Function *runtime_hasher(Gen *gen, Type *element) {
    Span name = suffixed(gen, "hash", element, NULL);
    if (!module_find(gen->module, name))
        define_hasher((Gen[]){aside(gen)}, name, element);
    return as_function(module_find(gen->module, name));
}

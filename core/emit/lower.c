/* Lowering the module as a whole: its functions, the calls between them, and the start function. */
#include "core/emit/lowering.h"
#include "core/emit/needed.h"
#include "core/text/text.h"

enum { SPARE_LEAVES = 1 << 18, LEAVES_PER_VALUE = 32, PLACE_SIZE = 400 };

typedef VECTOR(Type *) Types;

Span lower_linkage(Span linkage) {
    return span_find(linkage, "internal") || span_find(linkage, "private") ? SPAN("internal") : (Span){0};
}

Function *lower_add_function(Lowering *lowering, Span name, Type *result, Type *const *parameters, uint32_t count) {
    Type *signature = type_function(&lowering->module->types, result, parameters, count);
    Function *function = module_add_function(lowering->module, name, signature);
    function->linkage = SPAN("internal");
    return function;
}

static bool is_modelled(Lowering *lowering, const Type *signature) {
    bool modelled = !signature->variadic && lower_leaf_count(lowering, signature->element) <= LAYOUT_MOST_LEAVES;
    for (uint64_t i = 0; i < signature->count; i++)
        modelled &= lower_leaf_count(lowering, signature->fields[i]) <= LAYOUT_MOST_LEAVES;
    return modelled;
}

/* Adds a function whose parameters are those in `parameters`, followed by the leaves of the signature's. */
static Function *add_flattened(Lowering *lowering, Span name, const Type *signature, Types parameters) {
    for (uint64_t i = 0; i < signature->count && !lowering->objection; i++) {
        lower_new_leaves(lowering, signature->fields[i]);
        for (uint32_t leaf = 0; leaf < lower_leaf_count(lowering, signature->fields[i]); leaf++)
            VECTOR_PUSH(lowering->arena, parameters,
                        lower_type(lowering, lower_leaf_type(lowering, signature->fields[i], leaf)));
    }
    Type *result = lower_leaf_count(lowering, signature->element)
                       ? lower_type(lowering, lower_leaf_type(lowering, signature->element, 0))
                       : lower_plain_type(lowering, TYPE_VOID);
    return lower_add_function(lowering, name, result, parameters.items, parameters.count);
}

static Span signature_key(Type *const *signature) { return (Span){(const char *)signature, sizeof *signature}; }

static void return_nothing(Lowering *lowering, Block *block) {
    Type *result = block->function->signature->element;
    Builder builder = builder_at_end(block);
    build_return(&builder, result->kind == TYPE_VOID ? NULL : constant_zero(lowering->module, result));
}

/* The function that stands for indirect calls of one signature. It takes the callee's number and then its arguments,
 * and gets its cases from add_to_dispatcher. */
static Function *dispatcher_for(Lowering *lowering, const Instruction *call) {
    Function **slot = (Function **)map_slot(lowering->arena, &lowering->dispatchers, signature_key(&call->access_type));
    if (*slot)
        return *slot;
    Types number = {0};
    VECTOR_PUSH(lowering->arena, number, lower_int_type(lowering, 32));
    Function *dispatcher = *slot = add_flattened(lowering, SPAN("dispatch"), call->access_type, number);
    Block *entry = block_new(dispatcher, SPAN("entry"), NULL), *unknown = block_new(dispatcher, SPAN("unknown"), NULL);
    block_branch_to(entry, unknown);
    return_nothing(lowering, unknown);
    return dispatcher;
}

static void add_to_dispatcher(Lowering *lowering, const Function *source) {
    Function *dispatcher = map_get(&lowering->dispatchers, signature_key(&source->signature));
    if (!dispatcher)
        return;
    Instruction *dispatch = dispatcher->first->last;
    Builder builder = builder_at_end(block_new(dispatcher, source->value.name, NULL));
    if (dispatch->op == OP_BR)
        VECTOR_PUSH(lowering->arena, dispatch->operands, dispatcher->arguments.items[0]);
    dispatch->op = OP_SWITCH;
    edge_add_case(dispatch, lower_number(lowering, 32, lower_function_number(source)), builder.block);
    Value *result = build_call(&builder, lowering->functions[source->value.id], dispatcher->arguments.items + 1);
    build_return(&builder, result->type->kind == TYPE_VOID ? NULL : result);
}

void lower_call(Lowering *lowering, const Instruction *call, Value **result) {
    const Function *direct = instruction_callee(call);
    Values arguments = {0};
    if (direct && (!lowering->functions[direct->value.id] || direct->signature != call->access_type)) {
        lowering->objection = direct->first ? "the callee is of another type" : "the callee is not defined here";
        return;
    }
    if (!direct)
        VECTOR_PUSH(lowering->arena, arguments, lower_code_number(lowering, lower_operand(lowering, call, 0)[0]));
    for (uint32_t i = 1; i <= call->argument_count && !lowering->objection; i++) {
        const Type *type = instruction_operand(call, i)->type;
        Value **leaves = lower_operand(lowering, call, i);
        lower_new_leaves(lowering, type);
        for (uint32_t leaf = 0; leaf < lower_leaf_count(lowering, type); leaf++)
            VECTOR_PUSH(lowering->arena, arguments, leaves[leaf]);
    }
    Function *callee = direct ? lowering->functions[direct->value.id] : dispatcher_for(lowering, call);
    if (lowering->objection)
        return;
    *result = build_call(&lowering->builder, callee, arguments.items);
    for (uint32_t i = 1; i < lower_leaf_count(lowering, call->value.type); i++)
        result[i] = lower_get_result(lowering, call->value.type, i);
}

static bool refuse_symbol(const Lowering *lowering, const Value *symbol, uint32_t line, Diagnostic *diagnostic) {
    return diagnostic_fail_at(diagnostic, line, "cannot translate @%.*s: %s", SPAN_ARGS(symbol->name),
                              lowering->objection);
}

static bool declare_function(Lowering *lowering, const Function *source, Diagnostic *diagnostic) {
    if (source->removed || (!source->first && !source->frozen))
        return true;
    if (source->frozen)
        lowering->objection = source->frozen->message;
    else if (!is_modelled(lowering, source->signature) || source->traits & MODEL_UNKNOWN_TRAITS)
        lowering->objection = "its parameters or its result are not modelled";
    Function *function =
        lowering->objection ? NULL : add_flattened(lowering, source->value.name, source->signature, (Types){0});
    if (lowering->objection)
        return refuse_symbol(lowering, &source->value, source->frozen ? source->frozen->line : source->line,
                             diagnostic);
    function->linkage = lower_linkage(source->linkage);
    function->attributes = span_find(source->attributes, "noinline") ? SPAN("noinline") : (Span){0};
    lowering->functions[source->value.id] = function;
    return true;
}

static bool define_function(Lowering *lowering, const Function *source, Diagnostic *diagnostic) {
    char place[PLACE_SIZE];
    lower_body(lowering, source);
    if (!lowering->objection)
        return true;
    model_describe(lowering->at, place, sizeof place);
    return diagnostic_fail_at(diagnostic, text_fault_line(&(Fault){.function = source, .at = lowering->at}),
                              "cannot translate %s: %s", place, lowering->objection);
}

/* The function that fills in the globals and calls @main. */
static bool make_start(Lowering *lowering, Lowered *lowered, Diagnostic *diagnostic) {
    const Module *source = lowering->source;
    const Function *original = as_function(module_find(source, SPAN("main")));
    Function *entry_point = original ? lowering->functions[original->value.id] : NULL;
    Function *start = lower_add_function(lowering, SPAN("start"), lower_int_type(lowering, 32), NULL, 0);
    lowering->builder = builder_at_end(block_new(start, SPAN("entry"), NULL));
    for (uint32_t i = 0; i < source->globals.count; i++) {
        const Global *global = source->globals.items[i];
        if (lowering->globals[i])
            lower_initialize_global(lowering, global);
        if (model_is_constructor_list(global))
            lowering->objection = "constructors and destructors are not modelled";
        if (lowering->objection)
            return refuse_symbol(lowering, &global->value, 0, diagnostic);
    }
    if (!entry_point) {
        start->linkage = (Span){0};
        return_nothing(lowering, start->first);
        return true;
    }
    if (!type_is_int(original->signature->element) || original->signature->element->bits != 32)
        return diagnostic_fail_at(diagnostic, original->line, "cannot translate @main: it does not return i32");
    Value **arguments = ARENA_ARRAY(lowering->arena, Value *, entry_point->arguments.count);
    for (uint32_t i = 0; i < entry_point->arguments.count; i++)
        arguments[i] = constant_zero(lowering->module, entry_point->arguments.items[i]->type);
    build_return(&lowering->builder, build_call(&lowering->builder, entry_point, arguments));
    lowered->start = start;
    return true;
}

/* All of the module if `needed` is NULL. */
static bool lower_part(Arena *arena, const Module *module, const Needed *needed, LowerOptions options, Lowered *lowered,
                       Diagnostic *diagnostic) {
    *lowered = (Lowered){.module = module_new(arena)};
    Lowering lowering = {.arena = arena,
                         .options = options,
                         .source = module,
                         .module = lowered->module,
                         .layouts.arena = arena,
                         .leaves_left = SPARE_LEAVES,
                         .bytes_left = MODEL_MEMORY_BYTES,
                         .functions = ARENA_ARRAY(arena, Function *, module->functions.count),
                         .globals = ARENA_ARRAY(arena, Global *, module->globals.count)};
    lowering.profile =
        options.profiles ? profile_run(&lowering.layouts, module, lower_slot_keeps_type, &lowering) : NULL;
    lowered->steps = lowering.profile ? profile_steps(lowering.profile) : 0;
    for (uint32_t i = 0; i < module->globals.count; i++)
        if (!needed || needed->globals[i])
            lowering.globals[i] = lower_declare_global(&lowering, module->globals.items[i]);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        lowering.leaves_left += (int64_t)LEAVES_PER_VALUE * module->functions.items[i]->value_count;
        lowered->code_addresses += module->functions.items[i]->block_count + 1;
        if ((!needed || needed->functions[i]) && !declare_function(&lowering, module->functions.items[i], diagnostic))
            return false;
    }
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (lowering.functions[i] && !define_function(&lowering, module->functions.items[i], diagnostic))
            return false;
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (lowering.functions[i])
            add_to_dispatcher(&lowering, module->functions.items[i]);
    return make_start(&lowering, lowered, diagnostic);
}

/* The whole is tried first, since a function that never runs still tests the compiler that builds it. */
bool lower_module(Arena *arena, const Module *module, LowerOptions options, Lowered *lowered, Diagnostic *diagnostic) {
    if (lower_part(arena, module, NULL, options, lowered, diagnostic))
        return true;
    Function *entry_point = as_function(module_find(module, SPAN("main")));
    if (!entry_point || !entry_point->first)
        return false;
    Needed needed = needed_by(arena, module, &entry_point->value);
    return lower_part(arena, module, &needed, options, lowered, diagnostic);
}

/* Steps that pass a value through a call or through inline assembly. What is live across either must be kept. */
#include "core/text/text.h"
#include "mutate/valid/compute/chain.h"

enum { MOST_ARGUMENTS = 14 };

static Function *add_callee(Chain *chain, Type *signature, Span convention) {
    Module *module = chain->mutator->module;
    const char *name = arena_printf(module->arena, "new.callee%u", module->functions.count);
    Function *callee = module_add_function(module, module_unused_name(module, span_of(name)), signature);
    callee->linkage = convention;
    callee->attributes = SPAN("nounwind");
    return callee;
}

/* A function that joins the results of two tail calls in a phi, which back ends undo to keep them tail calls. */
static Function *add_forwarder(Chain *chain, Function *callee) {
    Function *forwarder = add_callee(chain, callee->signature, callee->linkage);
    Values arguments = forwarder->arguments;
    Block *entry = block_new(forwarder, SPAN("entry"), NULL), *arms[2];
    for (size_t i = 0; i < COUNT_OF(arms); i++)
        arms[i] = block_new(forwarder, SPAN("arm"), NULL);
    Block *join = block_new(forwarder, SPAN("join"), NULL);
    Builder at = builder_at_end(entry);
    Value *flag = build_load(&at, chain_int(chain, 8), chain_memory(chain), 1);
    build_branch(&at, build_compare_int(&at, ICMP_EQ, flag, 0), arms[0], arms[1]);
    Value *results[COUNT_OF(arms)], *passed[MOST_ARGUMENTS];
    for (size_t arm = 0; arm < COUNT_OF(arms); arm++) {
        for (uint32_t i = 0; i < arguments.count; i++)
            passed[i] = arm ? scope_pick_type(chain->mutator, arguments, arguments.items[i]->type) : arguments.items[i];
        at = builder_at_end(arms[arm]);
        results[arm] = build_call(&at, callee, passed);
        as_instruction(results[arm])->flags = FLAG_TAIL;
        block_branch_to(arms[arm], join);
    }
    Instruction *phi = phi_new(join, NULL, callee->signature->element, SPAN("result"));
    for (size_t arm = 0; arm < COUNT_OF(arms); arm++)
        phi_set(phi, join->predecessors.items[arm], results[arm]);
    at = builder_at_end(join);
    build_return(&at, &phi->value);
    return forwarder;
}

static Span draw_convention(Chain *chain) {
    static const char *const common[] = {"", "", "fastcc"};
    static const char *const special[] = {"coldcc", "tailcc", "swiftcc", "preserve_mostcc", "preserve_allcc"};
    return span_of(chain->draw_type == draw_passed_type && chain_percent(chain, 20) ? CHAIN_OF(chain, special)
                                                                                    : CHAIN_OF(chain, common));
}

static Instruction *build_call_through(Chain *chain, Value *callee, Type *signature, Value *const *arguments,
                                       uint32_t count) {
    Value *operands[MOST_ARGUMENTS + 1] = {callee};
    memcpy(operands + 1, arguments, count * sizeof(Value *));
    Instruction *call = build(&chain->at, OP_CALL, signature->element, operands, count + 1);
    call->access_type = signature;
    call->argument_count = count;
    return call;
}

static Type *signature_for(Chain *chain, Type *result, Value *const *arguments, uint32_t count, bool variadic) {
    Type *parameters[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) {
        parameters[i] = arguments[i]->type;
        variadic &= !parameters[i]->scalable;
    }
    Type shape = {.kind = TYPE_FUNCTION, .element = result, .fields = parameters, .count = variadic ? 1 : count};
    shape.variadic = variadic;
    return type_intern(mutator_types(chain->mutator), shape);
}

Value *chain_call(Chain *chain, Type *result, Value *const *arguments, uint32_t count) {
    Type *signature = signature_for(chain, result, arguments, count, chain_percent(chain, 12));
    Function *callee = add_callee(chain, signature, signature->variadic ? SPAN("") : draw_convention(chain));
    if (!signature->variadic && result->kind != TYPE_VOID && chain_percent(chain, 25))
        callee = add_forwarder(chain, callee);
    return &build_call_through(chain, &callee->value, signature, arguments, count)->value;
}

/* Draws arguments, one of which is `value`. They may outnumber the argument registers. */
static uint32_t draw_arguments(Chain *chain, Value *value, Value **arguments) {
    uint32_t count = choice_skewed(chain->choice, 1, MOST_ARGUMENTS), place = chain_below(chain, count);
    for (uint32_t i = 0; i < count; i++) {
        Type *type = chain_percent(chain, 70) ? value->type : chain->draw_type(chain);
        arguments[i] = i == place || !type_is_storable(type) ? value : chain_operand(chain, type);
    }
    return count;
}

Value *step_call(Chain *chain, Value *value) {
    if (!type_is_storable(value->type))
        return NULL;
    Value *arguments[MOST_ARGUMENTS];
    uint32_t count = draw_arguments(chain, value, arguments);
    Type *second = chain->draw_type(chain);
    if (value->type->scalable || second->scalable || chain_percent(chain, 75))
        return chain_call(chain, value->type, arguments, count);
    Type *pair = type_struct(mutator_types(chain->mutator), (Type *[]){second, value->type}, 2);
    return build_extract(&chain->at, chain_call(chain, pair, arguments, count), 1);
}

static const char *draw_passing(Chain *chain, const Type *type) {
    static const char *const extensions[] = {"zeroext ", "signext ", ""};
    if (type->kind == TYPE_POINTER && chain_percent(chain, 70))
        return arena_printf(&chain->mutator->scratch, "byval([%u x i32]) align 8 ",
                            choice_skewed(chain->choice, 1, 500));
    return type_is_int(type) && type->bits <= 32 ? CHAIN_OF(chain, extensions) : "";
}

/* An indirect call, with the attributes by which C passes narrow integers and structs. Being indirect, it has no
 * declaration that must agree with them. */
Value *step_indirect_call(Chain *chain, Value *value) {
    Value *arguments[MOST_ARGUMENTS];
    uint32_t count = draw_arguments(chain, value, arguments), other = chain_below(chain, count);
    arguments[other] = arguments[other] == value && count == 1 ? value : chain_address(chain, NULL);
    Value *callee = build_load(&chain->at, chain_pointer_type(chain), chain_memory(chain), 8);
    Type *signature = signature_for(chain, value->type, arguments, count, false);
    Instruction *call = build_call_through(chain, callee, signature, arguments, count);
    Buffer format = {0};
    buffer_printf(&format, "call %s $(", chain_type_name(chain, value->type));
    for (uint32_t i = 0; i < count; i++) {
        const char *passing = draw_passing(chain, arguments[i]->type);
        buffer_printf(&format, "%s%s %s$", i ? ", " : "", chain_type_name(chain, arguments[i]->type), passing);
    }
    buffer_putc(&format, ')');
    call->traits = TRAIT_BYVAL;
    text_spell(call, buffer_take(&chain->mutator->scratch, &format).data);
    return &call->value;
}

/* Empty inline assembly, as C programs use to hide a value from the optimiser, with constraints that every back end
 * has. */
Value *step_assembly(Chain *chain, Value *value) {
    static const char *const single[] = {"=r,0,r", "=&r,r,r", "=r,0,rm", "=r,0,ri,~{memory}", "=r,r,X"};
    static const char *const twofold[] = {"=r,=r,1,0", "=&r,=r,r,1", "=r,=&r,0,rm,~{memory}"};
    Module *module = chain->mutator->module;
    Type *word = chain_percent(chain, 25) ? chain_pointer_type(chain) : chain_int(chain, 32);
    bool gives_two = chain_percent(chain, 30);
    const char *constraints = gives_two ? CHAIN_OF(chain, twofold) : CHAIN_OF(chain, single);
    Value *arguments[] = {chain_convert(chain, value, word), NULL};
    arguments[1] = chain_operand(chain, word);
    Value *assembly = &constant_new(module, CONSTANT_ASM, chain_pointer_type(chain))->value;
    named(assembly, arena_printf(module->arena, "asm %s\"\", \"%s\"", chain_percent(chain, 50) ? "sideeffect " : "",
                                 constraints));
    Type *result = gives_two ? type_struct(&module->types, (Type *[]){word, word}, 2) : word;
    Type *signature = signature_for(chain, result, arguments, 2, false);
    return chain_convert(chain, &build_call_through(chain, assembly, signature, arguments, 2)->value, value->type);
}
